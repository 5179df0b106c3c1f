"""The ways in which JSON holds a list of records: pandas' orients, and objects keyed by an identifier."""

import re
from itertools import chain, islice
from typing import Any

from opinex.files.tables.base import distinct_names
from opinex.files.tables.names import is_label, names_a_reply, names_a_text

_IDENTIFIER = re.compile(r"-|(?!\D+\d{1,2}$)\D*\d")
_KEYS_SEEN = 50


def records_in(value: Any) -> list[Any] | None:
    """`None` where the value is a single thing."""
    if isinstance(value, list):
        if not value or not all(isinstance(each, list) for each in value):
            return value
        if is_grid_row(value[0]):
            header = grid_header(value[0])
            return [named_cells(header, row) for row in value[bool(header) :]]
        return list(chain.from_iterable(value))
    if not isinstance(value, dict):
        return None
    if (records := _split_records(value)) is not None:
        return records
    if _has_identifiers(value) and all(isinstance(each, dict | list) for each in value.values()):
        return [_keyed(key, each) for key, each in value.items()]
    return None


def document_records(document: dict[str, Any]) -> list[Any] | None:
    """Also the orients that are only told from a nested record when they are the whole file."""
    parts = list(document.values())
    if parts and all(map(str.isdecimal, document)) and all(map(_is_cell, parts)):
        return parts
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if any(names_a_text(key) and _is_cell(cell) for key, cell in parts[0].items()) and not any(
            names_a_text(key) and isinstance(cell, list) for key, cell in parts[0].items()
        ):
            is_one_record = any(key in ("error", "response") or names_a_reply(key) for key in document)
            return None if is_one_record else [{"key": key, **record} for key, record in document.items()]
        by_row = _has_identifiers(document) and not _has_identifiers(parts[0])
        if not by_row and any(all(map(_is_cell, part.values())) for part in parts):
            return [{key: column[index] for key, column in document.items()} for index in parts[0]]
    return records_in(document)


def is_grid_row(value: Any) -> bool:
    return isinstance(value, list) and any(map(_is_cell, value))


def grid_header(first: list[Any]) -> list[str]:
    """pandas' `values` has none, and its first review may well be "No comment"."""
    is_header = all(map(is_label, first)) and any(names_a_text(cell) and " " not in cell for cell in first)
    return distinct_names(first) if is_header else []


def named_cells(header: list[str], row: list[Any]) -> dict[str, Any]:
    return {header[n] if n < len(header) else f"column_{n + 1}": cell for n, cell in enumerate(row)}


def _split_records(value: dict[str, Any]) -> list[Any] | None:
    rows, columns, index = value.get("data", value.get("rows")), value.get("columns"), value.get("index")
    if not isinstance(rows, list):
        return None
    if value.keys() == {"name", "index", "data"} and all(map(_is_cell, rows)):
        columns, rows = [value["name"] or "text"], [[cell] for cell in rows]
    if not isinstance(columns, list) or not all(isinstance(row, list) for row in rows):
        return None
    names = [str(each.get("name", "") if isinstance(each, dict) else each) for each in columns]
    # An index that does more than count, such as a date, is a column like the others.
    if isinstance(index, list) and len(index) == len(rows) and index != list(range(len(rows))):
        names, rows = ["index", *names], [[key, *row] for key, row in zip(index, rows, strict=True)]
    header = distinct_names(names)
    return [named_cells(header, row) for row in rows]


def _keyed(key: str, value: Any) -> dict[str, Any]:
    is_record = isinstance(value, dict) and not _has_identifiers(value)
    return {"key": key, **value} if is_record else {"key": key, "items": value}


def _has_identifiers(value: dict[str, Any]) -> bool:
    keys = list(islice(value, _KEYS_SEEN))
    return 2 * sum(bool(_IDENTIFIER.match(key[:100])) for key in keys) > len(keys)


def _is_cell(value: Any) -> bool:
    return not isinstance(value, dict | list)
