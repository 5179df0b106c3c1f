"""The one error that opinex raises for input it cannot use."""


class OpinexError(Exception):
    """Bad input. The message names the place and the fix."""
