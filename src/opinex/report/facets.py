"""The columns that a report is broken down by: a group, a date and a rating."""

import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from opinex.errors import OpinexError
from opinex.files.tables.names import column_named, comparable
from opinex.report.cell_values import DateOrder, read_dates, read_rating

log = logging.getLogger(__name__)

MAX_GROUPS = 100_000
_NO_GROUP = "(none)"
_OBVIOUS_NAMES = {
    "date": re.compile(r"(reviews?[\W_]?)?date"),
    "rating": re.compile(r"((reviews?|overall|star)[\W_]?)?(rating|stars)"),
}


@dataclass(frozen=True)
class Choices:
    """What the user asked for. A date or rating column with an obvious name is used unasked."""

    by: str | None = None
    date: str | None = None
    rating: str | None = None
    date_order: DateOrder | None = None
    any_language: bool = False


class Position(NamedTuple):
    group: str | None
    day: date | None
    rating: float | None


class Facets:
    """Is shown every row's fields once, then settles, and can then place each row."""

    def __init__(self, choices: Choices, known_columns: list[str], source: str) -> None:
        self._choices = choices
        self.columns: dict[str, str] = {}
        for facet in ("by", "date", "rating"):
            if asked := getattr(choices, facet):
                self.columns[facet] = column_named(asked, known_columns, source, facet)
            elif facet in _OBVIOUS_NAMES:
                obvious = [name for name in known_columns if _OBVIOUS_NAMES[facet].fullmatch(comparable(name))]
                if len(obvious) == 1:
                    self.columns[facet] = obvious[0]
        self._cells: dict[str, Counter[str]] = defaultdict(Counter)
        self._groups: dict[str, str] = {}
        self._dates: dict[str, date] = {}

    def _cell(self, facet: str, fields: dict[str, Any]) -> str:
        value = fields.get(self.columns[facet]) if facet in self.columns else None
        return "" if value is None else " ".join(str(value).split())

    def see(self, fields: dict[str, Any]) -> None:
        for facet, column in self.columns.items():
            self._cells[facet][self._cell(facet, fields)] += 1
            if facet == "by" and len(self._cells[facet]) > MAX_GROUPS:
                raise OpinexError(f"The column {column!r} has over {MAX_GROUPS:,} values. Give `by=` one with fewer.")

    def settle(self) -> None:
        for cell, _ in self._cells["by"].most_common():
            self._groups.setdefault(comparable(cell), cell or _NO_GROUP)
        for facet in [facet for facet in _OBVIOUS_NAMES if facet in self.columns]:
            try:
                self._read_column(facet)
            except OpinexError as error:
                if getattr(self._choices, facet):
                    raise
                log.info("The report leaves out the %s. %s", facet, error)
                del self.columns[facet]

    def _read_column(self, facet: str) -> None:
        column, cells = self.columns[facet], self._cells[facet]
        if facet == "date":
            self._dates = read_dates(cells, column, self._choices.date_order)
        readable = self._dates if facet == "date" else {cell for cell in cells if read_rating(cell) is not None}
        unread = [cell for cell in cells if cell and cell not in readable]
        if not readable:
            example = f", only cells like {unread[0][:40]!r}" if unread else ""
            raise OpinexError(f"The column {column!r} holds no {facet}{example}. Give `{facet}=` another column.")
        if unread:
            count = sum(cells[cell] for cell in unread)
            log.warning("In %r, %d of the cells are no %s, such as %r.", column, count, facet, unread[0][:40])

    def place(self, fields: dict[str, Any]) -> Position:
        return Position(
            self._groups[comparable(self._cell("by", fields))] if "by" in self.columns else None,
            self._dates.get(self._cell("date", fields)),
            read_rating(self._cell("rating", fields)),
        )
