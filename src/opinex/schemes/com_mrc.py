"""COM-MRC: ask for the first aspect that is not masked, mask it, and ask again.

Positions count the pieces of the sentence, from 0. docs/research/com-mrc.md maps the paper to this file.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, cast

import numpy as np
from msgspec import Meta

from opinex.schemes import com_mrc_contexts as contexts
from opinex.schemes.base import (
    CONFIDENCE_FLOOR,
    Array,
    Arrays,
    Item,
    Options,
    Run,
    Scheme,
    lay_out,
    padded,
    piece_inputs,
    ranges_overlap,
    softmax,
)
from opinex.schemes.com_mrc_contexts import Masked
from opinex.text.windows import Window
from opinex.types import SENTIMENTS, WordRange, WordTriplet

QUERIES = {
    "regular": "Find the first aspect term and corresponding opinion terms in the text",
    "improper": "Find the aspect term and corresponding opinion terms in the text",
    "none": "",
}
_CONTEXTS_PER_RUN = 32
_BEST_BOUNDARIES = 3

_Probability = Annotated[float, Meta(ge=0, le=1)]


class ComMrcOptions(Options, frozen=True):
    query: Literal["regular", "improper", "none"] = "regular"
    augmentation: Literal["exponential", "linear", "none"] = "exponential"
    max_contexts: Annotated[int, Meta(ge=2, le=4096)] = 128
    batch_unit: Literal["contexts", "sentences"] = "contexts"
    loss_weights: Literal["equal", "paper", "released"] = "equal"
    aspect_representation: bool = True
    opinion_representation: bool = True
    existence_concatenation: bool = True
    sentiment_attention: bool = True
    inference: Literal["aai1", "aai2"] = "aai2"
    max_opinions: Annotated[int, Meta(ge=1, le=16)] = 3
    width_penalty: Annotated[float, Meta(ge=0)] = 0.3
    aspect_threshold: _Probability = 0.1
    opinion_threshold: _Probability = 0.2


@dataclass(frozen=True, slots=True)
class MaskedItem(Item):
    """A window with the aspects that are hidden in each of its contexts."""

    masked: tuple[Masked, ...]


class _Reading(NamedTuple):
    """The four modules' answers for one context. Boundaries are probabilities by (start or end, word)."""

    aspect: Array
    opinion: Array
    sentiment: Array
    exists: float


