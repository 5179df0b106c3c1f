"""Labelled examples to windows with gold, and those to an epoch's batches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from opinex.schemes.base import Item, Scheme
from opinex.schemes.gold import windows_with_gold
from opinex.scoring.scorer import distinct
from opinex.text.windows import Window
from opinex.training.settings import TrainerSettings
from opinex.types import Example


class TrainingWindows(NamedTuple):
    windows: list[Window]
    gold: int
    unlearnable: int


def training_windows(examples: Sequence[Example], scheme: Scheme[Any], *, soft_labels: bool = False) -> TrainingWindows:
    prepared = [windows_with_gold(example, scheme, soft_labels=soft_labels) for example in examples]
    return TrainingWindows(
        [window for windows, _ in prepared for window in windows],
        sum(len(distinct(example.triplets)) for example in examples),
        sum(len(unlearnable) for _, unlearnable in prepared),
    )


def epoch_batches(
    windows: Sequence[Window], scheme: Scheme[Any], settings: TrainerSettings, epoch: int
) -> list[list[Item]]:
    """Decided by the seed and the epoch alone, so that a resumed run meets the same batches."""
    random = np.random.default_rng([settings.seed, epoch])
    in_order = [item for window in windows for item in scheme.items(window, random)]
    items = [in_order[index] for index in random.permutation(len(in_order))]
    size = settings.batch_size
    if settings.group_by_length:
        # Sorting the whole epoch would give the same batches every time.
        pool = size * settings.batches_sorted_together
        for start in range(0, len(items), pool):
            items[start : start + pool] = sorted(items[start : start + pool], key=lambda item: item.window.piece_count)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    return [batches[index] for index in random.permutation(len(batches))]
