"""Opens any ordinary export as rows of named cells. The content decides the format before the name does."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal, Self, cast, get_args

from opinex.errors import OpinexError
from opinex.files.lines import DEFAULT_ENCODING, decoded_lines, is_regular_file, name_of, open_bytes
from opinex.files.tables.base import Cells, Table
from opinex.files.tables.delimited import delimited_table, looks_delimited
from opinex.files.tables.json_files import json_table
from opinex.files.tables.workbooks import parquet_table, workbook_table

TextFormat = Literal["csv", "json", "text"]

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMAT_OF_SUFFIX: dict[str, TextFormat] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}
_JSON_OPENING = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|"|$))')
_ENCODING_FIX = "Name its encoding: `encoding='cp1252'` for Excel's CSV, `encoding='utf-16'` for its Unicode text."
_HEAD_LINES = 20
_MAX_WHOLE_BYTES = 500_000_000


@dataclass(frozen=True)
class Reading:
    """What the user said about a file. `columns` also helps to find the header."""

    columns: Sequence[str] = ()
    encoding: str = DEFAULT_ENCODING
    sheet: str | None = None
    format: TextFormat | None = None
    fill_merged: bool = False
    encoding_fix: str = _ENCODING_FIX

    @classmethod
    def of(
        cls,
        column: str | Sequence[str] | None,
        encoding: str | None,
        sheet: str | int | None,
        format: TextFormat | None,
    ) -> Self:
        """From a job's arguments."""
        if format not in (None, *get_args(TextFormat)):
            raise OpinexError(f"`format=` must be one of {', '.join(get_args(TextFormat))}, not {format!r}.")
        columns = [column] if isinstance(column, str) else list(column or ())
        return cls(columns, encoding or DEFAULT_ENCODING, None if sheet is None else str(sheet), format)


@contextmanager
def open_table(path: Path, reading: Reading) -> Iterator[Table]:
    with open_bytes(path) as file, _gzip_errors(name_of(path)):
        table = table_of(file, path, reading)
        size = path.stat().st_size if is_regular_file(path) else 0
        yield replace(table, share_read=lambda: file.tell() / size) if size and not table.share_read else table


def unpacked(content: bytes, name: str) -> bytes:
    """For the files that are read whole."""
    if not content.startswith(_GZIP):
        return content
    with _gzip_errors(name):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MAX_WHOLE_BYTES + 1)
    if len(content) > _MAX_WHOLE_BYTES:
        raise OpinexError(f"{name} unpacks to over {_MAX_WHOLE_BYTES:,} bytes. Split it.")
    return content


@contextmanager
def _gzip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise OpinexError(f"{name} is a damaged gzip file ({error}). Copy the whole file again.") from None


def is_binary_table(content: bytes) -> bool:
    return content.startswith((_PARQUET, *_WORKBOOKS))


def has_table_name(path: Path) -> bool:
    return _suffix(path) in (*_FORMAT_OF_SUFFIX, ".parquet", ".pq", ".xlsx")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _magic(file: BinaryIO) -> bytes:
    return cast(io.BufferedReader, file).peek(4)[:4]


def table_of(file: BinaryIO, path: Path, reading: Reading) -> Table:
    if _magic(file).startswith(_GZIP):
        file = cast(BinaryIO, gzip.GzipFile(fileobj=file))
    name, magic = name_of(path), _magic(file)
    if magic in _WORKBOOKS:
        return workbook_table(file, name, reading.sheet, reading.columns, fill_merged=reading.fill_merged)
    if reading.sheet:
        raise OpinexError(f"{name} is no workbook, so it has no sheets. Leave out `sheet=`.")
    if magic == _PARQUET:
        return parquet_table(file if file.seekable() else io.BytesIO(file.read()), name)
    lines = decoded_lines(file, name, reading.encoding, reading.encoding_fix)
    # A pipe may never bring more than its first line, and its results are awaited.
    head = _head(lines, _HEAD_LINES if is_regular_file(path) else 1)
    text_format = reading.format or _text_format(path, head, reading)
    lines = chain(head, lines)
    if text_format == "json":
        return json_table(lines, name)
    if text_format == "csv":
        return delimited_table(lines, name, reading.columns)
    rows = (Cells(f"line {n}", {"text": line.rstrip("\r\n")}) for n, line in enumerate(lines, 1) if line.strip())
    return Table(name, ["text"], rows)


def _head(lines: Iterator[str], count: int) -> list[str]:
    """The first `count` lines from the first that is not blank, with the blank ones before it."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    return [*head, *islice(lines, count - 1)]


def _text_format(path: Path, head: list[str], reading: Reading) -> TextFormat:
    if named := _FORMAT_OF_SUFFIX.get(_suffix(path)):
        return named
    if _JSON_OPENING.match("".join(head)):
        return "json"
    return "csv" if reading.columns or looks_delimited(head) else "text"