class ComMrc(Scheme[ComMrcOptions]):
    options_type = ComMrcOptions
    network = "opinex.training.networks.com_mrc:ComMrcNetwork"
    trainer_defaults: ClassVar = {"head_rate": 2e-4}

    @property
    def stages(self) -> tuple[str, ...]:
        return ("read",)

    @cached_property
    def prompt(self) -> list[int]:
        """Everything before the sentence."""
        query = [piece for word in QUERIES[self.options.query].split() for piece in self.tokenizer.word(word)]
        return [*self.tokenizer.opening, *query, *self.tokenizer.separator]

    def threshold_grid(self) -> list[dict[str, Any]]:
        # The defaults come first, and so win a tie.
        grid = product((0.1, 0.3, 0.5), (0.2, 0.1, 0.3))
        return [{"aspect_threshold": aspect, "opinion_threshold": opinion} for aspect, opinion in grid]

    def learnable(self, window: Window) -> list[WordTriplet]:
        # Once an aspect is masked, no later one can take any of its words.
        reachable: dict[WordRange, list[WordTriplet]] = {}
        for aspect, triplets in self._by_aspect(window).items():
            if not any(ranges_overlap(aspect, earlier) for earlier in reachable):
                reachable[aspect] = triplets
        return [triplet for triplets in reachable.values() for triplet in triplets]

    def items(self, window: Window, random: np.random.Generator) -> list[Item]:
        aspects = list(self._by_aspect(window))
        if self.options.augmentation == "exponential":
            masks = contexts.exponential(aspects, self.options.max_contexts, random)
        else:
            masks = contexts.linear(aspects) if self.options.augmentation == "linear" else [Masked()]
        if self.options.batch_unit == "sentences":
            return [MaskedItem(window, tuple(masks))]
        return [MaskedItem(window, (masked,)) for masked in masks]

    def batch(self, items: Sequence[Item], random: np.random.Generator) -> Arrays:
        asked = [(item.window, masked) for item in cast(Sequence[MaskedItem], items) for masked in item.masked]
        exists = np.zeros(len(asked), dtype=np.int64)
        aspects, opinions, sentiments = [], [], []
        for row, (window, masked) in enumerate(asked):
            visible = [each for each in self._by_aspect(window).items() if each[0] not in masked]
            if visible:
                aspect, triplets = visible[0]
                starts = _word_starts(window)
                exists[row] = 1
                aspects.append((row, starts[aspect[0]], starts[aspect[1] + 1] - 1))
                opinions += [(row, starts[each.opinion[0]], starts[each.opinion[1] + 1] - 1) for each in triplets]
                sentiments.append(SENTIMENTS.index(triplets[0].sentiment))
        return {
            **self.inputs(asked),
            "exists": exists,
            "aspects": np.array(aspects, dtype=np.int64).reshape(-1, 3),
            "opinions": np.array(opinions, dtype=np.int64).reshape(-1, 3),
            "sentiments": np.array(sentiments, dtype=np.int64),
        }

    def inputs(self, asked: Sequence[tuple[Window, Masked]]) -> Arrays:
        """Masking an aspect only takes its pieces out of the attention mask (eq. 2-3)."""
        laid_out = [lay_out(self.prompt, window, self.tokenizer.closing) for window, _ in asked]
        arrays = piece_inputs([ids for ids, _ in laid_out])
        types = arrays["attention_mask"] * self.tokenizer.second_type
        types[:, : len(self.prompt)] = 0
        for visible, (_, starts), (_, masked) in zip(arrays["attention_mask"], laid_out, asked, strict=True):
            for first, last in masked:
                visible[starts[first] : starts[last + 1]] = 0
        in_sentence = padded([[1] * window.piece_count + [0] * len(self.tokenizer.closing) for window, _ in asked])
        return {**arrays, "token_type_ids": types, "in_sentence": in_sentence}

    def predict(self, windows: Sequence[Window], run: Run) -> list[list[WordTriplet]]:
        """Algorithm 1, with each round batched across the windows."""
        readings: dict[tuple[int, Masked], _Reading] = {}
        aspects = self._infer_aspects(windows, run, readings)
        about = [
            (index, aspect, Masked(other for other in others if other != aspect))
            for index, found in enumerate(aspects)
            for rank, aspect in enumerate(found)
            for others in [list(found)[:rank] if self.options.inference == "aai1" else found]
        ]
        self._read(windows, [(index, masked) for index, _, masked in about], run, readings)
        triplets: list[list[WordTriplet]] = [[] for _ in windows]
        for index, aspect, masked in about:
            reading = readings[index, masked]
            opinions = self._opinions(reading.opinion)
            for opinion, probability in opinions.items():
                # k opinions share one softmax, so each can reach only 1/k.
                opinion_confidence = min(1.0, probability * len(opinions))
                confidence = aspects[index][aspect] * opinion_confidence * float(reading.sentiment.max())
                if confidence >= CONFIDENCE_FLOOR:
                    sentiment = SENTIMENTS[reading.sentiment.argmax()]
                    triplets[index].append(WordTriplet(aspect, opinion, sentiment, confidence))
        return triplets

    def _infer_aspects(
        self, windows: Sequence[Window], run: Run, readings: dict[tuple[int, Masked], _Reading]
    ) -> list[dict[WordRange, float]]:
        """Each window's aspects, in the order found. A round masks a new word or is the last, so this ends."""
        aspects: list[dict[WordRange, float]] = [{} for _ in windows]
        unfinished = [(index, Masked()) for index in range(len(windows))]
        while unfinished:
            self._read(windows, unfinished, run, readings)
            asked, unfinished = unfinished, []
            for index, masked in asked:
                reading = readings[index, masked]
                ranked = self._ranked_spans(reading.aspect, self.options.aspect_threshold, masked)
                if reading.exists >= 0.5 and ranked:
                    aspect, probability = ranked[0]
                    aspects[index][aspect] = probability * reading.exists
                    unfinished.append((index, masked | {aspect}))
        return aspects

    def _read(
        self,
        windows: Sequence[Window],
        asked: Iterable[tuple[int, Masked]],
        run: Run,
        readings: dict[tuple[int, Masked], _Reading],
    ) -> None:
        new = [key for key in asked if key not in readings]
        for start in range(0, len(new), _CONTEXTS_PER_RUN):
            keys = new[start : start + _CONTEXTS_PER_RUN]
            outputs = run("read", self.inputs([(windows[index], masked) for index, masked in keys]))
            for key, aspect, opinion, sentiment, exists in zip(keys, *map(softmax, outputs), strict=True):
                window = windows[key[0]]
                readings[key] = _Reading(
                    _by_word(aspect, window), _by_word(opinion, window), sentiment, float(exists[1])
                )

    def _opinions(self, boundaries: Array) -> dict[WordRange, float]:
        """Multi-span decoding: the best spans that neither overlap nor touch a better one."""
        kept: dict[WordRange, float] = {}
        for (first, last), probability in self._ranked_spans(boundaries, self.options.opinion_threshold, Masked()):
            apart = not any(ranges_overlap((first - 1, last + 1), other) for other in kept)
            if apart and len(kept) < self.options.max_opinions:
                kept[first, last] = probability
        return kept

    def _ranked_spans(self, boundaries: Array, threshold: float, masked: Masked) -> list[tuple[WordRange, float]]:
        """Spans of likely starts and ends, best first, with the geometric mean of the two probabilities."""
        count = max(_BEST_BOUNDARIES, self.options.max_opinions)
        firsts, lasts = np.argsort(-boundaries, kind="stable")[:, :count].tolist()
        spans = [
            ((first, last), probability)
            for first, last in product(firsts, lasts)
            if first <= last
            and (probability := float(np.sqrt(boundaries[0, first] * boundaries[1, last]))) > threshold
            and not any(ranges_overlap((first, last), aspect) for aspect in masked)
        ]
        penalty = self.options.width_penalty
        return sorted(spans, key=lambda span: penalty * (span[0][1] - span[0][0]) - 2 * np.log(span[1]))

    def _by_aspect(self, window: Window) -> dict[WordRange, list[WordTriplet]]:
        """Explicit aspects from left to right, each with one sentiment and its first opinions."""
        groups: dict[WordRange, list[WordTriplet]] = {}
        for triplet in window.gold:
            if triplet.aspect:
                group = groups.setdefault(triplet.aspect, [])
                if len(group) < self.options.max_opinions and all(t.sentiment == triplet.sentiment for t in group):
                    group.append(triplet)
        return dict(sorted(groups.items()))


def _word_starts(window: Window) -> list[int]:
    return list(accumulate(map(len, window.pieces), initial=0))


def _by_word(boundaries: Array, window: Window) -> Array:
    """The probabilities that a span starts, and ends, at each word, from those of the pieces."""
    starts = np.array(_word_starts(window))
    if window.pretokenised:
        return np.stack([boundaries[0, starts[:-1]], boundaries[1, starts[1:] - 1]])
    # A model that learned on "was n't" can put a boundary inside our word "wasn't".
    return np.add.reduceat(boundaries[:, : starts[-1]], starts[:-1], axis=1)
