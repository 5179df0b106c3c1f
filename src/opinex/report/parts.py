"""One input of a report, which is an export or saved results."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from opinex.bundle import MULTILINGUAL
from opinex.errors import OpinexError
from opinex.files.reviews import Review, reviews_of
from opinex.files.tables.base import Question, Table
from opinex.files.tables.names import column_named
from opinex.report.boilerplate import Ignored
from opinex.report.sides import CellNotInText, with_sides
from opinex.results.api import records_of
from opinex.results.records import Record, marked_if_unsuited
from opinex.results.saved import saved_records
from opinex.results.tables import RESULT_TYPES
from opinex.results.tally import Tally, counting
from opinex.runtime.engine import Engine
from opinex.text.language import COVERED, ENGLISH, language_of
from opinex.types import Sentiment

_FIRST_ROWS = 200
_ARGUMENTS: dict[Sentiment, str] = {"positive": "pros", "negative": "cons"}


@dataclass(frozen=True)
class Part:
    """Unless they are `saved`, its `rows` have no triplets yet. `sides` has its columns of pros and of cons."""

    name: str
    saved: bool
    rows: Iterator[Record]
    first_fields: Sequence[dict[str, Any]]
    columns: Sequence[str]
    text_columns: Sequence[str]
    sides: Mapping[str, Sentiment]
    questions: Mapping[str, Question]
    share_read: Callable[[], float] | None

    @property
    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for fields in self.first_fields for name in fields))

    def records(self, engine: Engine | None, ignored: Ignored, tally: Tally, *, any_language: bool) -> Iterator[Record]:
        """A row is `unread` where its model is not made for its language, unless `any_language` allows that."""
        reader = None if self.saved else engine
        records = (
            self._with_sides(record, ignored) if self.sides and not (record.error or record.unread) else record
            for record in map(ignored.removed_from, _extracted(self.rows, reader, ignored) if reader else self.rows)
        )
        for record in counting(records if reader else map(_with_language, records), tally):
            if record.unsuited and not any_language:
                yield replace(record, unread=True, unsuited=False, triplets=())
            else:
                yield record

    def _with_sides(self, record: Record, ignored: Ignored) -> Record:
        values = record.fields | ({self.text_columns[0]: record.text} if len(self.text_columns) == 1 else {})
        cells = {
            name: ("" if values.get(name) is None else str(values[name]), side) for name, side in self.sides.items()
        }
        try:
            return with_sides(record, ignored.hidden(record.text), cells)
        except CellNotInText as error:
            raise OpinexError(
                f"{self.name}, row {record.row}: these results were not read from the column {error.args[0]!r}. "
                "Give the export itself."
            ) from None


def part_of(table: Table, wanted: Sequence[str], sides: Mapping[str, Sentiment], min_confidence: float | None) -> Part:
    table, saved = saved_records(table, min_confidence)
    columns: Sequence[str]
    text_columns: Sequence[str]
    if saved:
        rows, columns, text_columns = saved.records, [saved.text_column], [saved.text_column]
    else:
        if table.columns:
            _named_sides(sides, table.columns, table)
        reviews = reviews_of(table, wanted)
        _refuse_joined_results(reviews.columns, table.name)
        rows = (Record(each.row, each.text, each.fields, error=each.error) for each in reviews.rows)
        columns, text_columns = reviews.columns, reviews.text_columns
    first = list(islice(rows, _FIRST_ROWS))
    fields = [each.fields for each in first if not each.error] or [each.fields for each in first]
    columns = list(dict.fromkeys([*columns, *(name for each in fields for name in each)]))
    return Part(
        name=Path(table.name).name,
        saved=bool(saved),
        rows=chain(first, rows),
        first_fields=fields,
        columns=columns,
        text_columns=text_columns,
        sides=_named_sides(sides, columns, table) if first else {},
        questions=table.questions,
        share_read=table.share_read,
    )


def _named_sides(sides: Mapping[str, Sentiment], columns: Sequence[str], table: Table) -> dict[str, Sentiment]:
    return {
        column_named(name, columns, table.name, _ARGUMENTS[side], table.questions): side for name, side in sides.items()
    }


def _refuse_joined_results(columns: Sequence[str], name: str) -> None:
    """Tables of results have a row per triplet, so as an export they would count a review several times."""
    if {"file", "row", *RESULT_TYPES} <= set(columns):
        raise OpinexError(f"{name} holds tables of results. Give one of them, or name each of its files.")


def _extracted(rows: Iterator[Record], engine: Engine, ignored: Ignored) -> Iterator[Record]:
    texts: deque[str] = deque()

    def reviews() -> Iterator[Review]:
        for row in rows:
            texts.append(row.text)
            yield Review(row.row, ignored.hidden(row.text), row.fields, row.error)

    for record in records_of(reviews(), engine):
        yield replace(record, text=texts.popleft())


def _with_language(record: Record) -> Record:
    """Release 1 saved no language, and read only English."""
    if record.language:
        return record
    languages = COVERED if record.model == MULTILINGUAL.name else {ENGLISH}
    return marked_if_unsuited(replace(record, language=language_of(record.text)), languages)
