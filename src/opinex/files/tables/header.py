"""Finds the header of a grid of cells, under any title, and names the cells below it."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from statistics import median_high
from typing import Any, NamedTuple

from opinex.files.tables.base import Cells, Table, distinct_names, is_blank
from opinex.files.tables.names import comparable, is_label, names_a_text

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 20


class GridRow(NamedTuple):
    place: str
    cells: list[Any]

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if not is_blank(cell)]

    @property
    def extent(self) -> int:
        return max((number for number, cell in enumerate(self.cells, 1) if not is_blank(cell)), default=0)


class _Evidence(NamedTuple):
    """Why a row may be the header, the weightiest reason first."""

    wanted: bool
    wide: bool
    labels: bool
    names_text: bool


def table_of_grid(grid: Iterator[GridRow], name: str, wanted: Sequence[str], *, lone_cells: bool = False) -> Table:
    """With `lone_cells`, a row of one empty cell is a missing text, and not an empty row."""
    rows = (row for row in grid if row.filled or (lone_cells and row.cells == [""]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    filled = [row for row in sample if row.filled]
    if not filled:
        return Table(name, [], iter(()))
    index = header_index(filled, wanted)
    if index is None:
        log.info("%s has no header; its columns are called column_1, column_2 and so on.", name)
        header, body = [""] * max(len(row.cells) for row in sample), sample
    else:
        if index:
            log.info("The header of %s is in %s; what stands above it is taken for a title.", name, filled[index].place)
        header, body = [str(cell) for cell in filled[index].cells], sample[sample.index(filled[index]) + 1 :]
    names = distinct_names(header)
    # A separator at the end of each line makes no column.
    width = min(len(names), max(row.extent for row in filled[index or 0 :]))
    return Table(name, names[:width], (_named(row, names, width) for row in chain(body, rows)))


def header_index(sample: Sequence[GridRow], wanted: Sequence[str]) -> int | None:
    """`None` where the first row is already data."""
    names = {comparable(name) for name in wanted}
    extent, filled = median_high(row.extent for row in sample), median_high(len(row.filled) for row in sample)
    candidates: list[_Evidence] = []
    for row in sample[: _MAX_TITLE_ROWS + 1]:
        labels = all(map(is_label, row.filled))
        evidence = _Evidence(
            wanted=any(comparable(str(cell)) in names for cell in row.filled),
            wide=row.extent >= extent and 2 * len(row.filled) > filled,
            labels=labels,
            names_text=labels and any(map(names_a_text, row.filled)),
        )
        # A full row that is no header, below one that is, begins the data.
        if evidence[:3] == (False, True, False) and any(each.wide and each.names_text for each in candidates):
            break
        candidates.append(evidence)
    best = max(candidates)
    if best.wanted or (best.wide and best.names_text):
        return candidates.index(best)
    first = next((index for index, each in enumerate(candidates) if each.wide), 0)
    if extent == 1:
        # "Great screen" is more likely a review than a column's name.
        return first if re.fullmatch(r"\s*(\w+|.*[?:])\s*", str(sample[first].filled[0])) else None
    if any(each.wide and each.labels for each in candidates[first : first + 3]):
        return next(index for index, each in enumerate(candidates) if each.wide and each.labels)
    return first if _stands_out(sample[first], sample[first + 1 :]) else None


def _stands_out(row: GridRow, below: Sequence[GridRow]) -> bool:
    """Whether a row with long or odd names is still a header: it names a text, or has words over numbers."""
    for position, cell in enumerate(row.cells):
        under = [str(cell) for other in below for cell in other.cells[position : position + 1] if not is_blank(cell)]
        over_numbers = under and all(re.fullmatch(r"[\d\s.,:/T+-]+", each) for each in under)
        if (
            isinstance(cell, str)
            and re.search(r"[^\W\dT]", cell)
            and (over_numbers or (is_label(cell) and names_a_text(cell)))
        ):
            return True
    return False


def _named(row: GridRow, names: list[str], width: int) -> Cells:
    error, extent = None, row.extent
    if extent > len(names):
        error = f"{extent} cells under a header of {len(names)}; put quotes round a cell that holds the separator"
        names = distinct_names([*names, *[""] * (extent - len(names))])
    return Cells(row.place, dict(zip(names[: max(width, extent)], chain(row.cells, repeat("")), strict=False)), error)
