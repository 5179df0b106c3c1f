"""Finds the rows that stand in two files, as they do where exports overlap."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from opinex.files.tables.names import comparable
from opinex.results.records import Record

_Columns = tuple[str, ...]

_DECIMAL = re.compile(r"(-?\d+)[.,](\d*?)0*")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.0+)?")


class Repeats:
    """Keeps a hash of each cell, so that any later file can be compared by the columns that it shares."""

    def __init__(self) -> None:
        self.count = 0
        # For each set of columns, its files' rows one after another: the text's hash, and then those of the cells.
        self._hashes: dict[_Columns, array[int]] = defaultdict(lambda: array("q"))
        self._indexes: dict[tuple[_Columns, _Columns], Counter[int]] = {}

    def new_in(self, records: Iterable[Record], columns: Iterable[str]) -> Iterator[Record]:
        """A file's rows that no earlier file has. Each earlier row stands for one of them, so its own repeats stay."""
        names = {comparable(column): column for column in columns}
        own = tuple(sorted(names))
        earlier = []
        for other in self._hashes:
            shared = tuple(name for name in own if name in other)
            if (other, shared) not in self._indexes:
                self._indexes[other, shared] = Counter(_keys(self._hashes[other], other, shared))
            earlier.append((_positions(own, shared), self._indexes[other, shared], Counter[int]()))
        kept = array("q")
        for record in records:
            cells = (record.text, *(record.fields.get(names[name]) for name in own))
            hashes = [hash(_spelled(cell)) for cell in cells]
            for positions, index, used in () if record.error else earlier:
                key = hash(tuple(hashes[each] for each in positions))
                if used[key] < index[key]:
                    used[key] += 1
                    self.count += 1
                    break
            else:
                kept.extend(() if record.error else hashes)
                yield record
        self._hashes[own] += kept
        for (other, shared), index in self._indexes.items():
            if other == own:
                index.update(_keys(kept, own, shared))


def _positions(columns: _Columns, shared: _Columns) -> list[int]:
    return [0, *(columns.index(name) + 1 for name in shared)]


def _keys(hashes: "array[int]", columns: _Columns, shared: _Columns) -> Iterator[int]:
    positions = _positions(columns, shared)
    for row in range(0, len(hashes), len(columns) + 1):
        yield hash(tuple(hashes[row + each] for each in positions))


def _spelled(cell: object) -> str:
    """The same, whether the value came through CSV, a workbook or JSON."""
    written = "" if cell is None else " ".join(str(cell).split())
    if number := _DECIMAL.fullmatch(written):
        return f"{number[1]}.{number[2]}".removesuffix(".")
    if moment := _MOMENT.fullmatch(written):
        return f"{moment[1]} {moment[2]}{moment[3] or ':00'}".removesuffix(" 00:00:00")
    return written.lower() if written.lower() in ("true", "false") else written
