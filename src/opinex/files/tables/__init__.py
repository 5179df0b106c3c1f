"""Opens any ordinary export as rows of named cells. The content decides the format before the name does."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import BinaryIO, Literal, Self, cast, get_args

from opinex.errors import OpinexError
from opinex.files.lines import DEFAULT_ENCODING, STDIN, decoded_lines, is_regular_file, name_of, open_bytes
from opinex.files.tables.base import Cells, Table
from opinex.files.tables.delimited import delimited_table, looks_delimited
from opinex.files.tables.folders import Member, folder_members, joined_table, member_table, warn_of_others, zip_members
from opinex.files.tables.json_files import json_table
from opinex.files.tables.workbooks import is_workbook, parquet_table, workbook_table
from opinex.files.tables.xml_files import looks_like_xml, xml_table
from opinex.types import MAX_TEXT_CHARACTERS

TextFormat = Literal["csv", "json", "text"]

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMAT_OF_SUFFIX: dict[str, TextFormat] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}
_OTHER_EXPORTS = (".xls", ".xlsm", ".xlsb", ".ods", ".xml")
_TEXTS = (".txt", ".text")
_JSON_OPENING = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|"|$))')
_ENCODING_FIX = "Name its encoding: `encoding='cp1252'` for Excel's CSV, `encoding='utf-16'` for its Unicode text."
_HEAD_LINES = 20
_HEAD_BYTES = 1024
_MAX_WHOLE_BYTES = 500_000_000


@dataclass(frozen=True)
class Reading:
    """What the user said about a file. `columns` also helps to find the header."""

    columns: Sequence[str] = ()
    encoding: str | None = None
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
        return cls(columns, encoding or None, None if sheet is None else str(sheet), format)


@contextmanager
def open_table(path: Path, reading: Reading) -> Iterator[Table]:
    if path != STDIN and path.is_dir():
        with _gzip_errors(f"A file of {path}"):
            yield _members_table(str(path), folder_members(path), reading)
        return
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


def _suffix(path: PurePath) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _peek(file: BinaryIO, size: int) -> bytes:
    return cast(io.BufferedReader, file).peek(size)[:size]


def _whole(file: BinaryIO, name: str) -> bytes:
    content = bytearray()
    while part := file.read(1 << 20):
        content += part
        if len(content) > _MAX_WHOLE_BYTES:
            raise OpinexError(f"{name} is read whole, and has over {_MAX_WHOLE_BYTES:,} bytes. Unpack or split it.")
    return bytes(content)


def table_of(file: BinaryIO, path: Path, reading: Reading) -> Table:
    name, at_hand = name_of(path), is_regular_file(path)
    if _peek(file, 4) == _WORKBOOKS[0]:
        file = file if at_hand else io.BufferedReader(io.BytesIO(_whole(file, name)))
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise OpinexError(
                f"{name} cannot be opened as a workbook or an archive ({error}). Copy the whole file again."
            ) from None
        if not is_workbook(archive):
            return _members_table(name, zip_members(archive, name), reading, archived=True)
        file.seek(0)
    return _file_table(file, path, name, reading, at_hand=at_hand)


def _members_table(name: str, members: list[Member], reading: Reading, *, archived: bool = False) -> Table:
    exports = [each for each in members if has_table_name(Path(each.path)) or _suffix(each.path) in _OTHER_EXPORTS]
    chosen = exports or [each for each in members if each.path.suffix.lower() in _TEXTS]
    if not chosen:
        raise OpinexError(f"{name} holds no export, such as a CSV, XLSX or JSON file, and no .txt file. Check it.")
    warn_of_others(name, members, chosen)

    def export(file: BinaryIO, member: Member) -> Table:
        return _file_table(file, member.path, member.name, reading, at_hand=True)

    if len(chosen) == 1 and (exports or archived):
        return member_table(chosen[0], export)
    read = export if exports or reading.format else partial(_text_table, reading=reading)
    return joined_table(name, chosen, read, reading.columns)


def _text_table(file: BinaryIO, member: Member, reading: Reading) -> Table:
    """A file that is one review, unless it is a table under the name of a text."""
    lines = decoded_lines(file, member.name, reading.encoding, reading.encoding_fix)
    head = _head(lines, _HEAD_LINES)
    if len(head) > 1 and "\t" in head[0].strip() and looks_delimited(head):
        return delimited_table(chain(head, lines), member.name, reading.columns)
    text = io.StringIO(newline=None)
    for line in chain(head, lines):
        text.write(line)
        if text.tell() > MAX_TEXT_CHARACTERS:
            error = f"the text has over {MAX_TEXT_CHARACTERS:,} characters; `format='text'` reads a review per line"
            return Table(member.name, ["text"], iter([Cells("line 1", {"text": ""}, error)]))
    return Table(member.name, ["text"], iter([Cells("line 1", {"text": text.getvalue().strip()})]))


def _file_table(file: BinaryIO, path: PurePath, name: str, reading: Reading, *, at_hand: bool) -> Table:
    """Unless the file is `at_hand`, it is a pipe, which can be read only once."""
    if _peek(file, 2) == _GZIP:
        file = cast(BinaryIO, gzip.GzipFile(fileobj=file))
    magic = _peek(file, 4)
    if magic in _WORKBOOKS:
        return workbook_table(_whole(file, name), name, reading.sheet, reading.columns, fill_merged=reading.fill_merged)
    if reading.sheet:
        raise OpinexError(f"{name} is no workbook, so it has no sheets. Leave out `sheet=`.")
    if magic == _PARQUET:
        # To seek in a packed file is to unpack it again.
        direct = isinstance(file, io.BufferedReader) and file.seekable()
        return parquet_table(file if direct else io.BytesIO(_whole(file, name)), name)
    if not reading.format and (_suffix(path) == ".xml" or looks_like_xml(_peek(file, _HEAD_BYTES))):
        return xml_table(file, name, reading.columns)
    encoding = reading.encoding or (None if at_hand else DEFAULT_ENCODING)
    lines = decoded_lines(file, name, encoding, reading.encoding_fix)
    # A pipe may never bring more than its first line, and its results are awaited.
    head = _head(lines, _HEAD_LINES if at_hand else 1)
    text_format = reading.format or _text_format(path, head, reading)
    lines = chain(head, lines)
    if text_format == "json":
        return json_table(lines, name, reading.columns)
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


def _text_format(path: PurePath, head: list[str], reading: Reading) -> TextFormat:
    if named := _FORMAT_OF_SUFFIX.get(_suffix(path)):
        return named
    if _JSON_OPENING.match("".join(head)):
        return "json"
    # Some systems give their CSV a workbook's name, so that Excel opens it.
    return "csv" if reading.columns or _suffix(path) in (".xls", ".xlsx") or looks_delimited(head) else "text"
