"""CSV and its kin."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from opinex.io.lines import MAX_LINE_CHARACTERS
from opinex.io.tables.base import Table
from opinex.io.tables.header import GridRow, header_index, table_of_grid
from opinex.io.tables.names import is_label, names_a_text

_SEPARATORS = ",\t;|"
# Never in a text, since the decoder refuses it: with this separator every line is one cell.
_NO_SEPARATOR = "\0"
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def delimited_table(lines: Iterator[str], name: str, wanted: Sequence[str]) -> Table:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    head = list(islice(lines, _SAMPLE_LINES))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        head[0], separator = "\n", hint[1]
    else:
        separator = max(_SEPARATORS + _NO_SEPARATOR, key=lambda each: _fit(head, each, wanted))
    return table_of_grid(_grid(chain(head, lines), separator), name, wanted)


def looks_delimited(head: list[str]) -> bool:
    """Whether a file of unknown kind is a table: it has a header that names a text, or tabs throughout."""
    for separator in _SEPARATORS:
        rows = [row for row in _grid(head, separator) if row.filled]
        index = header_index(rows, ()) if rows else None
        header = [] if index is None else rows[index].filled
        # After a comma in prose comes a space.
        if len(header) > 1 and any(names_a_text(cell) for cell in header) and header[1] == header[1].lstrip():
            return True
        if separator == "\t" and len(rows) > 1 and all(len(row.filled) > 1 for row in rows):
            return True
    return False


def _fit(head: list[str], separator: str, wanted: Sequence[str]) -> tuple[float, ...]:
    """How well a separator explains a file. Reviews are full of commas, so the header counts for most."""
    rows = [row for row in _grid(head, separator) if row.filled]
    if not rows:
        return (0,)
    index = header_index(rows, wanted)
    first, body = rows[index or 0], rows[index or 0 :]
    regular = sum(not row.error and len(row.cells) == len(first.cells) for row in body) / len(body)
    if separator == _NO_SEPARATOR:
        return (1,)
    if len(first.cells) == 1:
        return (0,)
    if index is not None and all(map(is_label, first.filled)) and len(first.filled) > 1:
        return (3, regular, len(first.cells))
    in_prose = separator != "\t" and all(cell.startswith(" ") for row in body for cell in row.filled[1:])
    return (2, regular, len(first.cells)) if regular > 0.8 and not in_prose else (0,)


def _grid(lines: Iterable[str], separator: str) -> Iterator[GridRow]:
    """Rows by RFC 4180. A line whose quotes break those rules is read as it stands, and swallows no other."""
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def next_line() -> str | None:
        line = again.popleft() if again else next(numbered, None)
        if line:
            taken.append(line)
        return line[1] if line else None

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(iter(next_line, None), delimiter=separator, strict=True, skipinitialspace=False))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            cells = [
                _unquoted(cell) for cell in re.findall(_loose_cell(separator), taken[0][1].rstrip("\r\n") + separator)
            ]
        yield GridRow(f"line {taken[0][0]}", cells)


def _loose_cell(separator: str) -> str:
    escaped = re.escape(separator)
    return rf'("(?:[^"\\]|""|\\.)*+"|[^{escaped}]*+){escaped}'


def _unquoted(cell: str) -> str:
    """Some exports write a quote inside a cell as \\" where the standard doubles it."""
    if re.fullmatch(r'"(?:[^"\\]|""|\\.)*+"', cell):
        return re.sub(r'["\\]"', '"', cell[1:-1])
    return cell
