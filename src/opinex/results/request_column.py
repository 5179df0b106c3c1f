"""The column that marks requests in a table. It came after the others, so an export's own `request` keeps its name."""

import re
from collections.abc import Iterable, Sequence

from opinex.files.tables.base import is_blank
from opinex.files.tables.names import comparable

_OUR_NAME = re.compile(r"(opinex_)*request")
# A spreadsheet saves a truth value in its user's language.
_YES = frozenset(
    "true yes y x 1 1.0 ! ✓ request ja oui sí sim wahr vrai verdadero verdadeiro vero waar sant sand sann prawda "
    "pravda tosi igaz doğru истина".split()
)
_NO = frozenset(
    "false no n 0 0.0 - nein non falsch faux falso onwaar falskt falsk usann fałsz nepravda epätosi hamis yanliş "
    "ложь".split()
)


def name_beside(columns: Iterable[object]) -> str:
    taken, name = {comparable(str(column)) for column in columns}, "request"
    while name in taken:
        name = f"opinex_{name}"
    return name


def find_in(columns: Sequence[str]) -> str | None:
    """In a table that `extract` wrote, ours stands after `model`. One before it came with the export."""
    names = list(map(comparable, columns))
    first = names.index("model") if {"model", "confidence"} <= set(names) else 0
    return max((column for column in columns[first:] if _OUR_NAME.fullmatch(comparable(column))), key=len, default=None)


def truth_of(cell: object) -> bool | None:
    """`None` for a cell that says neither yes nor no."""
    word = comparable(str(cell))
    return True if word in _YES else False if is_blank(cell) or word in _NO else None
