"""Chooses the confidence below which triplets are dropped."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from opinex.scoring.counts import Counts
from opinex.scoring.scorer import triplet_counts
from opinex.types import Example, Triplet

# Coarse, so that a small dev set is not fitted.
_CANDIDATES = [step / 20 for step in range(1, 20)]


def confident(triplets: Iterable[Triplet], threshold: float) -> list[Triplet]:
    return [triplet for triplet in triplets if triplet.confidence >= threshold]


def f1_at(threshold: float, examples: Sequence[Example], predictions: Iterable[Sequence[Triplet]]) -> float:
    texts = zip(examples, predictions, strict=True)
    return sum((triplet_counts(example.triplets, confident(found, threshold)) for example, found in texts), Counts()).f1


def best_threshold(
    examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]], smoothing: int = 0
) -> tuple[float, float]:
    """The threshold with the best triplet F1, and its F1. Of equals, the one nearest to one half wins.

    With `smoothing`, each is judged together with that many neighbours on either side, so a lone peak counts less.
    """
    curve = [f1_at(threshold, examples, predictions) for threshold in _CANDIDATES]
    best = max(range(len(curve)), key=lambda at: (_smoothed(curve, at, smoothing), -abs(_CANDIDATES[at] - 0.5)))
    return _CANDIDATES[best], curve[best]


def _smoothed(curve: Sequence[float], at: int, neighbours: int) -> float:
    weights = [max(0, neighbours + 1 - abs(place - at)) for place in range(len(curve))]
    # Rounded, so that a flat stretch stays a tie.
    return round(fmean(curve, weights), 9)
