"""span-pair: score every span once, then classify the pairs of the best few.

Arrays count *slots*: slot 0 is the style word (or the opening piece), which stands for the implicit
aspect, and slot n + 1 is word n.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Annotated

import numpy as np
from msgspec import Meta

from opinex.schemes.base import (
    ASPECT,
    CONFIDENCE_FLOOR,
    OPINION,
    Array,
    Arrays,
    Item,
    Options,
    Run,
    RunEach,
    Scheme,
    lay_out,
    padded,
    piece_inputs,
    pooled,
    sentiment_class,
    softmax,
    width,
    without_conflicts,
)
from opinex.text.windows import Window
from opinex.types import SENTIMENTS, WordRange, WordTriplet

# A span under about 1 % is never paired at inference; most plain sentences then skip the second stage.
_MIN_SPAN_LOGIT = -4.6
# One over about 10 % is paired even past the usual number of candidates, since a list has more terms than that.
_LIKELY_SPAN_LOGIT = -2.2
_WORDS_PER_CANDIDATE = 3
_REQUEST_CLASS = len(SENTIMENTS) + 1
# Its logit negated, so that the best sorts first; its first slot; its last slot.
_ScoredSpan = tuple[float, int, int]


class SpanPairOptions(Options, frozen=True):
    max_span_words: Annotated[int, Meta(ge=1, le=32)] = 10
    candidates: Annotated[int, Meta(ge=1, le=64)] = 8
    head_size: Annotated[int, Meta(ge=8, le=2048)] = 192
    styles: tuple[str, ...] = ()
    remove_conflicts: bool = True
    requests: bool = False
    pooled_styles: tuple[str, ...] = ()


class SpanPair(Scheme[SpanPairOptions]):
    options_type = SpanPairOptions
    network = "opinex.training.networks.span_pair:SpanPairNetwork"

    @property
    def stages(self) -> tuple[str, ...]:
        return ("spans", "pairs")

    @property
    def styles(self) -> tuple[str, ...]:
        return self.options.styles

    def pools(self, style: str | None) -> bool:
        return self.style_for(style) in self.options.pooled_styles

    @property
    def classes(self) -> int:
        """A pair is no triplet, has one of the sentiments or, if the model knows them, is a request."""
        return _REQUEST_CLASS + self.options.requests

    def learnable(self, window: Window) -> list[WordTriplet]:
        return [
            triplet
            for triplet in window.gold
            if max(width(triplet.aspect or (0, 0)), width(triplet.opinion)) <= self.options.max_span_words
        ]

    def batch(self, items: Sequence[Item], random: np.random.Generator) -> Arrays:
        windows = [item.window for item in items]
        allowed = self._allowed_spans(windows)
        triplets = [(row, triplet) for row, window in enumerate(windows) for triplet in self.learnable(window)]
        gold = np.array(
            [(row, *_slots(t.aspect), *_slots(t.opinion), self._class_of(t)) for row, t in triplets],
            dtype=np.int64,
        ).reshape(-1, 6)
        shares = np.array([triplet.confidence for _, triplet in triplets], dtype=np.float32)
        labels = np.zeros(allowed.shape, dtype=np.float32)
        for role, (first, last) in ((ASPECT, gold[:, 1:3].T), (OPINION, gold[:, 3:5].T)):
            np.add.at(labels[..., role], (gold[:, 0], first, last - first), shares)
        targets = {"allowed": allowed, "span_labels": labels.clip(max=1), "gold": gold, "gold_shares": shares}
        return {**self.inputs(windows), **targets}

    def training_pairs(self, logits: Array, batch: Arrays) -> tuple[Array, Array]:
        """The best spans with the gold ones forced in, paired, and each pair's probability of each class."""
        word_counts = batch["allowed"][:, :, 0, OPINION].sum(axis=1).tolist()
        pairs = self._pairs(np.where(batch["span_labels"] > 0, np.inf, logits), word_counts, -np.inf)
        targets = np.zeros((len(pairs), self.classes), dtype=np.float32)
        found, gold = np.nonzero((pairs[:, None] == batch["gold"][:, :5]).all(axis=-1))
        targets[found, batch["gold"][gold, 5]] = batch["gold_shares"][gold]
        targets[:, 0] = (1 - targets.sum(axis=1)).clip(min=0)
        return pairs, targets / targets.sum(axis=1, keepdims=True)

    def predict(self, windows: Sequence[Window], run: Run) -> list[list[WordTriplet]]:
        return self.predict_batches([windows], lambda stage, batches: [run(stage, each) for each in batches])[0]

    def predict_batches(self, batches: Sequence[Sequence[Window]], run: RunEach) -> list[list[list[WordTriplet]]]:
        encoded = run("spans", [self.inputs(windows) for windows in batches])
        asked = [
            {"features": features, "pairs": self._pairs(logits, _word_counts(windows), _MIN_SPAN_LOGIT)}
            for windows, (features, logits) in zip(batches, encoded, strict=True)
        ]
        answers = iter(run("pairs", [each for each in asked if len(each["pairs"])]))
        return [
            self._triplets(each["pairs"], next(answers)[0], windows) if len(each["pairs"]) else [[] for _ in windows]
            for windows, each in zip(batches, asked, strict=True)
        ]

    def _class_of(self, triplet: WordTriplet) -> int:
        return _REQUEST_CLASS if triplet.request and self.options.requests else sentiment_class(triplet.sentiment)

    def _triplets(self, pairs: Array, logits: Array, windows: Sequence[Window]) -> list[list[WordTriplet]]:
        found: list[list[WordTriplet]] = [[] for _ in windows]
        probabilities = softmax(logits)[:, 1:]
        indexes, kinds = np.nonzero(probabilities >= CONFIDENCE_FLOOR)
        readings = zip(pairs[indexes].tolist(), kinds.tolist(), probabilities[indexes, kinds].tolist(), strict=True)
        for (row, aspect_first, aspect_last, opinion_first, opinion_last), kind, probability in readings:
            request = kind == len(SENTIMENTS)
            found[row].append(
                WordTriplet(
                    (aspect_first - 1, aspect_last - 1) if aspect_first else None,
                    (opinion_first - 1, opinion_last - 1),
                    "negative" if request else SENTIMENTS[kind],
                    probability,
                    request,
                )
            )
        if not self.options.remove_conflicts:
            return found
        return [
            without_conflicts(pooled(own) if self.pools(window.style) else own)
            for window, own in zip(windows, found, strict=True)
        ]

    def inputs(self, windows: Sequence[Window]) -> Arrays:
        rows, slot_pieces = [], []
        for window in windows:
            before, implicit = self.tokenizer.opening, 0
            if style := self.style_for(window.style):
                before, implicit = [*before, *self.tokenizer.word(style)], len(before)
            ids, starts = lay_out(before, window, self.tokenizer.closing)
            rows.append(ids)
            slot_pieces.append([implicit, *starts[:-1]])
        return {**piece_inputs(rows), "slot_pieces": padded(slot_pieces)}

    def _allowed_spans(self, windows: Sequence[Window]) -> Array:
        """Whether a span exists, by window, first slot, width - 1 and role."""
        counts, widths = _word_counts(windows), self.options.max_span_words
        allowed = np.zeros((len(counts), max(counts) + 1, widths, 2), dtype=bool)
        for own, words in zip(allowed, counts, strict=True):
            own[: words + 1] = _existing_spans(words, widths)
        return allowed

    def _pairs(self, logits: Array, word_counts: Iterable[int], min_logit: float) -> Array:
        """Rows of (window, aspect first, aspect last, opinion first, opinion last)."""
        pairs = []
        for row, words in enumerate(word_counts):
            scores = logits[row, : words + 1]
            places = np.nonzero((scores > min_logit) & _existing_spans(words, self.options.max_span_words))
            by_role: tuple[list[_ScoredSpan], ...] = ([], [])
            for score, first, extent, role in zip(*(each.tolist() for each in (scores[places], *places)), strict=True):
                by_role[role].append((-score, first, first + extent))
            usual = max(self.options.candidates, words // _WORDS_PER_CANDIDATE)
            best = (_best_spans(spans, usual, max(usual, words)) for spans in by_role)
            pairs += [(row, *aspect, *opinion) for aspect, opinion in product(*best)]
        return np.array(pairs, dtype=np.int64).reshape(-1, 5)


@lru_cache(maxsize=256)
def _existing_spans(words: int, max_span_words: int) -> Array:
    """Whether a span exists, by first slot, width - 1 and role."""
    last = np.add.outer(np.arange(words + 1), np.arange(max_span_words))
    exists = np.repeat((last <= words)[..., None], 2, axis=-1)
    exists[0] = False
    exists[0, 0, ASPECT] = True
    return exists


def _best_spans(spans: list[_ScoredSpan], usual: int, most: int) -> list[WordRange]:
    likely = sum(-negated > _LIKELY_SPAN_LOGIT for negated, _, _ in spans)
    return [(first, last) for _, first, last in sorted(spans)[: min(max(usual, likely), most)]]


def _word_counts(windows: Sequence[Window]) -> list[int]:
    return [len(window.words) for window in windows]


def _slots(words: WordRange | None) -> WordRange:
    return (words[0] + 1, words[1] + 1) if words else (0, 0)
