"""COM-MRC's context augmentation: which aspects each training context masks."""

from collections.abc import Sequence
from itertools import compress, product

import numpy as np

from opinex.types import WordRange

Masked = frozenset[WordRange]


def exponential(aspects: Sequence[WordRange], cap: int, random: np.random.Generator) -> list[Masked]:
    """All 2^t subsets, or `cap` of them with the plain and the fully masked sentence among them."""
    if 2 ** len(aspects) <= cap:
        return [Masked(compress(aspects, bits)) for bits in product((0, 1), repeat=len(aspects))]
    chosen = dict.fromkeys([Masked(), Masked(aspects)])
    while len(chosen) < cap:
        # Uniform subsets would hardly ever make a late aspect the first visible one.
        target = int(random.integers(len(aspects)))
        later = compress(aspects[target + 1 :], random.integers(2, size=len(aspects)))
        chosen[Masked([*aspects[:target], *later])] = None
    return list(chosen)


def linear(aspects: Sequence[WordRange]) -> list[Masked]:
    """The 2t contexts that inference meets."""
    rounds = [Masked(aspects[:found]) for found in range(len(aspects) + 1)]
    return list(dict.fromkeys([*rounds, *(Masked(aspects) - {aspect} for aspect in aspects)]))
