"""A leading apostrophe keeps a spreadsheet from running a CSV cell as a formula."""

import re
from typing import Any

# Text that already looks guarded is guarded again, so that reading it back loses nothing.
_NEEDS_GUARD = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?[\d.,]+%?")


def as_spreadsheet_text(value: Any) -> Any:
    guard = isinstance(value, str) and _NEEDS_GUARD.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if guard else value


def from_spreadsheet_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell
