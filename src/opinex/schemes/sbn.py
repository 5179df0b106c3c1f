"""SBN: every span may trigger a triplet as its aspect or as its opinion, and then looks for its partners.

Arrays list the spans of all windows in one run. docs/research/sbn.md maps the paper to this file.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from opinex.schemes.base import (
    ASPECT,
    Array,
    Arrays,
    Item,
    Options,
    Run,
    Scheme,
    lay_out,
    piece_inputs,
    sentiment_class,
    softmax,
    width,
    without_conflicts,
)
from opinex.text.windows import Window
from opinex.types import SENTIMENTS, WordTriplet

# A direction's stage, by the role of its triggers.
DIRECTIONS = ("aspect_to_opinion", "opinion_to_aspect")
MAX_DISTANCE = 16
_NEAR_GOLD_WORDS = 2
_PAIRS_PER_RUN = 2048


class SbnOptions(Options, frozen=True):
    max_span_words: Annotated[int, Meta(ge=1, le=32)] = 8
    pooling: Literal["max", "mean", "endpoints"] = "max"
    separation: Literal["kl", "js", "euclidean", "cosine", "none"] = "kl"
    separation_weight: Annotated[float, Meta(ge=0, le=1000)] = 1.0
    separation_anchors: Annotated[int, Meta(ge=1)] = 2
    directions: Literal["both", "aspect_to_opinion", "opinion_to_aspect"] = "both"
    form: Literal["released", "printed"] = "released"
    remove_conflicts: bool = True
    negative_share: Annotated[float, Meta(ge=0, le=1)] = 0.15
    position_features: bool = True
    confidence: Literal["pair", "joint"] = "pair"


class Sbn(Scheme[SbnOptions]):
    options_type = SbnOptions
    network = "opinex.training.networks.sbn:SbnNetwork"
    trainer_defaults: ClassVar = {"head_rate": 5e-4}

    @property
    def trigger_roles(self) -> list[int]:
        return [role for role, name in enumerate(DIRECTIONS) if self.options.directions in ("both", name)]

    @property
    def stages(self) -> tuple[str, ...]:
        return ("spans", *(DIRECTIONS[role] for role in self.trigger_roles))

    def learnable(self, window: Window) -> list[WordTriplet]:
        limit = self.options.max_span_words
        return [each for each in window.gold if each.aspect and max(width(each.aspect), width(each.opinion)) <= limit]

    def batch(self, items: Sequence[Item], random: np.random.Generator) -> Arrays:
        windows = [item.window for item in items]
        spans = self._spans(windows)
        index_of = {tuple(span): index for index, span in enumerate(spans.tolist())}
        gold = {
            (index_of[row, *aspect], index_of[row, *opinion]): sentiment_class(sentiment)
            for row, window in enumerate(windows)
            for aspect, opinion, sentiment, *_ in self.learnable(window)
            if aspect
        }
        scored = self._sampled(spans, [index for pair in gold for index in pair], random)
        arrays = {**self._inputs(windows, spans, scored), "neighbours": self._neighbours(spans, random)}
        for role in self.trigger_roles:
            valid = np.isin(scored, [pair[role] for pair in gold])
            triggers = np.flatnonzero(valid)
            pairs = _pairs(spans[scored], triggers)
            ends = np.stack([scored[triggers[pairs[:, 0]]], scored[pairs[:, 1]]], axis=1)
            classes = [gold.get(tuple(pair), 0) for pair in (ends if role == ASPECT else ends[:, ::-1]).tolist()]
            labels = {"valid": valid, "triggers": triggers, "pairs": pairs, "classes": classes}
            arrays |= {f"{DIRECTIONS[role]}/{name}": np.array(each, dtype=np.int64) for name, each in labels.items()}
        return arrays

    def predict(self, windows: Sequence[Window], run: Run) -> list[list[WordTriplet]]:
        """Algorithm 1: the union of the directions, less the weaker of two conflicting triplets."""
        spans = self._spans(windows)
        pooled, vectors, logits = run("spans", self._inputs(windows, spans, np.arange(len(spans))))
        best: list[dict[tuple[object, ...], WordTriplet]] = [{} for _ in windows]
        for role in self.trigger_roles:
            certainty = softmax(logits[role])[:, 1] if self.options.confidence == "joint" else np.ones(len(spans))
            for triggers in _trigger_groups(spans, logits[role, :, 1] - logits[role, :, 0]):
                pairs = _pairs(spans, triggers)
                arrays = {"pooled": pooled, "vectors": vectors, "triggers": triggers, "pairs": pairs}
                probabilities = softmax(run(DIRECTIONS[role], arrays)[0])
                for index in np.flatnonzero(probabilities.argmax(axis=1)):
                    trigger = triggers[pairs[index, 0]]
                    ends = spans[[trigger, pairs[index, 1]]].tolist()
                    (row, *aspect), (_, *opinion) = ends if role == ASPECT else ends[::-1]
                    sentiment = SENTIMENTS[probabilities[index].argmax() - 1]
                    confidence = float(certainty[trigger] * probabilities[index].max())
                    new = WordTriplet(tuple(aspect), tuple(opinion), sentiment, confidence)
                    best[row][new[:3]] = max(new, best[row].get(new[:3], new))
        return [
            without_conflicts(each.values()) if self.options.remove_conflicts else [*each.values()] for each in best
        ]

    def _spans(self, windows: Sequence[Window]) -> Array:
        """Rows of (window, first word, last word)."""
        return np.array(
            [
                (row, first, last)
                for row, window in enumerate(windows)
                for first in range(len(window.words))
                for last in range(first, min(first + self.options.max_span_words, len(window.words)))
            ],
            dtype=np.int64,
        )

    def _inputs(self, windows: Sequence[Window], spans: Array, scored: Array) -> Arrays:
        ids, starts = zip(
            *(lay_out(self.tokenizer.opening, each, self.tokenizer.closing) for each in windows), strict=True
        )
        pieces = [
            (row, starts[row][first], starts[row][last + 1] - 1, last - first) for row, first, last in spans.tolist()
        ]
        return {**piece_inputs(ids), "span_pieces": np.array(pieces, dtype=np.int64), "scored": scored}

    def _sampled(self, spans: Array, gold: list[int], random: np.random.Generator) -> Array:
        """Single words, spans whose ends lie near a gold one's, and a share of the rest."""
        shift = np.abs(spans[:, None] - spans[gold][None])
        near_gold = ((shift[..., 0] == 0) & (shift[..., 1:].max(axis=-1) <= _NEAR_GOLD_WORDS)).any(axis=1)
        chosen = random.random(len(spans)) < self.options.negative_share
        return np.flatnonzero((spans[:, 1] == spans[:, 2]) | near_gold | chosen)

    def _neighbours(self, spans: Array, random: np.random.Generator) -> Array:
        """Rows of (sampled anchor, span that shares a word with it), for the separation loss."""
        rows = []
        for window in np.unique(spans[:, 0]):
            own = np.flatnonzero(spans[:, 0] == window)
            for anchor in random.permutation(own)[: self.options.separation_anchors]:
                shares = (spans[own, 1] <= spans[anchor, 2]) & (spans[anchor, 1] <= spans[own, 2]) & (own != anchor)
                rows += [(anchor, other) for other in own[shares]]
        return np.array(rows, dtype=np.int64).reshape(-1, 2)


def _pairs(spans: Array, triggers: Array) -> Array:
    """Each trigger with each span of its window: (place in `triggers`, span, distance class)."""
    trigger, candidate = np.nonzero(spans[triggers, 0][:, None] == spans[:, 0])
    distance = (spans[candidate, 1] - spans[triggers[trigger], 1]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
    return np.stack([trigger, candidate, distance], axis=1).astype(np.int64)


def _trigger_groups(spans: Array, margins: Array) -> Iterator[Array]:
    """The valid spans, at most as many per window as it has words, in groups that bound the memory of a run."""
    group: list[int] = []
    size = 0
    for window in np.unique(spans[:, 0]):
        own = np.flatnonzero(spans[:, 0] == window)
        best = own[np.argsort(-margins[own], kind="stable")[: spans[own, 2].max() + 1]]
        for trigger in best[margins[best] > 0]:
            if group and size + len(own) > _PAIRS_PER_RUN:
                yield np.array(group, dtype=np.int64)
                group, size = [], 0
            group.append(trigger)
            size += len(own)
    if group:
        yield np.array(group, dtype=np.int64)
