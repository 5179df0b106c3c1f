"""span-pair: score every span once, then classify the pairs of the best few.

Arrays count *slots*: slot 0 is the style word (or the opening piece), which stands for the implicit
aspect, and slot n + 1 is word n.
"""

from collections.abc import Sequence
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
        return {**self._inputs(windows), **targets}

    def training_pairs(self, logits: Array, batch: Arrays) -> tuple[Array, Array]:
        """The best spans with the gold ones forced in, paired, and each pair's probability of each class."""
        pairs = self._pairs(np.where(batch["span_labels"] > 0, np.inf, logits), batch["allowed"], -np.inf)
        targets = np.zeros((len(pairs), self.classes), dtype=np.float32)
        found, gold = np.nonzero((pairs[:, None] == batch["gold"][:, :5]).all(axis=-1))
        targets[found, batch["gold"][gold, 5]] = batch["gold_shares"][gold]
        targets[:, 0] = (1 - targets.sum(axis=1)).clip(min=0)
        return pairs, targets / targets.sum(axis=1, keepdims=True)

    def predict(self, windows: Sequence[Window], run: Run) -> list[list[WordTriplet]]:
        return self.predict_batches([windows], lambda stage, batches: [run(stage, each) for each in batches])[0]

    def predict_batches(self, batches: Sequence[Sequence[Window]], run: RunEach) -> list[list[list[WordTriplet]]]:
        encoded = run("spans", [self._inputs(windows) for windows in batches])
        asked = [
            {"features": features, "pairs": self._pairs(logits, self._allowed_spans(windows), _MIN_SPAN_LOGIT)}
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
        for index, kind in zip(*np.nonzero(probabilities >= CONFIDENCE_FLOOR), strict=True):
            row, aspect_first, aspect_last, opinion_first, opinion_last = pairs[index].tolist()
            request = bool(kind == len(SENTIMENTS))
            found[row].append(
                WordTriplet(
                    (aspect_first - 1, aspect_last - 1) if aspect_first else None,
                    (opinion_first - 1, opinion_last - 1),
                    "negative" if request else SENTIMENTS[kind],
                    float(probabilities[index, kind]),
                    request,
                )
            )
        if not self.options.remove_conflicts:
            return found
        return [
            without_conflicts(pooled(own) if self.pools(window.style) else own)
            for window, own in zip(windows, found, strict=True)
        ]

    def _inputs(self, windows: Sequence[Window]) -> Arrays:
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
        lengths = np.array([len(window.words) for window in windows])
        last = np.add.outer(np.arange(lengths.max() + 1), np.arange(self.options.max_span_words))
        allowed = np.repeat((last <= lengths[:, None, None])[..., None], 2, axis=-1)
        allowed[:, 0] = False
        allowed[:, 0, 0, ASPECT] = True
        return allowed

    def _pairs(self, logits: Array, allowed: Array, min_logit: float) -> Array:
        """Rows of (window, aspect first, aspect last, opinion first, opinion last)."""
        pairs = []
        for row, scores in enumerate(np.where(allowed, logits, -np.inf)):
            words = int(allowed[row, :, 0, OPINION].sum())
            usual = max(self.options.candidates, words // _WORDS_PER_CANDIDATE)
            counts = (scores > _LIKELY_SPAN_LOGIT).sum(axis=(0, 1)).clip(usual, max(usual, words))
            best = (_best_spans(scores[..., role], counts[role], min_logit) for role in (ASPECT, OPINION))
            pairs += [(row, *aspect, *opinion) for aspect, opinion in product(*best)]
        return np.array(pairs, dtype=np.int64).reshape(-1, 5)


def _best_spans(scores: Array, count: int, min_logit: float) -> list[WordRange]:
    firsts, extents = np.nonzero(scores > min_logit)
    best = np.argsort(-scores[firsts, extents], kind="stable")[:count]
    return list(zip(firsts[best].tolist(), (firsts + extents)[best].tolist(), strict=True))


def _slots(words: WordRange | None) -> WordRange:
    return (words[0] + 1, words[1] + 1) if words else (0, 0)
