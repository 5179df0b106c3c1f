"""A folder or a zip archive as one table: its exports one after another, or its texts with one file for each row."""

import logging
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, cast

from opinex.errors import OpinexError
from opinex.files.clutter import is_clutter
from opinex.files.lines import open_bytes
from opinex.files.tables.base import Cells, Question, Table
from opinex.files.tables.names import comparable, listed
from opinex.files.tables.packing import MAX_UNPACKED_BYTES
from opinex.files.tables.text_column import with_text_columns

log = logging.getLogger(__name__)


class Member(NamedTuple):
    """`path` is its name within the folder or the archive."""

    path: PurePosixPath
    name: str
    open: Callable[[], AbstractContextManager[BinaryIO]]


def folder_members(folder: Path) -> list[Member]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return _visible(
        [Member(PurePosixPath(*path.relative_to(folder).parts), str(path), partial(open_bytes, path)) for path in paths]
    )


def zip_members(archive: zipfile.ZipFile, name: str) -> list[Member]:
    # zipfile reads no more of a part than the size that it declares.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise OpinexError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Unpack it, and give the folder.")

    @contextmanager
    def opened(part: zipfile.ZipInfo) -> Iterator[BinaryIO]:
        if part.flag_bits & 1:
            raise OpinexError(f"{name} needs a password. Unpack it, and give the file.")
        try:
            with archive.open(part) as file:
                yield cast(BinaryIO, file)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError) as error:
            raise OpinexError(f"{name} cannot be unpacked ({error}). Unpack it yourself, or copy it again.") from None

    parts = (part for part in archive.infolist() if not part.is_dir())
    return _visible(
        [Member(PurePosixPath(part.filename), f"{name}/{part.filename}", partial(opened, part)) for part in parts]
    )


def _visible(members: list[Member]) -> list[Member]:
    """Without what macOS, Windows, Spark and an open Excel leave beside the files."""
    return [
        member
        for member in sorted(members, key=lambda member: member.path)
        if not any(part.startswith(".") or part == "_SUCCESS" or is_clutter(part) for part in member.path.parts)
    ]


def member_table(member: Member, read: Callable[[BinaryIO, Member], Table]) -> Table:
    """The file stays open for as long as its rows are read."""
    tables = []

    def rows() -> Iterator[Cells]:
        with member.open() as file:
            tables.append(read(file, member))
            yield Cells("", {})
            yield from tables[0].rows

    started = rows()
    next(started)
    return replace(tables[0], rows=started)


def joined_table(
    name: str, members: Sequence[Member], read: Callable[[BinaryIO, Member], Table], wanted: Sequence[str]
) -> Table:
    """The first file with rows decides the text column, and each row gains the name of its file."""
    log.info("Reading %d files of %s as one table.", len(members), name)
    chosen, done = list(wanted), 0
    questions: dict[str, Question] = {}

    def rows() -> Iterator[Cells]:
        nonlocal chosen, done
        first = None
        for member in members:
            table = member_table(member, read)
            if row := next(table.rows, None):
                table = replace(table, rows=chain([row], table.rows))
                try:
                    table, _ = with_text_columns(table, wanted or chosen)
                except OpinexError as error:
                    if first is None or wanted:
                        raise
                    raise OpinexError(f"{error} It is unlike {first}, so you may need to read them apart.") from None
                if first is None:
                    first, chosen = member.name, list(table.text_columns)
                    questions.update(table.questions)
                if list(map(comparable, table.text_columns)) != list(map(comparable, chosen)):
                    raise OpinexError(f"{member.name} has its text in another column than {first}. Read them apart.")
                for row in table.rows:
                    values = row.values | {"opinex_file" if "file" in row.values else "file": str(member.path)}
                    yield Cells(f"{member.path}, {row.place}", values, row.error)
            done += 1

    started = rows()
    head = [row] if (row := next(started, None)) else []
    return Table(name, None, chain(head, started), lambda: done / len(members), questions, text_columns=chosen)


def warn_of_others(name: str, members: Sequence[Member], read: Sequence[Member]) -> None:
    paths = {member.path for member in read}
    if others := [str(member.path) for member in members if member.path not in paths]:
        log.warning("Leaving out these files of %s: %s.", name, listed(others))
