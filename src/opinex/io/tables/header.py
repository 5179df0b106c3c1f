"""Finds the header of a grid of cells, under any title, and names the cells below it."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median_high
from typing import Any, NamedTuple

from opinex.io.tables.base import Cells, Table, distinct_names, is_blank
from opinex.io.tables.names import comparable, is_label, names_a_text

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 20


class GridRow(NamedTuple):
    place: str
    cells: list[Any]
    error: str | None = None

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if not is_blank(cell)]

    @property
    def extent(self) -> int:
        return max((number for number, cell in enumerate(self.cells, 1) if not is_blank(cell)), default=0)


def table_of_grid(grid: Iterator[GridRow], name: str, wanted: Sequence[str]) -> Table:
    rows = (row for row in grid if row.error or row.filled)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return Table(name, [], iter(()))
    index = header_index(sample, wanted)
    if index is None:
        log.info("%s has no header; its columns are called column_1, column_2 and so on.", name)
        header, body = [""] * max(len(row.cells) for row in sample), sample
    else:
        if index:
            log.info(
                "The header of %s is in %s; what stands above it is taken for a title.",
                name,
                sample[index].place,
            )
        header, body = [str(cell) for cell in sample[index].cells], sample[index + 1 :]
    columns = distinct_names(header)
    return Table(name, columns, (_named(row, columns) for row in chain(body, rows)))


def header_index(sample: Sequence[GridRow], wanted: Sequence[str]) -> int | None:
    """`None` where the first row is already data."""
    names = {comparable(name) for name in wanted}
    extent = median_high(row.extent for row in sample)
    filled = median_high(len(row.filled) for row in sample)

    def is_wanted(cell: Any) -> bool:
        return isinstance(cell, str) and comparable(cell) in names

    def evidence(row: GridRow) -> tuple[bool, ...]:
        wide = row.extent >= extent and 2 * len(row.filled) > filled
        labels = all(map(is_label, row.filled))
        return any(map(is_wanted, row.filled)), wide, labels, labels and any(map(_is_text_name, row.filled))

    candidates = sample[: _MAX_TITLE_ROWS + 1]
    # A header lies above the data, so the search ends at the first full row that is none.
    for stop, row in enumerate(candidates[1:], 1):
        if evidence(row)[:3] == (False, True, False) and any(
            evidence(above)[1:3] == (True, True) for above in candidates[:stop]
        ):
            candidates = candidates[:stop]
            break
    index = max(range(len(candidates)), key=lambda each: evidence(candidates[each]))
    named, wide, labels, names_text = evidence(candidates[index])
    if named or names_text:
        return index
    if wide and labels:
        # In a single column, a short review further down looks like a name.
        return index if filled > 1 or index == 0 else None
    first_wide = next((each for each, row in enumerate(candidates) if evidence(row)[1]), 0)
    return first_wide if _heads_numbers(sample, first_wide) else None


def _is_text_name(cell: Any) -> bool:
    return names_a_text(str(cell))


def _heads_numbers(sample: Sequence[GridRow], index: int) -> bool:
    """Whether a row of long or odd names still stands out: as words over a column of numbers, or by one name."""
    row, below = sample[index], sample[index + 1 :]

    def is_number(cell: Any) -> bool:
        return bool(re.fullmatch(r"[\d\s.,:/T+-]+", str(cell)))

    for position, cell in enumerate(row.cells):
        under = [
            other.cells[position] for other in below if position < other.extent and not is_blank(other.cells[position])
        ]
        if is_label(cell) and (_is_text_name(cell) or (under and all(map(is_number, under)))):
            return True
    return False


def _named(row: GridRow, columns: list[str]) -> Cells:
    error = row.error
    if row.extent > len(columns):
        error = (
            error
            or f"{row.extent} cells under a header of {len(columns)}; put quotes round a cell that holds the separator"
        )
        columns = distinct_names([*columns, *[""] * (row.extent - len(columns))])
    return Cells(row.place, dict(zip(columns, chain(row.cells, [""] * len(columns)), strict=False)), error)
