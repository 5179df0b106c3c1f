"""Cuts a text into what a network reads at once, and puts the networks' answers back into the text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from opinex.text.pieces import PieceTokenizer
from opinex.text.segments import sentences_of, span_over, words_under
from opinex.types import Example, Offsets, Span, Triplet, WordTriplet

WINDOW_PIECES = 128
# Each word is judged with at least this much on either side, where the sentence has it.
_MARGIN_PIECES = 32


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence, or a stretch of an over-long one. It answers for the opinions that end in `owned`."""

    words: Sequence[Offsets]
    pieces: Sequence[tuple[int, ...]]
    owned: range
    style: str | None = None
    pretokenised: bool = False
    gold: tuple[WordTriplet, ...] = ()

    @property
    def piece_count(self) -> int:
        return sum(map(len, self.pieces))


def windows_of(example: Example, tokenizer: PieceTokenizer) -> Iterator[Window]:
    """Windows whose owned words cover the text exactly once."""
    for sentence in sentences_of(example, tokenizer.splitter):
        words, pieces = tokenizer.cut(example.text, sentence)
        for seen, owned in _overlapping_ranges([*map(len, pieces)]):
            yield Window(
                words[seen.start : seen.stop],
                pieces[seen.start : seen.stop],
                range(owned.start - seen.start, owned.stop - seen.start),
                example.style,
                example.pretokenised,
            )


def _overlapping_ranges(lengths: list[int]) -> Iterator[tuple[range, range]]:
    before = [0, *accumulate(lengths)]
    owned_start = 0
    while owned_start < len(lengths):
        start = bisect_left(before, before[owned_start] - _MARGIN_PIECES)
        stop = bisect_right(before, before[start] + WINDOW_PIECES) - 1
        owned_stop = stop if stop == len(lengths) else bisect_right(before, before[stop] - _MARGIN_PIECES) - 1
        yield range(start, stop), range(owned_start, owned_stop)
        owned_start = owned_stop


def with_gold(window: Window, triplets: Iterable[Triplet]) -> Window:
    """The window with the distinct triplets that lie wholly inside it, widened to whole words."""
    start, end = window.words[0][0], window.words[-1][1]
    gold = []
    for triplet in triplets:
        spans = [span for span in (triplet.aspect, triplet.opinion) if span]
        if all(start <= span.start and span.end <= end for span in spans):
            aspect = words_under(triplet.aspect, window.words) if triplet.aspect else None
            opinion = words_under(triplet.opinion, window.words)
            if opinion and (aspect or not triplet.aspect):
                gold.append(WordTriplet(aspect, opinion, triplet.sentiment, triplet.confidence, triplet.request))
    return replace(window, gold=tuple(dict.fromkeys(gold)))


def place_in_text(
    text: str,
    windows: Iterable[Window],
    answers: Iterable[Sequence[WordTriplet]],
    rescale: Callable[[float], float] = float,
) -> list[Triplet]:
    """The triplets of a text in reading order, from each window's answer. `rescale` changes their confidences."""
    placed: list[Triplet] = []
    previous: list[Triplet] = []
    for window, answer in zip(windows, answers, strict=True):
        found = [
            Triplet(
                aspect and span_over(aspect, window.words, text),
                span_over(opinion, window.words, text),
                sentiment,
                rescale(round(confidence, 4)),
                request,
            )
            for aspect, opinion, sentiment, confidence, request in answer
            if opinion[1] in window.owned
        ]
        if window.owned.start:
            # Two windows of a sentence can end the same opinion on either side of their border.
            found = [new for new in found if not any(_same_finding(new, old) for old in previous)]
        placed += found
        previous = found
    return sorted(placed, key=reading_order)


def reading_order(triplet: Triplet) -> tuple[int, int, int]:
    return triplet.opinion.start, triplet.aspect.start if triplet.aspect else -1, triplet.opinion.end


def _same_finding(one: Triplet, other: Triplet) -> bool:
    same_aspect = not one.aspect or not other.aspect or spans_overlap(one.aspect, other.aspect)
    return same_aspect and spans_overlap(one.opinion, other.opinion)


def spans_overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
