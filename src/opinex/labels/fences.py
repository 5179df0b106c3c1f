"""The Markdown fence that labels bring along when they are copied from a chat or a page."""

import re

from opinex.files.tables.base import Cells, is_blank

_FENCE = re.compile(r"\s*(```+|~~~+) ?\w*\s*")


def without_fence(lines: list[str]) -> list[str]:
    """A fence at either end becomes a blank line, so that the others keep their numbers."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    fences = {number for number in filled[:1] + filled[-1:] if _FENCE.fullmatch(lines[number])}
    return ["\n" if number in fences else line for number, line in enumerate(lines)]


def is_fence(row: Cells) -> bool:
    filled = [str(cell) for cell in row.values.values() if not is_blank(cell)]
    return len(filled) == 1 and bool(_FENCE.fullmatch(filled[0]))
