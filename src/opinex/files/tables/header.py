"""Finds the header of a grid of cells, under any title, and names the cells below it."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from statistics import median_high
from typing import Any, NamedTuple

from opinex.files.tables.base import Cells, Question, Table, distinct_names, is_blank
from opinex.files.tables.names import comparable, is_label, is_usual_name, listed, names_a_text, sounds_like_an_answer
from opinex.files.tables.surveys import survey_header

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 20
# With this many rows below, one way of differing from them marks a header; with fewer it takes two.
_TELLING_ROWS = 5
_ASKING = re.compile(r"(what|how|why|please|tell|describe)\b", re.IGNORECASE)
_NO_NUMBER = ("n/a", "na", "nan", "none", "null", "unknown")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/TZ+-]*\d[\d\s.,:/TZ+-]*")


class GridRow(NamedTuple):
    place: str
    cells: list[Any]

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if not is_blank(cell)]

    @property
    def extent(self) -> int:
        """The number of the last filled cell, or 0."""
        extent = len(self.cells)
        while extent and is_blank(self.cells[extent - 1]):
            extent -= 1
        return extent


def table_of_grid(
    grid: Iterator[GridRow], name: str, wanted: Sequence[str], *, lone_cells: bool = False, separated: bool = True
) -> Table:
    """With `lone_cells`, a row of one empty cell is a missing text, and not an empty row.

    Only where cells are `separated` by a character is one beyond the header a sign of a broken row.
    """
    rows = (row for row in grid if row.extent or (lone_cells and row.cells == [""]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    filled = [row for row in sample if row.filled]
    if not filled:
        return Table(name, [], iter(()))
    index = header_index(filled, wanted)
    further, questions = (0, []) if index is None else _survey_header(filled, index)
    if index is None:
        log.info("%s has no header; its columns are called column_1, column_2 and so on.", name)
        header, body = [""] * max(len(row.cells) for row in sample), sample
    else:
        place, header = filled[index].place, [str(cell) for cell in filled[index].cells]
        if index:
            log.info("The header of %s is in %s; what stands above it is taken for a title.", name, place)
        elif not (further or wanted or _usual_names(filled[0])):
            log.info("The first row of %s is taken for its header: %s.", name, listed(header))
        if further:
            log.info("The header of %s goes on to %s, as a survey's does.", name, filled[index + further].place)
        header += [""] * (len(questions) - len(header))
        body = sample[sample.index(filled[index + further]) + 1 :]
    names = distinct_names(header)
    # A separator at the end of each line makes no column.
    width = min(len(names), max(row.extent for row in filled[index or 0 :]))
    named = (_named(row, names, width, separated=separated) for row in chain(body, rows))
    return Table(name, names[:width], named, questions=dict(zip(names[:width], questions, strict=False)))


def _survey_header(sample: Sequence[GridRow], index: int) -> tuple[int, list[Question]]:
    return survey_header([row.cells for row in sample[index : index + 3]])


def header_index(sample: Sequence[GridRow], wanted: Sequence[str]) -> int | None:
    """`None` where the first row is already data. To pass over a full row as a title takes strong signs."""
    top = range(min(len(sample), _MAX_TITLE_ROWS + 1))
    for index in top:
        if _survey_header(sample, index)[0]:
            return index
    extent, filled = median_high(row.extent for row in sample), median_high(len(row.filled) for row in sample)
    wide = [index for index in top if sample[index].extent >= extent and 2 * len(sample[index].filled) > filled]
    names = {comparable(name) for name in wanted}
    if asked := [index for index in top if any(comparable(str(cell)) in names for cell in sample[index].filled)]:
        return max(asked, key=lambda index: (index in wide, _usual_names(sample[index])))
    first, *later = wide or [0]
    # A header lacks its last names where a column was added beside the table.
    if first and _usual_names(sample[first - 1]) > 1 and _has_text_name(sample[first - 1]):
        first, later = first - 1, wide
    best = first if _is_header(sample[first], sample[first + 1 :]) else None
    for index in later:
        row, above = sample[index], [sample[each] for each in (first, *later) if each < index]
        in_data = any(_is_answer(cell) for other in above for cell in other.filled[1 if extent > 1 else 0 :])
        if not all(map(is_label, row.filled)) or (in_data and not (_has_text_name(row) and _usual_names(row) > 1)):
            continue
        if best is None:
            if _has_text_name(row) or _usual_names(row) > 1 or _words_over_numbers(row, sample[index + 1 :], above):
                best = index
        elif _has_text_name(row) and _usual_names(row) > _usual_names(sample[best]):
            best = index
    return best


def _usual_names(row: GridRow) -> int:
    return sum(is_label(cell) and (is_usual_name(cell) or cell.rstrip().endswith("?")) for cell in row.filled)


def _has_text_name(row: GridRow) -> bool:
    return any(is_label(cell) and is_usual_name(cell) and names_a_text(cell) for cell in row.filled)


def _is_answer(cell: object) -> bool:
    return isinstance(cell, str) and (cell.rstrip().endswith((".", "!")) or sounds_like_an_answer(cell))


def _column(rows: Sequence[GridRow], position: int) -> list[str]:
    return [str(cell) for row in rows for cell in row.cells[position : position + 1] if not is_blank(cell)]


def _is_header(row: GridRow, below: Sequence[GridRow]) -> bool:
    """Whether the first full row names the columns. "Great screen" is more likely a review than a name."""
    below = [other for other in below if other.cells != row.cells]
    if _has_text_name(row) or _usual_names(row) > 1:
        return True
    if _words_over_numbers(row, below):
        return True
    columns = [(str(cell).strip(), _column(below, n)) for n, cell in enumerate(row.cells) if not is_blank(cell)]
    if any(is_label(cell) and is_usual_name(cell) and cell not in under for cell, under in columns[:-1]):
        return not any(_NUMBER_OR_DATE.fullmatch(cell) for cell, _ in columns)
    if not all(map(is_label, row.filled)) or any(cell in under for cell, under in columns):
        return False
    name, texts = max(columns, key=lambda column: sum(len(text.split()) for text in column[1]))
    if name.endswith(("?", ":")):
        return 2 * sum(text.endswith("?") for text in texts) <= len(texts)
    if any(is_usual_name(cell) or names_a_text(cell) for cell, _ in columns):
        return True
    # The usual names are unknown in other scripts, where a row of short labels must do.
    foreign = len(columns) > 1 and not re.search("[A-Za-z]", name)
    looks_so = foreign or len(name.split()) == 1 or name.istitle() or name.isupper() or bool(_ASKING.match(name))
    others = [under for cell, under in columns if cell != name and 2 * len(under) > len(below)]
    return (looks_so or _stands_out(name, texts, others)) and not sounds_like_an_answer(name)


def _stands_out(name: str, texts: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether several unknown words are unlike the `texts` under them, or their row breaks the others' repeats."""

    def nearly_all(cases: Sequence[bool]) -> bool:
        return 5 * sum(cases) >= 4 * len(cases) > 0

    def repeats(cells: Sequence[str]) -> bool:
        counts = Counter(cells)
        return nearly_all([counts[cell] > 1 for cell in cells])

    signs = (
        nearly_all([text.rstrip().endswith((".", "!", "?", "…")) for text in texts]),
        nearly_all([len(text) > 1.5 * len(name) for text in texts]),
        any(map(repeats, others)),
    )
    return bool(others) and sum(signs) >= (1 if len(texts) >= _TELLING_ROWS else 2)


def _words_over_numbers(row: GridRow, below: Sequence[GridRow], above: Sequence[GridRow] = ()) -> bool:
    for position, cell in enumerate(row.cells):
        if isinstance(cell, str) and re.search(r"[^\W\dTZ]", cell) and cell.strip().lower() not in _NO_NUMBER:
            under = _column(below, position)
            # Under a number, the word is only a gap in the data.
            if any(map(_NUMBER_OR_DATE.fullmatch, _column(above, position))):
                continue
            if under and all(map(_NUMBER_OR_DATE.fullmatch, under)):
                return True
    return False


def _named(row: GridRow, names: list[str], width: int, *, separated: bool) -> Cells:
    error, extent = None, row.extent
    if extent > len(names):
        if separated:
            error = f"{extent} cells under a header of {len(names)}; put quotes round a cell that holds the separator"
        names = distinct_names([*names, *[""] * (extent - len(names))])
    values = dict(zip(names[:width], chain(row.cells, repeat("")), strict=False))
    if extent > width:
        values |= {names[n]: row.cells[n] for n in range(width, extent) if not is_blank(row.cells[n])}
    return Cells(row.place, values, error)
