"""JSON Lines and JSON documents, told apart by their first lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from opinex.files.tables.base import Cells, Table
from opinex.files.tables.json_shapes import document_records, grid_header, is_grid_row, named_cells
from opinex.files.tables.json_stream import DECODER, document_values, too_large
from opinex.files.tables.nested import Item, document_table, is_row, records_table
from opinex.files.tables.review_search import Survey

_KEPT_CHARACTERS = 10_000


def json_table(lines: Iterator[str], name: str, wanted: Sequence[str] = ()) -> Table:
    head: list[str] = []
    first = _read_on(lines, head)
    if not first:
        return Table(name, [], iter(()))
    if _opens_document(first, lines, head):
        return _values_table(document_values(chain(head, lines), name), name, wanted, is_array=first[0] == "[")
    items = (_line_item(number, line) for number, line in enumerate(chain(head, lines), 1) if line.strip())
    ahead = [next(items)]
    _, value, error = ahead[0]
    if not error and isinstance(value, dict) and not _answers_at_once(value, name, wanted):
        # One line alone may be a whole document with its reviews inside.
        ahead += islice(items, 1)
        if len(ahead) == 1:
            return _object_table(value, ahead[0].place, name, wanted)
    return records_table(chain(ahead, items), name, wanted)


def _read_on(lines: Iterator[str], head: list[str]) -> str:
    """The next line that is not blank. `head` keeps all that was read."""
    for line in lines:
        head.append(line)
        if filled := line.strip():
            return filled
    return ""


def _opens_document(first: str, lines: Iterator[str], head: list[str]) -> bool:
    """A line that was cut short looks like the start of a document, but whole records follow it."""
    if not first.startswith("[") and not first.endswith(("[", "{", ",", ":")):
        return first.startswith("{") and bool(too_large(first))
    second = _read_on(lines, head)
    if not second.startswith("{") or _line_item(0, second).error:
        return True
    may_hold_record = "[" in first or first.endswith(":")
    return may_hold_record and _read_on(lines, head).startswith((",", "]", "}"))


def _answers_at_once(first: dict[str, Any], name: str, wanted: Sequence[str]) -> bool:
    """Whether it is plain, from this object alone, what to read: a pipe may be slow to bring its second line."""
    if is_row(first, wanted):
        return True
    survey = Survey(name)
    survey.see(first)
    return survey.is_certain_of(wanted)


def _line_item(number: int, line: str) -> Item:
    if not (problem := too_large(line)):
        try:
            return Item(f"line {number}", DECODER.decode(line))
        except (ValueError, RecursionError) as error:
            problem = f"not valid JSON ({getattr(error, 'msg', 'too deep or too large')})"
    return Item(f"line {number}", {"line": line[:_KEPT_CHARACTERS].rstrip("\r\n")}, problem)


def _values_table(values: Iterator[Any], name: str, wanted: Sequence[str], *, is_array: bool) -> Table:
    ahead = list(islice(values, 2))
    if not is_array and len(ahead) == 1 and isinstance(ahead[0], dict):
        return _object_table(ahead[0], "record 1", name, wanted)
    values = chain(ahead, values)
    if ahead and all(map(is_grid_row, ahead)):
        header = grid_header(ahead[0])
        rows = islice(values, bool(header), None)
        values = (named_cells(header, row) if isinstance(row, list) else row for row in rows)
    elif ahead and all(isinstance(page, list) for page in ahead):
        values = chain.from_iterable(page if isinstance(page, list) else [page] for page in values)
    return records_table((Item(f"record {n}", value) for n, value in enumerate(values, 1)), name, wanted)


def _object_table(document: dict[str, Any], place: str, name: str, wanted: Sequence[str]) -> Table:
    records = None if _answers_at_once(document, name, wanted) else document_records(document)
    if records is None:
        return document_table(document, place, name, wanted)
    table = records_table((Item(f"record {n}", value) for n, value in enumerate(records, 1)), name, wanted)
    done = 0

    def rows() -> Iterator[Cells]:
        nonlocal done
        for row in table.rows:
            done += 1
            yield row

    return replace(table, rows=rows(), share_read=lambda: done / max(len(records), done, 1))
