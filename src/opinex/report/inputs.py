"""All the inputs of a report as one run of records."""

import glob
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import IO, Any, cast

from opinex.files.reviews import Reviews
from opinex.files.sources import Source, open_source
from opinex.files.tables import Reading
from opinex.files.tables.dotted import with_dotted
from opinex.files.tables.names import comparable, listed
from opinex.report.boilerplate import Ignored
from opinex.report.parts import Part, part_of
from opinex.report.repeats import Repeats
from opinex.results.later_columns import name_beside
from opinex.results.records import Record, record_line, record_of_line
from opinex.results.tally import Tally
from opinex.runtime.engine import Engine
from opinex.text.messages import counted
from opinex.types import Sentiment

log = logging.getLogger(__name__)

_NAMED_FILES = 3


def sources_of(source: Any) -> list[Source]:
    """The files that `source` names, or else itself. Strings in a list are texts, unless a `Path` is among them."""
    if isinstance(source, str | PathLike):
        return list(_matches(Path(source)))
    if isinstance(source, Iterator):
        first = list(islice(source, 1))
        source = [*first, *source] if first and isinstance(first[0], PathLike) else chain(first, source)
    if isinstance(source, list | tuple) and source:
        if any(isinstance(each, PathLike) for each in source):
            return [match for each in source for match in _matches(Path(each))]
        if all(isinstance(each, str) and os.path.isfile(each) for each in source):  # noqa: PTH113
            log.warning("A list of strings is read as texts. To read these files, give each as a pathlib.Path.")
    return [cast(Source, source)]


def _matches(pattern: Path) -> list[Path]:
    """A pattern that matches nothing stays, so that the error names it."""
    # Path.glob takes no absolute pattern.
    found = [] if os.path.exists(pattern) else glob.glob(str(pattern), recursive=True)  # noqa: PTH110, PTH207
    return sorted(map(Path, found)) or [pattern]


class Inputs:
    """Columns whose names differ only in case or spacing are one column, spelled as in the first file."""

    def __init__(self, parts: Sequence[Part], share_read: Callable[[], float] | None, duplicates: int = 0) -> None:
        self.parts, self.share_read, self.duplicates = parts, share_read, duplicates
        self.names = [part.name for part in parts]
        more = f"{self.names[0]} and {len(parts) - 1} more files"
        self.name = ", ".join(self.names) if len(parts) <= _NAMED_FILES else more
        self.questions = {name: asked for part in reversed(parts) for name, asked in part.questions.items()}
        self._spellings = {comparable(name): name for part in reversed(parts) for name in part.columns}
        self._file_column = name_beside(self._spellings, "file")
        self._renamed = [self._renames(part) for part in parts]
        self.text_columns = self._joined(part.text_columns for part in parts)

    def _renames(self, part: Part) -> dict[str, str]:
        spelled = {name: self._spellings[comparable(name)] for name in part.columns}
        uses = Counter(spelled.values())
        return {name: common for name, common in spelled.items() if common != name and uses[common] == 1}

    def _joined(self, columns: Iterable[Sequence[str]]) -> list[str]:
        named = zip(self._renamed, columns, strict=True)
        return list(dict.fromkeys(renamed.get(name, name) for renamed, own in named for name in own))

    def _fields(self, fields: dict[str, Any], renamed: Mapping[str, str], file: str | None) -> dict[str, Any]:
        fields = {renamed.get(name, name): value for name, value in fields.items()} if renamed else fields
        return fields | {self._file_column: file} if file else fields

    def _file(self, part: Part, within: str | None = None) -> str | None:
        return "/".join(filter(None, [part.name, within])) if len(self.parts) > 1 else within

    def first_fields(self) -> list[list[dict[str, Any]]]:
        """Of each input's first rows."""
        return [
            [with_dotted(self._fields(each, renamed, self._file(part))) for each in part.first_fields]
            for part, renamed in zip(self.parts, self._renamed, strict=True)
        ]

    def records(self, engine: Engine | None, ignored: Ignored, tally: Tally, *, any_language: bool) -> Iterator[Record]:
        for part, renamed in zip(self.parts, self._renamed, strict=True):
            for record in part.records(engine, ignored, tally, any_language=any_language):
                file = self._file(part, record.file)
                yield replace(record, fields=self._fields(record.fields, renamed, file), file=file)

    def read_ahead(self, spool: IO[bytes]) -> Iterator[Record]:
        """Every row as it was read. They wait in `spool` for `records`, since a pipe can be read only once."""
        spooled = []
        for part, renamed in zip(self.parts, self._renamed, strict=True):
            rows = 0
            for record in part.rows:
                spool.write(record_line(record).encode())
                rows += 1
                yield replace(record, fields=self._fields(record.fields, renamed, self._file(part, record.file)))
            spooled.append(replace(part, rows=map(record_of_line, islice(spool, rows))))
        size = spool.tell() or 1
        spool.seek(0)
        self.parts, self.share_read = spooled, lambda: spool.tell() / size

    def header(self) -> Reviews:
        """For a table of the records. The text has a column of its own unless all inputs hold it in the same one."""
        fields = self._joined(part.field_names for part in self.parts)
        if len(self.text_columns) == 1 and self.text_columns[0] not in fields:
            return Reviews(iter(()), self._joined(part.columns for part in self.parts), self.text_columns)
        return Reviews(iter(()), fields, ())

    def warn_of_missing(self, columns: Iterable[str]) -> None:
        first_fields = self.first_fields()
        for column in columns:
            lacking = [
                name
                for name, rows in zip(self.names, first_fields, strict=True)
                if rows and not any(column in fields for fields in rows)
            ]
            if lacking and len(lacking) < sum(map(bool, first_fields)):
                log.warning("There is no column %r in %s, so those rows have no value for it.", column, listed(lacking))


@contextmanager
def open_inputs(
    sources: Sequence[Source], reading: Reading, sides: Mapping[str, Sentiment], min_confidence: float | None
) -> Iterator[Inputs]:
    """Several files are read to their ends at once, so that a bad one stops the job before the model runs."""
    if len(sources) == 1:
        with open_source(sources[0], reading) as table:
            part = part_of(table, reading.columns, sides, min_confidence)
            yield Inputs([part], part.share_read)
        return
    names = Counter(Path(str(each)).name for each in sources)
    parts, repeats = [], Repeats()
    with tempfile.TemporaryFile() as spool:
        for source in sources:
            with open_source(source, reading) as table:
                part, rows = part_of(table, reading.columns, sides, min_confidence), 0
                for record in repeats.new_in(part.rows, part.field_names):
                    spool.write(record_line(record).encode())
                    rows += 1
            name = part.name if names[part.name] < 2 else str(source)
            parts.append(replace(part, name=name, rows=map(record_of_line, islice(spool, rows)), share_read=None))
        if repeats.count:
            log.info("Left out %s that an earlier file has too.", counted(repeats.count, "row"))
        size = spool.tell() or 1
        spool.seek(0)
        yield Inputs(parts, lambda: spool.tell() / size, repeats.count)
