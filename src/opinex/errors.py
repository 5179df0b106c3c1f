"""The one error that opinex raises for input it cannot use."""


class OpinexError(Exception):
    """Bad input. The message names the place and the fix."""


def missing_extra(extra: str, feature: str) -> OpinexError:
    return OpinexError(
        f"{feature} needs the `{extra}` extra. Add it in a checkout with: pip install '.[{extra}]' "
        f"(or from a git URL: pip install 'opinex[{extra}] @ git+URL')"
    )
