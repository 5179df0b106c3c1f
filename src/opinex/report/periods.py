"""The periods of the page's charts and of its filter."""

from datetime import date, timedelta
from typing import Any

from opinex.report.links import period_key

_MIN_PERIOD_REVIEWS = 10
_FORMATS = {"day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y", "quarter": "Q{quarter} %Y", "year": "%Y"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def named_periods(trends: dict[str, Any]) -> list[dict[str, Any]]:
    unit, periods = trends["unit"], []
    for index, period in enumerate(trends["periods"]):
        day = date.fromisoformat(period["start"])
        label = day.strftime(_FORMATS[unit].format(quarter=(day.month + 2) // 3))
        periods.append({**period, "index": index, "day": day, "label": label, "key": period_key(day, _end(day, unit))})
    return periods


def _end(start: date, unit: str) -> date:
    if unit not in _MONTHS_IN:
        return start + timedelta(days=6 if unit == "week" else 0)
    years, month = divmod(start.month - 1 + _MONTHS_IN[unit], 12)
    return date(start.year + years, month + 1, 1) - timedelta(days=1)


def drawn_periods(periods: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those with enough reviews for a share to mean something, placed from 0 to 1 in time."""
    well_filled = [period for period in periods if period["reviews"] >= _MIN_PERIOD_REVIEWS]
    drawn = well_filled if len(well_filled) > 1 else periods
    return [
        {**period, "x": (period["day"] - drawn[0]["day"]).days / ((drawn[-1]["day"] - drawn[0]["day"]).days or 1)}
        for period in drawn
    ]


def halves(trends: dict[str, Any]) -> tuple[str, str]:
    """The filters for the earlier and the later reviews, which a trend compares."""
    middle = date.fromisoformat(trends["middle"])
    return period_key(None, middle), period_key(middle + timedelta(days=1), None)
