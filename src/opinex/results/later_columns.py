"""The columns from `request` on. They came later, so an export's own keep their names."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from opinex.files.tables.base import is_blank
from opinex.files.tables.names import comparable

# In the order in which they are written, each with the one that it never comes without.
_FOLLOWS = {"request": None, "language": "request", "topic": "language", "subtopic": "topic", "unsuited": "language"}
# A spreadsheet saves a truth value in its user's language.
_YES = frozenset(
    "true yes y x 1 1.0 ! ✓ request ja oui sí sim wahr vrai verdadero verdadeiro vero waar sant sand sann prawda "
    "pravda tosi igaz doğru истина".split()
)
_NO = frozenset(
    "false no n 0 0.0 - nein non falsch faux falso onwaar falskt falsk usann fałsz nepravda epätosi hamis yanliş "
    "ложь".split()
)


def name_beside(columns: Iterable[object], name: str) -> str:
    taken = {comparable(str(column)) for column in columns}
    while name in taken:
        name = f"opinex_{name}"
    return name


def find_in(columns: Sequence[str], name: str) -> str | None:
    """In a table that `extract` wrote, ours stands after `model`. One before it came with the export."""
    names = list(map(comparable, columns))
    first = names.index("model") if {"model", "confidence"} <= set(names) else 0
    ours = (column for column in columns[first:] if re.fullmatch(f"(opinex_)*{name}", comparable(column)))
    return max(ours, key=len, default=None)


def ours_in(header: Sequence[str]) -> dict[str, str]:
    """Those of a results table, by their plain names. Someone may have added others, so spelling and place decide."""

    def is_named(column: str, name: str) -> bool:
        return bool(re.fullmatch(f"(opinex_)*{name}", column))

    rest = list(dropwhile(lambda column: not is_named(column, "request"), header[header.index("model") :]))
    found: dict[str, str] = {}
    for name, follows in _FOLLOWS.items():
        if rest and is_named(rest[0], name) and (follows is None or follows in found):
            found[name] = rest.pop(0)
    return found


def truth_of(cell: object) -> bool | None:
    """`None` for a cell that says neither yes nor no."""
    word = comparable(str(cell))
    return True if word in _YES else False if is_blank(cell) or word in _NO else None
