"""Turns a network's confidence into the share of such triplets that are right (Platt 1999)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from opinex.scoring.scorer import loosely_equal, triplet_counts
from opinex.types import Example, Triplet

Calibration = tuple[float, float]
"""The slope and the offset of a line from the network's log-odds to the true ones."""

# Confidences have four decimals.
_EDGE = 5e-5
_NO_CHANGE = np.array([1.0, 0.0])
# The order of triplets must not turn round, whatever a small dev set says.
_LEAST_SLOPE = 0.1


def calibrated(triplets: list[Triplet], calibration: Calibration | None) -> list[Triplet]:
    if not calibration:
        return triplets
    return [replace(triplet, confidence=reported(calibration, triplet.confidence)) for triplet in triplets]


def reported(calibration: Calibration | None, confidence: float) -> float:
    """A network's confidence as a result gives it."""
    return round(on_scale(confidence, calibration), 4)


def on_scale(confidence: float, calibration: Calibration | None) -> float:
    if not calibration:
        return confidence
    slope, offset = calibration
    return _share(slope * _log_odds(confidence) + offset)


def outcomes(
    examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]], *, loosely: bool = False
) -> Iterator[tuple[float, bool]]:
    """Each predicted triplet's confidence, and whether it is exactly right or, `loosely`, overlaps one of its kind."""
    for example, found in zip(examples, predictions, strict=True):
        for triplet in found:
            if loosely:
                right = any(gold.kind == triplet.kind and loosely_equal(gold, triplet) for gold in example.triplets)
            else:
                right = triplet_counts(example.triplets, [triplet]).f1 > 0
            yield triplet.confidence, right


def fit_calibration(cases: Iterable[tuple[float, bool]]) -> Calibration:
    """A logistic regression. A slight pull towards no change keeps it finite where every triplet is right."""
    from scipy.optimize import minimize

    rows = [(_log_odds(confidence), 1 if right else -1) for confidence, right in cases]
    log_odds, signs = np.array(rows).reshape(-1, 2).T

    def loss(line: NDArray[np.float64]) -> float:
        return float(
            np.logaddexp(0, -signs * (line[0] * log_odds + line[1])).sum() + np.square(line - _NO_CHANGE).sum()
        )

    slope, offset = minimize(loss, _NO_CHANGE, bounds=[(_LEAST_SLOPE, None), (None, None)]).x.round(4).tolist()
    return slope, offset


def _log_odds(confidence: float) -> float:
    return math.log((confidence + _EDGE) / (1 - confidence + _EDGE))


def _share(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
