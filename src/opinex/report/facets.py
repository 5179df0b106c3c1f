"""The columns that a report is broken down by: a group, a date and a rating."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, Self

from opinex.errors import OpinexError
from opinex.files.tables.base import Question
from opinex.files.tables.dotted import with_dotted
from opinex.files.tables.names import column_named, comparable, listed
from opinex.report.dates import DateOrder, period_of, read_dates
from opinex.report.facet_columns import date_columns, rating_columns
from opinex.report.ratings import read_rating
from opinex.results.records import Record

log = logging.getLogger(__name__)

MAX_GROUPS = 100_000
UNKNOWN_LANGUAGE = "unknown"
_NO_GROUP = "(none)"
_FINDERS = {"date": date_columns, "rating": rating_columns}


@dataclass(frozen=True)
class Choices:
    """What the user asked for. A date or rating column with an obvious name is used unasked."""

    by: str | None = None
    date: str | None = None
    rating: str | None = None
    date_order: DateOrder | None = None


class Position(NamedTuple):
    group: str | None
    day: date | None
    rating: float | None


class Facets:
    """Is shown every row's fields once, then settles, and can then place each row."""

    def __init__(
        self, choices: Choices, first_rows: Sequence[dict[str, Any]], source: str, questions: Mapping[str, Question]
    ) -> None:
        self._choices, self.date_order = choices, choices.date_order
        known = list(dict.fromkeys(name for fields in first_rows for name in fields))
        sample = {name: [cell for fields in first_rows if (cell := _written(fields.get(name)))] for name in known}
        self.columns: dict[str, str] = {}
        self._others: dict[str, list[str]] = {}
        self.by_language = comparable(choices.by or "") == "language" and "language" not in map(comparable, known)
        for facet in ("by", "date", "rating"):
            if facet == "by" and self.by_language:
                self.columns[facet] = "language"
            elif asked := getattr(choices, facet):
                self.columns[facet] = column_named(asked, known, source, facet, questions)
            elif facet in _FINDERS:
                found, possible = _FINDERS[facet](sample)
                self._others[facet] = [name for name in possible if name != found]
                if found:
                    self.columns[facet] = found
        self.date_period = "day"
        self._cells: dict[str, Counter[str]] = defaultdict(Counter)
        self._groups: dict[str, str] = {}
        self._dates: dict[str, date] = {}
        self._notices: list[tuple[int, str]] = []

    def fields_of(self, record: Record) -> dict[str, Any]:
        """Only those that the report is broken down by, since the page must hold no others."""
        reachable = with_dotted(record.fields)
        if self.by_language:
            reachable = reachable | {"language": record.language or UNKNOWN_LANGUAGE}
        return {name: reachable.get(name) for name in self.columns.values()}

    def _cell(self, facet: str, fields: dict[str, Any]) -> str:
        return _written(fields.get(self.columns[facet])) if facet in self.columns else ""

    def see(self, fields: dict[str, Any]) -> None:
        for facet, column in self.columns.items():
            self._cells[facet][self._cell(facet, fields)] += 1
            if facet == "by" and len(self._cells[facet]) > MAX_GROUPS:
                raise OpinexError(f"The column {column!r} has over {MAX_GROUPS:,} values. Give `by=` one with fewer.")

    def settle(self) -> None:
        self._settle()
        for level, notice in self._notices:
            log.log(level, "%s", notice)

    def tried_on(self, records: Iterable[Record]) -> Self:
        """A copy that has settled on these records, without any notice."""
        trial = deepcopy(self)
        for record in records:
            trial.see(trial.fields_of(record))
        trial._settle()
        return trial

    def groups_and_days(self) -> tuple[Counter[str], Counter[date]]:
        """Each that was seen, counted once."""
        return Counter(self._groups.values()), Counter(set(self._dates.values()))

    def _settle(self) -> None:
        for cell, _ in self._cells["by"].most_common():
            self._groups.setdefault(comparable(cell), cell or _NO_GROUP)
        for facet in [facet for facet in _FINDERS if facet in self.columns]:
            try:
                self._read_column(facet)
            except OpinexError as error:
                if getattr(self._choices, facet):
                    raise
                self._notices.append((logging.INFO, f"The report leaves out the {facet}. {error}"))
                del self.columns[facet]
        for facet, others in self._others.items():
            if facet in self.columns:
                notice = f"Taking the {facet}s from the column {self.columns[facet]!r}; `{facet}=` picks another."
                self._notices.append((logging.INFO, notice))
            elif others:
                notice = f"The report has no {facet}s. To add them, give `{facet}=` one of: {listed(others)}."
                self._notices.append((logging.INFO, notice))

    def _read_column(self, facet: str) -> None:
        column, cells = self.columns[facet], self._cells[facet]
        if facet == "date":
            self._dates = read_dates(cells, column, self._choices.date_order)
        readable = self._dates if facet == "date" else {cell for cell in cells if read_rating(cell) is not None}
        unread = [cell for cell in cells if cell and cell not in readable]
        if not readable:
            example = f", only cells like {unread[0][:40]!r}" if unread else ""
            raise OpinexError(f"The column {column!r} holds no {facet}{example}. Give `{facet}=` another column.")
        if facet == "date":
            self.date_period = Counter(map(period_of, self._dates)).most_common(1)[0][0]
        if unread:
            count = sum(cells[cell] for cell in unread)
            notice = f"In {column!r}, {count} of the cells are no {facet}, such as {unread[0][:40]!r}."
            self._notices.append((logging.WARNING, notice))

    def place(self, fields: dict[str, Any]) -> Position:
        return Position(
            self._groups[comparable(self._cell("by", fields))] if "by" in self.columns else None,
            self._dates.get(self._cell("date", fields)),
            read_rating(self._cell("rating", fields)),
        )


def _written(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())
