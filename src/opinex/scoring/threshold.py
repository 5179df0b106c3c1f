"""Chooses the confidence below which triplets are dropped."""

from collections.abc import Iterable, Sequence

from opinex.scoring.counts import Counts
from opinex.scoring.scorer import triplet_counts
from opinex.types import Example, Triplet

# Coarse, so that a small dev set is not fitted; nearest to one half first, which wins a tie.
_CANDIDATES = sorted((step / 20 for step in range(1, 20)), key=lambda cut: abs(cut - 0.5))


def confident(triplets: Iterable[Triplet], threshold: float) -> list[Triplet]:
    return [triplet for triplet in triplets if triplet.confidence >= threshold]


def f1_at(threshold: float, examples: Sequence[Example], predictions: Iterable[Sequence[Triplet]]) -> float:
    texts = zip(examples, predictions, strict=True)
    return sum((triplet_counts(example.triplets, confident(found, threshold)) for example, found in texts), Counts()).f1


def best_threshold(examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]]) -> tuple[float, float]:
    """The threshold with the best triplet F1, and that F1."""
    trials = ((threshold, f1_at(threshold, examples, predictions)) for threshold in _CANDIDATES)
    return max(trials, key=lambda trial: trial[1])
