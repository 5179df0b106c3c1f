"""A triplet as the three texts that tell what it is about."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opinex.text.segments import sentences_of
from opinex.topics.codebook import Placement
from opinex.topics.spelling import spelling
from opinex.types import Example, Triplet

# Of a sentence that runs on, only this much on either side of the opinion says something about it.
_CONTEXT_CHARACTERS = 120


class Finding(NamedTuple):
    """`aspect` is empty where the text names nothing."""

    aspect: str
    opinion: str
    sentence: str

    @property
    def phrase(self) -> str:
        return f"{self.aspect} {self.opinion}".strip()


def findings_of(text: str, triplets: Sequence[Triplet]) -> list[Finding]:
    if not triplets:
        return []
    sentences = sentences_of(Example(text), "english" if text.isascii() else "any-script")
    starts = [0, *(words[0][0] for words in sentences[1:]), len(text)]
    findings = []
    for triplet in triplets:
        opinion = triplet.opinion
        after = min(bisect_right(starts, opinion.start), len(starts) - 1)
        start = max(starts[after - 1], opinion.start - _CONTEXT_CHARACTERS)
        end = min(starts[after], opinion.end + _CONTEXT_CHARACTERS)
        aspect = spelling(triplet.aspect.text) if triplet.aspect else ""
        findings.append(Finding(aspect, opinion.text, text[start:end].strip()))
    return findings


def with_topics(triplets: Iterable[Triplet], placements: Iterator[Placement]) -> list[Triplet]:
    """Takes one placement for each triplet, and leaves the rest for the next text."""
    pairs = zip(triplets, placements, strict=False)
    return [replace(triplet, topic=to.topic, subtopic=to.subtopic) for triplet, to in pairs]
