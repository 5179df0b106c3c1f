"""Opens a path, which may be one file, a zip archive or a folder."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from opinex.errors import OpinexError
from opinex.files.lines import STDIN, is_regular_file, name_of, open_bytes
from opinex.files.tables.base import Table
from opinex.files.tables.folders import Member, folder_members, joined_table, member_table, warn_of_others, zip_members
from opinex.files.tables.formats import file_table, has_table_name, suffix_of, text_table
from opinex.files.tables.markup import XML_SUFFIXES, xml_refusal
from opinex.files.tables.packing import ZIP, gzip_errors, peek, whole
from opinex.files.tables.reading import Reading
from opinex.files.tables.workbooks import is_workbook

_OTHER_EXPORTS = (".xls", ".xlsm", ".xlsb", ".ods")
_TEXTS = (".txt", ".text")


@contextmanager
def open_table(path: Path, reading: Reading) -> Iterator[Table]:
    if path != STDIN and path.is_dir():
        with gzip_errors(f"A file of {path}"):
            yield _members_table(str(path), folder_members(path), reading)
        return
    with open_bytes(path) as file, gzip_errors(name_of(path)):
        table = table_of(file, path, reading)
        size = path.stat().st_size if is_regular_file(path) else 0
        yield replace(table, share_read=lambda: file.tell() / size) if size and not table.share_read else table


def table_of(file: BinaryIO, path: Path, reading: Reading) -> Table:
    name, at_hand = name_of(path), is_regular_file(path)
    if peek(file, 4) == ZIP:
        file = file if at_hand else io.BufferedReader(io.BytesIO(whole(file, name)))
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise OpinexError(
                f"{name} cannot be opened as a workbook or an archive ({error}). Copy the whole file again."
            ) from None
        if not is_workbook(archive):
            return _members_table(name, zip_members(archive, name), reading, archived=True)
        file.seek(0)
    return file_table(file, path, name, reading, at_hand=at_hand)


def _members_table(name: str, members: list[Member], reading: Reading, *, archived: bool = False) -> Table:
    if xml := [each for each in members if suffix_of(each.path) in XML_SUFFIXES]:
        raise xml_refusal(xml[0].name)
    exports = [each for each in members if has_table_name(each.path) or suffix_of(each.path) in _OTHER_EXPORTS]
    chosen = exports or [each for each in members if each.path.suffix.lower() in _TEXTS]
    if not chosen:
        raise OpinexError(f"{name} holds no export, such as a CSV, XLSX or JSON file, and no .txt file. Check it.")
    warn_of_others(name, members, chosen)

    def export(file: BinaryIO, member: Member) -> Table:
        return file_table(file, member.path, member.name, reading, at_hand=True)

    if len(chosen) == 1 and (exports or archived):
        return member_table(chosen[0], export)
    read = export if exports or reading.format else partial(text_table, reading=reading)
    return joined_table(name, chosen, read, reading.columns)
