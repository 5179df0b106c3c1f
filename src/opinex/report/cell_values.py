"""Dates and ratings, as exports spell them."""

import re
import warnings
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from dateutil import parser

from opinex.errors import OpinexError

DateOrder = Literal["dmy", "mdy"]

_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]{3,9})[-' ]+(\d{2})")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1971, 2100)
_MAX_DATE_CHARACTERS = 100


def read_dates(cells: Collection[str], column: str, order: DateOrder | None) -> dict[str, date]:
    """The cells that are dates. The whole column decides whether 03/04/2024 is in March or April."""
    day_first = (order or _order_of(cells, column)) == "dmy"
    return {cell: day for cell in cells if (day := _date(cell, day_first=day_first)) and day.year in _YEARS}


def _order_of(cells: Collection[str], column: str) -> DateOrder:
    found = [match for cell in cells if (match := _YEAR_LAST.search(cell)) and int(match[1]) != int(match[3])]
    day_first = next((match[0] for match in found if int(match[1]) > 12 >= int(match[3])), None)
    month_first = next((match[0] for match in found if int(match[3]) > 12 >= int(match[1])), None)
    if day_first and month_first:
        raise OpinexError(f"The column {column!r} has both {day_first} and {month_first}. Write its dates one way.")
    # Nobody puts the month first between full stops.
    if day_first or (not month_first and all(match[2] == "." for match in found)):
        return "dmy"
    if month_first:
        return "mdy"
    raise OpinexError(
        f"In the column {column!r}, {found[0][0]} could have the day or the month first. Add `date_order='dmy'` or mdy."
    )


def _date(cell: str, *, day_first: bool) -> date | None:
    if number := re.fullmatch(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?", cell):
        whole = int(number[1])
        if len(number[1]) == 5:
            return _SPREADSHEET_EPOCH + timedelta(days=whole)
        return datetime.fromtimestamp(whole / 1000 if len(number[1]) > 10 else whole, UTC).date()
    if short := _MONTH_AND_YEAR.fullmatch(cell):
        cell = f"{short[1]} 20{short[2]}" if "-" in cell or "'" in cell else cell
    if len(cell) > _MAX_DATE_CHARACTERS:
        return None
    day_first = day_first and bool(_YEAR_LAST.search(cell))
    try:
        # A cell that leaves the year or the month to the default is no date.
        with warnings.catch_warnings(action="ignore"):
            one, other = (
                parser.parse(cell, default=default, dayfirst=day_first, fuzzy=True, ignoretz=True)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 1))
            )
    except (ValueError, OverflowError):
        return None
    return one.date() if one == other else None


def read_rating(cell: str) -> float | None:
    """The first number, as in "4,5" and "4 out of 5", or a count of stars."""
    if number := re.search(r"(?:^-)?\d{1,6}(?:[.,]\d{1,20})?", cell):
        return float(number[0].replace(",", "."))
    return float(sum(map(cell.count, "★⭐*"))) or None
