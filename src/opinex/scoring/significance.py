"""Whether one system's lead over another on the same texts could be luck."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from opinex.scoring.counts import Counts
from opinex.scoring.scorer import triplet_counts
from opinex.types import Example, Triplet

_Predictions = Sequence[Sequence[Triplet]]


class Bootstrap(NamedTuple):
    """The difference in triplet F1, its 95 % interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float
    resamples: int


def paired_bootstrap(
    examples: Sequence[Example], one: _Predictions, other: _Predictions, resamples: int = 10_000
) -> Bootstrap:
    counts = np.array(
        [
            [
                *astuple(triplet_counts(example.triplets, first)),
                *astuple(triplet_counts(example.triplets, second)),
            ]
            for example, first, second in zip(examples, one, other, strict=True)
        ]
    )

    def difference(sample: np.ndarray) -> float:
        totals = sample.sum(axis=0).tolist()
        return Counts(*totals[:3]).f1 - Counts(*totals[3:]).f1

    random = np.random.default_rng(0)
    observed = difference(counts)
    resampled = np.array([difference(counts[random.integers(len(counts), size=len(counts))]) for _ in range(resamples)])
    # Centred on zero, the resampled differences stand for two systems that are equally good.
    as_large = int((np.abs(resampled - observed) >= abs(observed)).sum())
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Bootstrap(observed, low, high, (as_large + 1) / (resamples + 1), resamples)
