"""Dates as exports spell them. Nothing is guessed: a cell must name its year and its month or quarter."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from opinex.errors import OpinexError
from opinex.report.month_names import months_named

DateOrder = Literal["dmy", "mdy"]
_Parts = dict[str, str]

_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1971, 2100)
_MAX_DATE_CHARACTERS = 100
_SERIAL = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:[t ]?\d{4}(?:\d\d)?(?:z|[+-]\d{4})?)?")
_TIME = re.compile(
    r"(?:(?<!\d)\d\d?(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|(?= ?[ap]m\b))|(?<=[\d,o] )\d\d?\.\d\d(?:\.\d\d)?$)"
    r"(?: ?[ap]\.? ?m\b\.?)?(?: ?(?:gmt|utc)?[+-]\d\d?(?::?\d\d)?)?"
)
_PIECES = {
    "Y": r"(?P<year>\d{4})",
    "y": r"['’]?(?P<year>\d{4}|\d\d)",
    "M": r"(?P<month>\d\d?)",
    "D": r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|o)?",
    "NAME": r"(?<![^\s\d,./'’:(-])(?P<name>[^\s\d,./'’:(@-]{3,})",
    "_": r"[\s,./-]*(?:(?:of|del?) |d['’])?",
    "Q": r"(?<![^\W\d])(?:q|qtr|quarter) ?(?P<quarter>[1-4])",
}
# Words may stand round a date, as in "Reviewed on", but no other number. "@" is where the time of day stood.
_SHAPES = [
    re.compile(r"\D*?" + shape.format_map(_PIECES) + r"\D*")
    for shape in (
        r"{Y} ?[-/.年년 ] ?{M} ?[-/.月월 ] ?{D}",
        r"(?P<first>\d\d?)(?P<separator>[-/. ]) ?(?P<second>\d\d?)(?P=separator) ?{y}",
        r"{Y} ?[-/.年년] ?{M}(?![a-z])",
        r"{M}[-/.]{Y}",
        r"{Q}[\s,/-]*(?:of )?{y}",
        r"{Y}[\s/-]*{Q}",
        r"(?P<quarter>[1-4])(?:q|(?:st|nd|rd|th) quarter)[\s,/-]*(?:of )?{y}",
        r"{D}{_}{NAME}{_}{y}",
        r"{NAME}{_}{D}{_}(?:@ ?(?:[a-z]+ )?)?{y}",
        r"{Y}{_}{NAME}(?:{_}{D})?",
        r"{NAME}{_}{Y}",
        r"{NAME} ?['’-](?P<year>\d\d)",
    )
]
# A fiscal year begins when its owner likes.
_FISCAL = re.compile(r"\b(fy|fiscal)")


def read_dates(cells: Collection[str], column: str, order: DateOrder | None) -> dict[str, date]:
    """The cells that are dates. The whole column decides whether 03/04/2024 is in March or April."""
    parts = {cell: found for cell in cells if (found := _parts(cell))}
    day_first = (order or _order_of(parts.values(), column)) == "dmy"
    months = months_named({each["name"] for each in parts.values() if "name" in each})
    days = ((cell, _date(each, months, day_first=day_first)) for cell, each in parts.items())
    return {cell: day for cell, day in days if day and day.year in _YEARS}


def period_of(cell: str) -> str:
    """What a date names: a day, a month or a quarter. The longer ones are read as their first day."""
    parts = _parts(cell)
    return "quarter" if "quarter" in parts else "month" if parts.keys().isdisjoint(("day", "first")) else "day"


def _parts(cell: str) -> _Parts:
    if len(cell) > _MAX_DATE_CHARACTERS:
        return {}
    cell = unicodedata.normalize("NFKC", cell).casefold()
    if compact := _COMPACT.fullmatch(cell):
        return dict(zip(("year", "month", "day"), compact.groups(), strict=True))
    if number := _SERIAL.fullmatch(cell):
        return _parts_without_time(_day_of_serial(number[1]).isoformat())
    return _parts_without_time(_TIME.sub("@", cell))


# Timestamps all differ, but they fall on few days.
@lru_cache(maxsize=20_000)
def _parts_without_time(cell: str) -> _Parts:
    match = next(filter(None, (shape.fullmatch(cell) for shape in _SHAPES)), None)
    if not match or _FISCAL.search(cell):
        return {}
    return {name: part for name, part in match.groupdict().items() if part}


def _day_of_serial(digits: str) -> date:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if len(digits) == 5:
        return _SPREADSHEET_EPOCH + timedelta(days=int(digits))
    return datetime.fromtimestamp(int(digits) / (1000 if len(digits) > 10 else 1), UTC).date()


def _order_of(dates: Iterable[_Parts], column: str) -> DateOrder:
    found = [each for each in dates if "first" in each and int(each["first"]) != int(each["second"])]
    day_first = next((_shown(each) for each in found if int(each["first"]) > 12 >= int(each["second"])), None)
    month_first = next((_shown(each) for each in found if int(each["second"]) > 12 >= int(each["first"])), None)
    if day_first and month_first:
        raise OpinexError(f"The column {column!r} has both {day_first} and {month_first}. Write its dates one way.")
    # Nobody puts the month first between full stops.
    if day_first or (not month_first and all(each["separator"] == "." for each in found)):
        return "dmy"
    if month_first:
        return "mdy"
    raise OpinexError(
        f"In the column {column!r}, {_shown(found[0])} could have the day or the month first. "
        "Add `date_order='dmy'` or mdy."
    )


def _shown(parts: _Parts) -> str:
    return parts["separator"].join((parts["first"], parts["second"], parts["year"]))


def _date(parts: _Parts, months: Mapping[str, int], *, day_first: bool) -> date | None:
    year, day = int(parts["year"]), int(parts.get("day", 1))
    if len(parts["year"]) == 2:
        year += 2000 if year < 70 else 1900
    if "first" in parts:
        day, month = int(parts["first" if day_first else "second"]), int(parts["second" if day_first else "first"])
    elif "quarter" in parts:
        month = 3 * int(parts["quarter"]) - 2
    else:
        month = months.get(parts["name"], 0) if "name" in parts else int(parts["month"])
    try:
        return date(year, month, day)
    except ValueError:
        return None
