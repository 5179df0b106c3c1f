"""Finds the columns with a review's date and its rating, by their names and their first cells."""

import re
from collections.abc import Mapping, Sequence

from opinex.report.dates import read_dates
from opinex.report.ratings import read_rating

Sample = Mapping[str, Sequence[str]]
"""The filled cells of each column, in the first rows."""

# A name with any other word, as in "Developer Reply Date" or "hotel.rating", may be about something else.
_NEUTRAL = set(
    "review reviews feedback comment survey of and the properties attributes fields node label value".split()
)
_DATE_NEUTRAL = _NEUTRAL | set("dates on utc gmt iso unix last first local".split())
_DATE = set("date datetime timestamp time at datum fecha data horodateur zeitstempel".split())
_WRITTEN = set(
    "created create creation published publish publication posted post submit submitted submission recorded "
    "reviewed written received".split()
)
_SURVEYED = set("start started end completion completed".split())
_UPDATED = set("update updated modified edited".split())
_RATING_NEUTRAL = _NEUTRAL | set("overall five published im customer reviewer given".split())
_RATING = set("rating ratings star stars bewertung sterne étoiles estrellas".split())
_SCORE = set("score overall nps csat".split())
_VERDICT = ({"voted", "up"}, {"recommended"}, {"recommendation"})
_ASKS_FOR_RATING = set("rate satisfied satisfaction recommend".split())
_TOP_SCORE = 10


def date_columns(sample: Sample) -> tuple[str | None, list[str]]:
    """The column to use unasked, and those that hold dates of some kind."""
    words = {name: _words(name) for name in sample}
    known = _DATE | _WRITTEN | _SURVEYED | _UPDATED
    # A bare number is a date only under a name that says so.
    dated = [
        name
        for name, cells in sample.items()
        if (words[name] & known or not any(re.fullmatch(r"[\d.,]{1,7}|\d+", cell) for cell in cells))
        and _mostly_dates(cells)
    ]
    plain = [name for name in sample if words[name] - _NEUTRAL == {"date"}]
    named = [name for name in dated if words[name] & known and words[name] <= known | _DATE_NEUTRAL]
    named.sort(key=lambda name: (bool(words[name] & _UPDATED), bool(words[name] & _SURVEYED), name not in plain))
    return next(iter(named + plain), None), dated


def rating_columns(sample: Sample) -> tuple[str | None, list[str]]:
    """The column to use unasked, and those that hold ratings of some kind."""
    words = {name: _words(name) for name in sample}
    hinted = [name for name in sample if words[name] & (_RATING | _SCORE | _ASKS_FOR_RATING) or words[name] in _VERDICT]
    values = {name: [each for each in map(read_rating, sample[name]) if each is not None] for name in hinted}
    rated = [name for name in hinted if 2 * len(values[name]) > len(sample[name])]
    plain = [name for name in hinted if words[name] & _RATING and words[name] <= _RATING | _SCORE | _RATING_NEUTRAL]
    # A score may as well count votes, or be a probability.
    on_a_scale = [name for name in rated if min(values[name]) >= 0 and 1 < max(values[name]) <= _TOP_SCORE]
    questions = [name for name in on_a_scale if "rate" in words[name] and words[name] & {"you", "please", "how"}]
    likely = [
        *(name for name in plain if values[name]),
        *(name for name in on_a_scale if words[name] <= _SCORE | _RATING_NEUTRAL),
        *(name for name in rated if words[name] in _VERDICT),
        *(questions if len(questions) == 1 else ()),
        *plain,
    ]
    return next(iter(likely), None), rated


def _words(name: str) -> set[str]:
    """ "createTime", "create_time" and "create.time" all give create and time."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _mostly_dates(cells: Sequence[str]) -> bool:
    either_way = read_dates(cells, "", "dmy") | read_dates(cells, "", "mdy")
    return 2 * sum(cell in either_way for cell in cells) > len(cells)
