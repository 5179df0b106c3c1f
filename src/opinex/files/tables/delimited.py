"""CSV and its kin."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

from opinex.files.lines import MAX_LINE_CHARACTERS
from opinex.files.tables.base import Table
from opinex.files.tables.header import GridRow, header_index, table_of_grid
from opinex.files.tables.names import comparable, is_label, names_a_text

_SEPARATORS = ",\t;|"
# The decoder lets no such character through, so with this separator every line is one cell.
_ONE_COLUMN = "\udc80"
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n]?)"*[,;\s]*', re.IGNORECASE)
_QUOTED = r'"(?:[^"\\]|""|\\.)*+"'
_FEW_ROWS = 3


class _Fit(NamedTuple):
    """How well a separator explains a file, the weightiest sign first. Reviews are full of commas."""

    known_name: bool
    header: bool
    regular: float
    width: int
    separator: str
    spaced: bool


def delimited_table(lines: Iterator[str], name: str, wanted: Sequence[str]) -> Table:
    head = list(islice(lines, _SAMPLE_LINES))
    separator, spaced = "", False
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        head[0], separator = "\n", hint[1]
    if not separator:
        fit = _best_fit(head, wanted)
        separator, spaced = (fit.separator, fit.spaced) if fit else (_ONE_COLUMN, False)
    grid = _grid(chain(head, lines), separator, spaced=spaced)
    return table_of_grid(grid, name, wanted, lone_cells=separator == _ONE_COLUMN)


def looks_delimited(head: list[str]) -> bool:
    """Whether a file of unknown kind is a table: it has a header that names a text, or tabs throughout."""
    fit = _best_fit(head, ())
    if not fit or fit.spaced:
        return False
    return fit.known_name or (fit.separator == "\t" and fit.regular == 1 and len(head) > 1)


def _best_fit(head: list[str], wanted: Sequence[str]) -> _Fit | None:
    return max(filter(None, (_fit(head, separator, wanted) for separator in _SEPARATORS)), default=None)


def _fit(head: list[str], separator: str, wanted: Sequence[str]) -> _Fit | None:
    rows = [row for row in _grid(head, separator) if row.filled]
    index = header_index(rows, wanted) if rows else None
    if not rows or len((first := rows[index or 0]).cells) == 1:
        return None
    spaced = all(cell.startswith(" ") for cell in first.cells[1:])
    if spaced:
        rows = [row for row in _grid(head, separator, spaced=True) if row.filled]
    body = rows[index or 0 :] or rows
    regular = sum(len(row.cells) == len(first.cells) for row in body) / len(body)
    names = {comparable(name) for name in wanted}
    header = index is not None and all(map(is_label, first.filled))
    known = index is not None and any(
        comparable(cell) in names or (is_label(cell) and names_a_text(cell)) for cell in first.filled
    )
    # A space after the separator is how prose looks, so it takes more to call that a table.
    convincing = (header and known) or (regular == 1 and len(body) > _FEW_ROWS and index is not None)
    if not (convincing if spaced else header or known or regular > 0.8):
        return None
    return _Fit(known, header, regular, len(first.cells), separator, spaced)


def _grid(lines: Iterable[str], separator: str, *, spaced: bool = False) -> Iterator[GridRow]:
    """Rows by RFC 4180. A line whose quotes break those rules is read as it stands, and swallows no other."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    loose_cell = re.compile(rf"({_QUOTED}|[^{re.escape(separator)}]*+){re.escape(separator)}")
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def next_line() -> str | None:
        line = again.popleft() if again else next(numbered, None)
        if line:
            taken.append(line)
        return line[1] if line else None

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(iter(next_line, None), delimiter=separator, strict=True, skipinitialspace=spaced)

    widest, reader = 0, new_reader()
    for row in count(1):
        taken.clear()
        try:
            cells = next(reader)
            if separator == "\t" and len(taken) > 1 and _are_rows([line for _, line in taken], len(cells), widest):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            # An open quote may have taken the old one to the end of the lines.
            reader = new_reader()
            cells = list(map(_unquoted, loose_cell.findall(taken[0][1].rstrip("\r\n") + separator)))
        line, widest = taken[0][0], max(widest, len(cells))
        yield GridRow(f"line {line}" if line == row else f"line {line} (row {row} in a spreadsheet)", cells)


def _are_rows(lines: list[str], width: int, widest: int) -> bool:
    """Whether two stray quotes joined these lines. Many TSV writers never quote, and a real cell seldom holds tabs."""
    rows = [line.split("\t") for line in lines if line.strip("\r\n")]
    shapes = {(len(cells), cells[0].isdecimal()) for cells in rows}
    return len(shapes) == 1 and len(rows[0]) > 1 and (len(rows[0]) >= width or len(rows[0]) == widest)


def _unquoted(cell: str) -> str:
    """Some exports put a backslash before a quote inside a cell, where the standard doubles it."""
    return re.sub(r'["\\]"', '"', cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell
