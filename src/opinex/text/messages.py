"""Numbers and users' text in what opinex shows."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
