"""What every architecture's numpy half provides, and the array helpers they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from opinex.text.pieces import PieceTokenizer
from opinex.text.windows import Window
from opinex.types import SENTIMENTS, Sentiment, WordRange, WordTriplet

Array = NDArray[Any]
Arrays = dict[str, Array]
Run = Callable[[str, Arrays], Sequence[Array]]
"""Runs one named stage of a network, on torch or on ONNX Runtime."""
RunEach = Callable[[str, Sequence[Arrays]], Sequence[Sequence[Array]]]
"""Runs one named stage on several batches, each on its own."""

ASPECT, OPINION = 0, 1
# Decoders report nothing below this; the model's own threshold is applied afterwards.
CONFIDENCE_FLOOR = 0.05


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of one architecture. They are stored in the model folder."""


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True, slots=True)
class Item:
    """One unit of a training batch. A scheme that needs more than the window has a subclass."""

    window: Window


class Scheme(ABC, Generic[OptionsT]):
    """Turns windows into a network's inputs and gold, and its outputs into triplets."""

    options_type: ClassVar[type[Options]]
    network: ClassVar[str]
    """The torch half, as `module:Class`. It is only named, since the base install has no torch."""
    trainer_defaults: ClassVar[Mapping[str, Any]] = {}
    """The trainer's settings that this architecture wants different from the usual ones."""

    def __init__(self, options: OptionsT, tokenizer: PieceTokenizer) -> None:
        self.options = options
        self.tokenizer = tokenizer

    @property
    @abstractmethod
    def stages(self) -> tuple[str, ...]:
        """The names that `predict` hands to `run`; each is a method of the network and an ONNX graph."""

    @property
    def styles(self) -> tuple[str, ...]:
        """The labelling styles that the model can be asked for; the first is its default."""
        return ()

    def pools(self, style: str | None) -> bool:
        """Whether confidence in this style is that of the finding, and not that of its exact spans."""
        return False

    def style_for(self, asked: str | None) -> str | None:
        return asked if asked in self.styles else next(iter(self.styles), None)

    def varied(self, **changes: Any) -> "Scheme[OptionsT]":
        return type(self)(msgspec.structs.replace(self.options, **changes), self.tokenizer)

    def threshold_grid(self) -> list[dict[str, Any]]:
        """Decoding settings to choose among on dev, beside the confidence threshold."""
        return [{}]

    def items(self, window: Window, random: np.random.Generator) -> list[Item]:
        """What a window adds to an epoch: as many items, of the same length, in every epoch."""
        return [Item(window)]

    @abstractmethod
    def learnable(self, window: Window) -> list[WordTriplet]:
        """The gold triplets that these settings can represent."""

    @abstractmethod
    def batch(self, items: Sequence[Item], random: np.random.Generator) -> Arrays:
        """The inputs and gold of one training step."""

    @abstractmethod
    def predict(self, windows: Sequence[Window], run: Run) -> list[list[WordTriplet]]:
        """Each window's triplets."""

    def predict_batches(self, batches: Sequence[Sequence[Window]], run: RunEach) -> list[list[list[WordTriplet]]]:
        """`predict` for each batch. A scheme gains speed by taking them all through one stage before the next."""
        return [self.predict(windows, lambda stage, arrays: run(stage, [arrays])[0]) for windows in batches]


def padded(rows: Sequence[Sequence[int]], fill: int = 0) -> Array:
    longest = max(map(len, rows))
    return np.array([[*row, *[fill] * (longest - len(row))] for row in rows], dtype=np.int64)


def piece_inputs(rows: Sequence[Sequence[int]]) -> Arrays:
    return {"input_ids": padded(rows), "attention_mask": padded([[1] * len(row) for row in rows])}


def lay_out(before: Sequence[int], window: Window, after: Sequence[int]) -> tuple[list[int], list[int]]:
    """A window's piece ids between special pieces, and where each word starts (and the last one stops)."""
    ids = [*before, *chain.from_iterable(window.pieces), *after]
    return ids, list(accumulate(map(len, window.pieces), initial=len(before)))


def width(words: WordRange) -> int:
    return words[1] - words[0] + 1


def sentiment_class(sentiment: Sentiment) -> int:
    """A pair's class: 0 is "no triplet", and the sentiments follow."""
    return SENTIMENTS.index(sentiment) + 1


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def ranges_overlap(one: WordRange | None, other: WordRange | None) -> bool:
    """An implicit aspect overlaps every aspect."""
    return one is None or other is None or (one[0] <= other[1] and other[0] <= one[1])


def without_conflicts(triplets: Iterable[WordTriplet]) -> list[WordTriplet]:
    """Keeps triplets greedily by confidence; one goes when both its spans overlap a kept one's."""
    kept: list[WordTriplet] = []
    for new in sorted(triplets, key=lambda triplet: -triplet.confidence):
        if not any(_conflict(new, old) for old in kept):
            kept.append(new)
    return kept


def pooled(triplets: Iterable[WordTriplet]) -> list[WordTriplet]:
    """Overlapping triplets of one kind are readings of one finding. The likeliest gets the confidence of them all."""
    kept: list[WordTriplet] = []
    for new in sorted(triplets, key=lambda triplet: -triplet.confidence):
        for index, old in enumerate(kept):
            if _same_kind(new, old) and _conflict(new, old):
                kept[index] = old._replace(confidence=min(1.0, old.confidence + new.confidence))
                break
        else:
            kept.append(new)
    return kept


def _conflict(one: WordTriplet, other: WordTriplet) -> bool:
    return ranges_overlap(one.aspect, other.aspect) and ranges_overlap(one.opinion, other.opinion)


def _same_kind(one: WordTriplet, other: WordTriplet) -> bool:
    return (one.sentiment, one.request) == (other.sentiment, other.request)
