"""The rating points that each complaint costs, with the other complaints held fixed."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from opinex.report.tallies import Ratings

_MIN_RATED_REVIEWS, _MIN_ON_EACH_SIDE, _REVIEWS_PER_TOPIC = 30, 5, 10
_MAX_TOPICS = 200
_PATTERNS_AT_ONCE = 2000


class Cost(NamedTuple):
    points: float
    low: float
    high: float


def costs_of(by_complaints: Mapping[tuple[str, ...], Ratings], general: Set[str]) -> dict[str, Cost]:
    """Least squares on which topics a review complains of. A topic that the ratings cannot speak for is missing.

    "Never again" is the verdict itself, and would take the blame from its causes, so `general` topics are no terms.
    """
    patterns = sorted(by_complaints)
    sums = np.array([(each.count, each.total, each.squares) for each in map(by_complaints.__getitem__, patterns)])
    rated = int(sums[:, 0].sum()) if patterns else 0
    if rated < _MIN_RATED_REVIEWS or np.isclose(sums[:, 2].sum(), sums[:, 1].sum() ** 2 / rated, rtol=1e-9):
        return {}
    complaints: Counter[str] = Counter()
    for pattern in patterns:
        complaints.update({topic: by_complaints[pattern].count for topic in pattern if topic not in general})
    smaller_side = {topic: min(count, rated - count) for topic, count in complaints.most_common()}
    topics = [topic for topic, count in smaller_side.items() if count >= _MIN_ON_EACH_SIDE]
    topics = topics[: min(_MAX_TOPICS, rated // _REVIEWS_PER_TOPIC)]
    # The first term is the constant. The last stands for all rare complaints, which are held fixed too.
    term_of = {topic: term for term, topic in enumerate(topics, 1)}
    terms = [[0, *{term_of.get(each, len(topics) + 1) for each in own if each not in general}] for own in patterns]
    slopes, errors = _fit(terms, sums, len(topics) + 2)

    from scipy.special import stdtrit

    costs = {}
    for topic, term in term_of.items():
        if not np.isnan(errors[term]):
            # A few reviews tell little of their own spread, however many the others are.
            points, margin = -float(slopes[term]), float(stdtrit(smaller_side[topic] - 1, 0.975) * errors[term])
            costs[topic] = Cost(*(round(each, 6) + 0.0 for each in (points, points - margin, points + margin)))
    return costs


def _fit(terms: Sequence[list[int]], sums: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and their standard errors, which are NaN for terms that cannot be told apart."""
    from scipy.sparse import csr_array

    counts, totals, squares = sums.T
    columns = [term for own in terms for term in own]
    design = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, terms)])), shape=(len(terms), width))
    products = (design.T @ design.multiply(counts[:, None])).toarray()
    inverse = np.linalg.pinv(products, 1e-12, hermitian=True)
    slopes = inverse @ (design.T @ totals)
    fitted = design @ slopes
    residual_squares = np.maximum(squares - 2 * fitted * totals + counts * fitted**2, 0)
    robust = np.zeros(width)
    for start in range(0, len(terms), _PATTERNS_AT_ONCE):
        part = slice(start, start + _PATTERNS_AT_ONCE)
        rows = design[part].toarray()
        influence = rows @ inverse
        leverage = (influence * rows).sum(axis=1)
        robust += (residual_squares[part] / np.maximum(1 - leverage, 1e-3) ** 2) @ influence**2
    # HC3 alone would be sure of a cost where a few reviews happen to give the same stars.
    determined = np.diag(inverse @ products)
    classical = np.diag(inverse) * residual_squares.sum() / (counts.sum() - determined.sum())
    return slopes, np.where(np.isclose(determined, 1), np.sqrt(np.maximum(robust, classical)), np.nan)
