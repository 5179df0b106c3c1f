"""Chooses the sentences that stand for a topic's complaints or requests."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from opinex.report.phrases import readable
from opinex.report.tallies import Mention
from opinex.results.records import Record
from opinex.text.segments import sentences_of
from opinex.topics.spelling import key_of
from opinex.types import Example, Offsets

_REVIEWS_READ = 200
# In the width of Latin letters.
_SHORTEST, _LONGEST = 35, 180
_CUT_AT_CHARACTERS, _SEARCHED_CHARACTERS = 300, 1000
# What a list's bullet, or a badge that was left out, leaves before a sentence.
_BEFORE_SENTENCE = re.compile(r"(?:[|•·*:,.)\]>–—-]+\s+)*")


class Reviewed(NamedTuple):
    """`seen` is the record's text as the model saw it."""

    record: Record
    seen: str
    mentions: Sequence[Mention]


class _Candidate(NamedTuple):
    review: int
    quote: dict[str, Any]
    # Its subtopic, its aspect and its phrase.
    traits: tuple[str | None, str, str]
    merit: float


def evenly_spread(places: Sequence[int]) -> Sequence[int]:
    return places[:: len(places) // _REVIEWS_READ + 1]


def telling_quotes(reviews: Iterable[Reviewed], topic: str, kind: str, count: int) -> list[dict[str, Any]]:
    candidates = [each for number, review in enumerate(reviews) for each in _candidates(number, review, topic, kind)]
    shared = [Counter(each.traits[index] for each in candidates) for index in range(3)]
    most = [max(counts.values(), default=1) for counts in shared]
    chosen: list[_Candidate] = []

    def score(candidate: _Candidate) -> float:
        # A trait that an earlier quote has shown tells less.
        return candidate.merit + sum(
            0.4
            * shared[index][trait]
            / most[index]
            * (0.3 if any(each.traits[index] == trait for each in chosen) else 1)
            for index, trait in enumerate(candidate.traits)
            if trait
        )

    while candidates and len(chosen) < count:
        chosen.append(best := max(candidates, key=score))
        words = best.quote["text"].casefold()
        candidates = [
            each for each in candidates if each.review != best.review and each.quote["text"].casefold() != words
        ]
    return [each.quote for each in chosen]


def _candidates(number: int, review: Reviewed, topic: str, kind: str) -> Iterator[_Candidate]:
    record, seen, mentions = review
    own = [pair for pair in zip(mentions, record.triplets, strict=True) if pair[0][:2] == (topic, kind)]
    for mention, triplet in sorted(own, key=lambda pair: -pair[1].confidence)[:3]:
        start, end = sentence = _sentence_around(mention.opinion, seen)
        if is_cut := end - start > _CUT_AT_CHARACTERS:
            start, end = _excerpt(sentence, mention.opinion, seen)
        aspect = mention.aspect if mention.aspect and start <= mention.aspect[0] and mention.aspect[1] <= end else None
        quote = _quote(record, (start, end), sentence, aspect, mention.opinion)
        width = sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in quote["text"])
        others = [each for each in mentions if start <= each.opinion[0] < end]
        merit = (
            2 * triplet.confidence
            + 1.5 * bool(aspect)
            - 3 * min(1, max(0, 1 - width / _SHORTEST, width / _LONGEST - 1))
            - 3 * is_cut
            - 0.6 * any(each.kind == "positive" for each in others)
            - 0.3 * any(each.topic != topic for each in others)
        )
        traits = mention.subtopic, key_of(triplet.aspect.text) if triplet.aspect else "", mention.phrase
        yield _Candidate(number, quote, traits, merit)


def _sentence_around(opinion: Offsets, text: str) -> Offsets:
    shift = max(0, opinion[0] - _SEARCHED_CHARACTERS)
    near = text[shift : opinion[1] + _SEARCHED_CHARACTERS]
    sentences = sentences_of(Example(near), "english" if near.isascii() else "any-script")
    before = bisect_right(sentences, opinion[0] - shift, key=lambda words: words[0][0])
    if not before:
        return opinion
    words = sentences[before - 1]
    lead = _BEFORE_SENTENCE.match(near, words[0][0])
    return min(opinion[0], shift + (lead.end() if lead else words[0][0])), max(opinion[1], shift + words[-1][1])


def _excerpt(sentence: Offsets, opinion: Offsets, text: str) -> Offsets:
    """Of a sentence that runs on, the words around the opinion."""
    start, end = max(sentence[0], opinion[0] - _LONGEST // 2), min(sentence[1], opinion[1] + _LONGEST // 2)
    first_space, last_space = text.find(" ", start, opinion[0]), text.rfind(" ", opinion[1], end)
    return (
        first_space + 1 if start > sentence[0] and first_space >= 0 else start,
        last_space if end < sentence[1] and last_space >= 0 else end,
    )


def _quote(
    record: Record, shown: Offsets, sentence: Offsets, aspect: Offsets | None, opinion: Offsets
) -> dict[str, Any]:
    """Markup is taken out piece by piece, so that the offsets can follow."""
    edges = sorted({*shown, *opinion, *(aspect or ())})
    pieces = ["… " * (shown[0] > sentence[0]), *(readable(record.text[start:end]) for start, end in pairwise(edges))]
    moved = dict(zip(edges, accumulate(map(len, pieces)), strict=True))
    return {
        "row": record.row,
        "file": record.file,
        "text": "".join(pieces) + " …" * (shown[1] < sentence[1]),
        "aspect": [moved[edge] for edge in aspect] if aspect else None,
        "opinion": [moved[edge] for edge in opinion],
    }
