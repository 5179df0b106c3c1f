"""Praise and complaints over time."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import accumulate
from typing import Any

from opinex.report.tallies import TopicTally

# From fine to coarse: the unit's length in days, and the first day of the period that holds a day.
_UNITS: dict[str, tuple[int, Callable[[date], date]]] = {
    "day": (1, lambda day: day),
    "week": (7, lambda day: day - timedelta(days=day.weekday())),
    "month": (30, lambda day: day.replace(day=1)),
    "quarter": (91, lambda day: day.replace(month=day.month - (day.month - 1) % 3, day=1)),
    "year": (365, lambda day: day.replace(month=1, day=1)),
}
_MAX_PERIODS = 26
# Several topics are tested at once, so a change must pass the 1 % level.
_Z_CHANGE = 2.58
_MIN_COMPLAINTS = 10
_DIRECTIONS = {"worse": "rising", "better": "falling", "unclear": "steady"}


def trends(days: Counter[date], topics: Sequence[tuple[str, TopicTally]], finest: str) -> dict[str, Any]:
    """`finest` is the period that the dates themselves name."""
    # A stray date must not decide the unit.
    span = (_quantile(days, 0.99) - _quantile(days, 0.01)).days
    shortest = max(span / _MAX_PERIODS, _UNITS[finest][0])
    unit = next((name for name, (length, _) in _UNITS.items() if length >= shortest), "year")
    period_of = _UNITS[unit][1]
    reviews: Counter[date] = Counter()
    for day, count in days.items():
        reviews[period_of(day)] += count
    periods, middle = sorted(reviews), _middle(days)

    def series(name: str, tally: TopicTally) -> dict[str, Any]:
        counts = {sentiment: dict.fromkeys(periods, 0) for sentiment in ("positive", "negative")}
        for day, stances in tally.by_day.items():
            counts["positive"][period_of(day)] += stances.positive
            counts["negative"][period_of(day)] += stances.negative
        listed = {sentiment: list(each.values()) for sentiment, each in counts.items()}
        return {"name": name, **listed, **_change(days, tally, middle)}

    return {
        "unit": unit,
        "dated_reviews": days.total(),
        "middle": middle.isoformat(),
        "periods": [{"start": period.isoformat(), "reviews": reviews[period]} for period in periods],
        "topics": [series(*topic) for topic in topics],
    }


def complaint_trends(days: Counter[date], topics: Sequence[tuple[str, TopicTally]]) -> dict[str, dict[str, Any]]:
    """For each topic with enough dated complaints to be tested."""
    middle = _middle(days)
    since = min((day for day in days if day > middle), default=None)
    return {
        name: {
            "direction": _DIRECTIONS[change["change"]],
            "earlier": change["complaints_before"],
            "later": change["complaints_after"],
            "since": since.isoformat(),
        }
        for name, tally in topics
        if since and sum(stances.negative for stances in tally.by_day.values()) >= _MIN_COMPLAINTS
        for change in [_change(days, tally, middle)]
    }


def _middle(days: Counter[date]) -> date:
    """The last day of the earlier half. Where the last date holds most reviews, it is the later half by itself."""
    return min(_quantile(days, 0.5), sorted(days)[-2:][0])


def _quantile(days: Counter[date], share: float) -> date:
    ordered = sorted(days)
    reached = zip(ordered, accumulate(days[day] for day in ordered), strict=True)
    needed = share * days.total()
    return next(day for day, count in reached if count >= needed)


def _change(days: Counter[date], tally: TopicTally, middle: date) -> dict[str, Any]:
    """The share of reviews that complain up to the middle date and after it, and a z-test between the two."""
    earlier = sum(count for day, count in days.items() if day <= middle)
    later = days.total() - earlier
    before = sum(stances.negative for day, stances in tally.by_day.items() if day <= middle)
    after = sum(stances.negative for day, stances in tally.by_day.items() if day > middle)
    if not later:
        return {"complaints_before": before / earlier, "complaints_after": None, "change": "unclear"}
    pooled, rise = (before + after) / (earlier + later), after / later - before / earlier
    error = math.sqrt(pooled * (1 - pooled) * (1 / earlier + 1 / later))
    clear = before + after >= _MIN_COMPLAINTS and abs(rise) > _Z_CHANGE * error
    change = ("worse" if rise > 0 else "better") if clear else "unclear"
    return {"complaints_before": before / earlier, "complaints_after": after / later, "change": change}
