"""Two periods or two groups side by side, by the share of their reviews that complain about each topic."""

import calendar
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from opinex.errors import OpinexError
from opinex.files.tables.names import comparable, listed
from opinex.report.dates import DateOrder, period_of, read_dates
from opinex.report.facets import Facets
from opinex.report.tallies import Z_95, Tallies
from opinex.results.records import Record

_LEVEL = 0.05
_MONTHS_IN = {"month": 1, "quarter": 3}
_PERIODS = "a period such as 2026, 2026-01, 2026-Q1 or 2026-01-01..2026-02-15"


class _Period(NamedTuple):
    first: date
    last: date

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last


class _Side(NamedTuple):
    name: str
    reviews: int
    complaints: dict[str, int]


def check_comparison(names: Sequence[str], facets: Facets) -> None:
    """Refuses what can be seen to be wrong before any review is read."""
    if len(names) != 2 or comparable(names[0]) == comparable(names[1]):
        raise OpinexError("`compare=` takes two different periods, or two different groups of `by=`.")
    if "by" not in facets.columns:
        _periods(names, facets, ())


def check_sides(names: Sequence[str], facets: Facets, rows: Iterable[Record]) -> None:
    """Refuses a group or a period that no row is in. The rows need no triplets, so no model has to run first."""
    trial = facets.tried_on(row for row in rows if row.text.strip() and not row.error)
    groups, days = trial.groups_and_days()
    comparison(names, trial, Tallies(groups=groups, days=days))


def comparison(names: Sequence[str], facets: Facets, tallies: Tallies) -> dict[str, Any]:
    groups = {comparable(group): group for group, _ in tallies.groups.most_common()}
    if all(comparable(name) in groups for name in names):
        a, b = (_group_side(groups[comparable(name)], tallies) for name in names)
    else:
        periods = _periods(names, facets, list(groups.values()))
        a, b = (_period_side(name, period, tallies) for name, period in zip(names, periods, strict=True))
    topics = [_difference(name, a, b) for name in tallies.topics if a.complaints[name] or b.complaints[name]]
    # Holm's method: the smallest p must pass the strictest level, and the first failure ends it.
    clear = True
    for tested, topic in enumerate(sorted(topics, key=lambda each: each["p"])):
        topic["clear"] = clear = clear and topic["p"] <= _LEVEL / (len(topics) - tested)
    return {
        **{key: {"name": side.name, "reviews": side.reviews} for key, side in (("a", a), ("b", b))},
        "topics": sorted(topics, key=lambda each: (-abs(each["difference"]), each["name"])),
    }


def _group_side(group: str, tallies: Tallies) -> _Side:
    complaints = {
        name: tally.by_group[group].negative if group in tally.by_group else 0 for name, tally in tallies.topics.items()
    }
    return _Side(group, tallies.groups[group], complaints)


def _period_side(name: str, period: _Period, tallies: Tallies) -> _Side:
    reviews = sum(count for day, count in tallies.days.items() if period.holds(day))
    if not reviews:
        dates = f"{min(tallies.days)} to {max(tallies.days)}"
        raise OpinexError(f"No review is dated {name}. Give `compare=` periods within {dates}.")
    complaints = {
        topic: sum(stances.negative for day, stances in tally.by_day.items() if period.holds(day))
        for topic, tally in tallies.topics.items()
    }
    return _Side(name, reviews, complaints)


def _periods(names: Sequence[str], facets: Facets, groups: Sequence[str]) -> list[_Period]:
    periods = [period for name in names if (period := period_named(name, facets.date_order))]
    if groups and (len(periods) < 2 or "date" not in facets.columns):
        unknown = next(name for name in names if comparable(name) not in map(comparable, groups))
        raise OpinexError(
            f"The column {facets.columns['by']!r} has no group {unknown!r}. "
            f"Give `compare=` two periods, or two of: {listed(groups)}."
        )
    if len(periods) < 2:
        unknown = next(name for name in names if not period_named(name, facets.date_order))
        raise OpinexError(f"{unknown!r} is not {_PERIODS}. To compare groups, name their column with `by=`.")
    if "date" not in facets.columns:
        raise OpinexError("Periods are compared by the reviews' dates. Name their column with `date=`.")
    for name, (first, last) in zip(names, periods, strict=True):
        if first > last:
            raise OpinexError(f"The period {name} ends before it begins. Put the earlier date first.")
        if (months := _MONTHS_IN.get(facets.date_period)) and (
            first.day > 1 or (first.month - 1) % months or last.month % months or last != _end_of(last, 1)
        ):
            unit = facets.date_period
            raise OpinexError(f"The reviews are dated only by {unit}, so give `compare=` whole {unit}s, not {name}.")
    if max(each.first for each in periods) <= min(each.last for each in periods):
        raise OpinexError(f"The periods {names[0]} and {names[1]} overlap. Give `compare=` two that do not.")
    return periods


def period_named(name: str, order: DateOrder | None) -> _Period | None:
    start, is_range, end = map(str.strip, name.partition(".."))
    if is_range:
        unbounded = _Period(date.min, date.max)
        first, last = (period_named(each, order) if each else unbounded for each in (start, end))
        return _Period(first.first, last.last) if first and last else None
    if re.fullmatch(r"[12]\d{3}", start):
        return _Period(date(int(start), 1, 1), date(int(start), 12, 31))
    days = {read_dates([start], "", each).get(start) for each in ([order] if order else ("dmy", "mdy"))} - {None}
    if len(days) != 1 or not (day := days.pop()):
        return None
    months = _MONTHS_IN.get(period_of(start))
    return _Period(day, _end_of(day, months) if months else day)


def _end_of(start: date, months: int) -> date:
    month = start.month + months - 1
    return date(start.year, month, calendar.monthrange(start.year, month)[1])


def _difference(topic: str, a: _Side, b: _Side) -> dict[str, Any]:
    """B's share minus A's, with Newcombe's interval and Fisher's exact test, which both hold for small counts."""
    from scipy.stats import fisher_exact

    in_a, in_b = a.complaints[topic], b.complaints[topic]
    share_a, share_b = in_a / a.reviews, in_b / b.reviews
    (low_a, high_a), (low_b, high_b) = _wilson(share_a, a.reviews), _wilson(share_b, b.reviews)
    difference = share_b - share_a
    return {
        "name": topic,
        "a": in_a,
        "b": in_b,
        "share_a": share_a,
        "share_b": share_b,
        "difference": difference,
        "low": difference - math.hypot(share_b - low_b, high_a - share_a),
        "high": difference + math.hypot(high_b - share_b, share_a - low_a),
        "p": float(fisher_exact([[in_a, a.reviews - in_a], [in_b, b.reviews - in_b]]).pvalue),
    }


def _wilson(share: float, size: int) -> tuple[float, float]:
    added = Z_95**2 / size
    margin = math.sqrt(added * share * (1 - share) + added**2 / 4)
    return (share + added / 2 - margin) / (1 + added), (share + added / 2 + margin) / (1 + added)
