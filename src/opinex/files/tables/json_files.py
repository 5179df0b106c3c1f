"""JSON Lines, which streams, and JSON documents, which are read whole."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells, Table, plain
from opinex.files.tables.names import listed, names_a_text

MAX_DOCUMENT_CHARACTERS = 1_000_000_000
MAX_NESTING = 100
_DOCUMENT_OPENING = re.compile(r"\s*(\[|\{\s*$|.*[\[{,]\s*$)")
_KEPT_CHARACTERS = 10_000


def json_table(lines: Iterator[str], name: str, wanted: Sequence[str] = ()) -> Table:
    numbered: Iterator[tuple[int, str]] = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    first = next(numbered, None)
    if first is None:
        return Table(name, [], iter(()))
    if _DOCUMENT_OPENING.match(first[1]):
        return _document_table(_parse_document(chain("\n" * (first[0] - 1), [first[1]], lines), name), name)
    row = _line_cells(*first)
    # One line alone may be a whole document with its reviews inside.
    if _wrapped(row.values) or _records_of_columns(row.values) != [row.values]:
        second = next(numbered, None)
        if second is None:
            return _document_table(row.values, name)
        numbered = chain([second], numbered)
    return Table(name, None, chain([row], (_line_cells(*each) for each in numbered)))


def _line_cells(number: int, line: str) -> Cells:
    try:
        return _cells(f"line {number}", json.loads(line, strict=False))
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too deep or too large")
        return Cells(f"line {number}", {"line": line[:_KEPT_CHARACTERS].rstrip("\r\n")}, f"not valid JSON ({reason})")


def _cells(place: str, value: Any) -> Cells:
    if _deeper_than(value, MAX_NESTING):
        return Cells(place, {}, f"nested more than {MAX_NESTING} levels deep")
    if isinstance(value, list):
        return Cells(place, {"line": plain(value)}, "a list, where an object or a string was expected")
    return Cells(place, plain(value if isinstance(value, dict) else {"text": value}))


def _deeper_than(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(each, levels - 1) for each in inner)


def _parse_document(lines: Iterator[str], name: str) -> Any:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise OpinexError(f"{name} is over {MAX_DOCUMENT_CHARACTERS:,} characters. Save it as JSON Lines.")
    content = "".join(parts)
    decoder, values, position = json.JSONDecoder(strict=False), [], 0
    try:
        # jq writes one indented object after another.
        while start := re.compile(r"\S").search(content, position):
            value, position = decoder.raw_decode(content, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise OpinexError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Correct it.") from None
    except (ValueError, RecursionError):
        raise OpinexError(f"{name} is nested too deeply or holds too long a number. Export it more plainly.") from None
    return values[0] if len(values) == 1 else values


def _wrapped(document: dict[str, Any]) -> list[str]:
    """The keys that hold a list of records, in an object that is no review itself."""
    if any(isinstance(value, str) and names_a_text(key) for key, value in document.items()):
        return []
    return [
        key
        for key, value in document.items()
        if isinstance(value, list) and value and (isinstance(value[0], dict) or names_a_text(key))
    ]


def _document_table(document: Any, name: str) -> Table:
    if isinstance(document, dict):
        keys = _wrapped(document)
        keys = [key for key in keys if names_a_text(key)] or keys
        if len(keys) > 1:
            raise OpinexError(f"{name} holds several lists ({listed(keys)}). Save the reviews as a file of their own.")
        document = document[keys[0]] if keys else _records_of_columns(document)
    done = 0

    def rows() -> Iterator[Cells]:
        nonlocal done
        for done, value in enumerate(document, 1):
            yield _cells(f"record {done}", value)

    return Table(name, None, rows(), lambda: done / max(len(document), 1))


def _records_of_columns(document: dict[str, Any]) -> list[Any]:
    """pandas writes {column: {index: value}} by default; any other object is one record."""
    columns = list(document.values())
    if columns and all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        if any(map(names_a_text, columns[0])):
            return [{"key": key, **record} for key, record in document.items()]
        return [{key: column[index] for key, column in document.items()} for index in columns[0]]
    return [document]
