"""Puts an example's labels into its windows."""

from dataclasses import replace
from typing import Any

from opinex.schemes.base import Scheme
from opinex.text.windows import Window, windows_of, with_gold
from opinex.types import Example, Triplet


def windows_with_gold(
    example: Example, scheme: Scheme[Any], *, soft_labels: bool = False
) -> tuple[list[Window], list[Triplet]]:
    """An example's windows, and its distinct triplets that the scheme can learn from none of them."""
    by_certain = {replace(triplet, confidence=1.0): triplet for triplet in example.triplets}
    triplets = list(by_certain.values() if soft_labels else by_certain)
    windows = [with_gold(window, triplets) for window in windows_of(example, scheme.tokenizer)]
    learnable = [(window, set(scheme.learnable(window))) for window in windows if window.gold]
    return windows, [
        triplet
        for triplet in triplets
        if not any(known.intersection(with_gold(window, [triplet]).gold) for window, known in learnable)
    ]
