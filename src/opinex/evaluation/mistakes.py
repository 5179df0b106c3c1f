"""Sorts the differences between gold and predicted triplets into kinds."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from opinex.scoring.scorer import aspects_overlap, distinct
from opinex.text.windows import reading_order, spans_overlap
from opinex.types import Triplet

MISSED, SPURIOUS = "missed", "spurious"
# From the nearest miss to the furthest; each triplet is explained once, by the first that fits.
_NEAR_MISSES: dict[str, Callable[[Triplet, Triplet], bool]] = {
    "wrong sentiment": lambda a, b: (a.aspect, a.opinion) == (b.aspect, b.opinion),
    "wrong boundary": lambda a, b: aspects_overlap(a.aspect, b.aspect) and spans_overlap(a.opinion, b.opinion),
    "wrong pairing": lambda a, b: spans_overlap(a.opinion, b.opinion),
}
KINDS = (MISSED, SPURIOUS, "wrong boundary", "wrong pairing", "wrong sentiment")


class Mistake(NamedTuple):
    kind: str
    gold: Triplet | None
    predicted: Triplet | None


def mistakes(gold: Iterable[Triplet], predicted: Iterable[Triplet]) -> list[Mistake]:
    answers, guesses = distinct(gold), distinct(predicted)
    unfound, wrong = sorted(answers - guesses, key=reading_order), sorted(guesses - answers, key=reading_order)
    found = []
    for kind, explains in _NEAR_MISSES.items():
        for guess in list(wrong):
            if answer := next((each for each in unfound if explains(each, guess)), None):
                found.append(Mistake(kind, answer, guess))
                unfound.remove(answer)
                wrong.remove(guess)
    for guess in wrong:
        # Both halves are in the gold, but not together.
        crossed = any(each.opinion == guess.opinion for each in answers) and any(
            each.aspect == guess.aspect for each in answers
        )
        found.append(Mistake("wrong pairing" if crossed else SPURIOUS, None, guess))
    return found + [Mistake(MISSED, answer, None) for answer in unfound]
