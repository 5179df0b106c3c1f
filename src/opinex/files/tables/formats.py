"""Tells the format of one file and hands it to its reader. The content decides before the name does."""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO, cast

from opinex.errors import OpinexError
from opinex.files.lines import DEFAULT_ENCODING, decoded_lines
from opinex.files.tables.base import Cells, Table
from opinex.files.tables.delimited import delimited_table, looks_delimited
from opinex.files.tables.folders import Member
from opinex.files.tables.json_files import json_table
from opinex.files.tables.markup import XML_SUFFIXES, is_lone_tag, looks_like_xml, xml_refusal
from opinex.files.tables.packing import GZIP, ZIP, peek, whole
from opinex.files.tables.reading import Reading, TextFormat
from opinex.files.tables.workbooks import parquet_table, workbook_table
from opinex.types import MAX_TEXT_CHARACTERS

_PARQUET, _WORKBOOKS = b"PAR1", (ZIP, b"\xd0\xcf\x11\xe0")
_FORMAT_OF_SUFFIX: dict[str, TextFormat] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}
_JSON_OPENING = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|"|$))')
_HEAD_LINES = 20


def is_binary_table(content: bytes) -> bool:
    return content.startswith((_PARQUET, *_WORKBOOKS))


def has_table_name(path: PurePath) -> bool:
    return suffix_of(path) in (*_FORMAT_OF_SUFFIX, ".parquet", ".pq", ".xlsx")


def suffix_of(path: PurePath) -> str:
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def text_table(file: BinaryIO, member: Member, reading: Reading) -> Table:
    """A file that is one review, unless it is a table under the name of a text."""
    lines = decoded_lines(file, member.name, reading.encoding, reading.encoding_fix)
    head = _head(lines, _HEAD_LINES)
    if looks_like_xml(head):
        raise xml_refusal(member.name, head)
    if len(head) > 1 and "\t" in head[0].strip() and looks_delimited(head):
        return delimited_table(chain(head, lines), member.name, reading.columns)
    text = io.StringIO(newline=None)
    for line in chain(head, lines):
        text.write(line)
        if text.tell() > MAX_TEXT_CHARACTERS:
            error = f"the text has over {MAX_TEXT_CHARACTERS:,} characters; `format='text'` reads a review per line"
            return Table(member.name, ["text"], iter([Cells("line 1", {"text": ""}, error)]))
    return Table(member.name, ["text"], iter([Cells("line 1", {"text": text.getvalue().strip()})]))


def file_table(file: BinaryIO, path: PurePath, name: str, reading: Reading, *, at_hand: bool) -> Table:
    """Unless the file is `at_hand`, it is a pipe, which can be read only once."""
    if peek(file, 2) == GZIP:
        file = cast(BinaryIO, gzip.GzipFile(fileobj=file))
    magic = peek(file, 4)
    if magic in _WORKBOOKS:
        return workbook_table(whole(file, name), name, reading.sheet, reading.columns, fill_merged=reading.fill_merged)
    if reading.sheet:
        raise OpinexError(f"{name} is no workbook, so it has no sheets. Leave out `sheet=`.")
    if magic == _PARQUET:
        # To seek in a packed file is to unpack it again.
        direct = isinstance(file, io.BufferedReader) and file.seekable()
        return parquet_table(file if direct else io.BytesIO(whole(file, name)), name)
    encoding = reading.encoding or (None if at_hand else DEFAULT_ENCODING)
    lines = decoded_lines(file, name, encoding, reading.encoding_fix)
    # A pipe may never bring more than its first line, and its results are awaited.
    head = _head(lines, _HEAD_LINES if at_hand else 1)
    if not at_hand and head and is_lone_tag(head[-1]):
        head += _head(lines, 1)
    if reading.format != "text" and (suffix_of(path) in XML_SUFFIXES or looks_like_xml(head)):
        raise xml_refusal(name, head)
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
    if named := _FORMAT_OF_SUFFIX.get(suffix_of(path)):
        return named
    if _JSON_OPENING.match("".join(head)):
        return "json"
    # Some systems give their CSV a workbook's name, so that Excel opens it.
    return "csv" if reading.columns or suffix_of(path) in (".xls", ".xlsx") or looks_delimited(head) else "text"
