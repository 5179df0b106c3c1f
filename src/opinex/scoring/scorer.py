"""The strict scorer: by position, over distinct triplets, on every text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from opinex.scoring.counts import Counts
from opinex.text.plain_words import plain_words
from opinex.text.segments import words_under
from opinex.text.windows import spans_overlap
from opinex.types import Example, Kind, Span, Triplet

SIGNATURE = "match:positions|triplets:distinct|texts:all|average:micro"
_KIND_OF_MEASURE: dict[str, Kind] = {"complaints": "negative", "praise": "positive", "requests": "request"}
MEASURES = ("triplet", "pair", "aspect", "opinion", "overlap", *_KIND_OF_MEASURE)
BREAKDOWNS = ("aspects_per_text", "triplets_per_text", "aspect_length", "opinion_length")
_LAST_GROUP = 5

_Found = TypeVar("_Found")


@dataclass
class Scores:
    measures: dict[str, Counts] = field(default_factory=lambda: dict.fromkeys(MEASURES, Counts()))
    breakdowns: dict[str, dict[str, Counts]] = field(
        default_factory=lambda: {name: defaultdict(Counts) for name in BREAKDOWNS}
    )

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: counts.to_dict() for name, counts in self.measures.items()},
            "breakdowns": {
                name: {group: groups[group].to_dict() for group in sorted(groups)}
                for name, groups in self.breakdowns.items()
            },
        }


def distinct(triplets: Iterable[Triplet]) -> set[Triplet]:
    """A request is a negative triplet here, as it is in the public sets."""
    return {replace(triplet, confidence=1.0, request=False, topic=None, subtopic=None) for triplet in triplets}


def triplet_counts(gold: Iterable[Triplet], predicted: Iterable[Triplet]) -> Counts:
    return Counts.of(distinct(gold), distinct(predicted))


def score(examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]]) -> Scores:
    scores = Scores()
    for example, predicted in zip(examples, predictions, strict=True):
        _add_text(scores, example, distinct(example.triplets), distinct(predicted))
        for measure, kind in _KIND_OF_MEASURE.items():
            scores.measures[measure] += aspect_counts(example.triplets, predicted, kind)
    return scores


def aspect_counts(gold: Iterable[Triplet], predicted: Iterable[Triplet], kind: Kind) -> Counts:
    """The things that a text praises, complains about or asks for. Each counts once, however much is said of it."""
    answers, guesses = ({triplet.aspect for triplet in side if triplet.kind == kind} for side in (gold, predicted))
    return Counts(_matches(answers, guesses, aspects_overlap), len(guesses), len(answers))


def _add_text(scores: Scores, example: Example, gold: set[Triplet], predicted: set[Triplet]) -> None:
    exact = Counts.of(gold, predicted)
    scores.measures["triplet"] += exact
    scores.measures["pair"] += Counts.of(*({(t.aspect, t.opinion) for t in side} for side in (gold, predicted)))
    scores.measures["overlap"] += Counts(_matches(gold, predicted, loosely_equal), len(predicted), len(gold))

    aspects = min(len({triplet.aspect for triplet in gold}), 2)
    scores.breakdowns["aspects_per_text"][("none", "single", "multi")[aspects]] += exact
    scores.breakdowns["triplets_per_text"][_group(len(gold))] += exact

    words = plain_words(example)
    for role in ("aspect", "opinion"):
        gold_terms, predicted_terms = ({getattr(t, role) for t in side} - {None} for side in (gold, predicted))
        scores.measures[role] += Counts.of(gold_terms, predicted_terms)
        for term in gold_terms | predicted_terms:
            first, last = words_under(term, words) or (0, 0)
            in_gold, in_predicted = term in gold_terms, term in predicted_terms
            counts = Counts(in_gold and in_predicted, in_predicted, in_gold)
            scores.breakdowns[f"{role}_length"][_group(last - first + 1)] += counts


def _group(size: int) -> str:
    return str(size) if size < _LAST_GROUP else f"{_LAST_GROUP}+"


def _matches(gold: set[_Found], predicted: set[_Found], alike: Callable[[_Found, _Found], bool]) -> int:
    """The size of the largest one-to-one matching, so that neither side is counted twice."""
    options = {guess: [answer for answer in gold if alike(guess, answer)] for guess in predicted}
    matched: dict[_Found, _Found] = {}

    def seat(guess: _Found, tried: set[_Found]) -> bool:
        for answer in options[guess]:
            if answer not in tried:
                tried.add(answer)
                if answer not in matched or seat(matched[answer], tried):
                    matched[answer] = guess
                    return True
        return False

    return sum(seat(guess, set()) for guess in predicted)


def loosely_equal(one: Triplet, other: Triplet) -> bool:
    return (
        one.sentiment == other.sentiment
        and spans_overlap(one.opinion, other.opinion)
        and aspects_overlap(one.aspect, other.aspect)
    )


def aspects_overlap(one: Span | None, other: Span | None) -> bool:
    return spans_overlap(one, other) if one and other else one is other
