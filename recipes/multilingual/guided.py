"""Completes M-ABSA's labels: people gave each aspect and its sentiment, and an earlier student finds the opinion."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from opinex.schemes.base import CONFIDENCE_FLOOR
from opinex.scoring.scorer import aspects_overlap
from opinex.text.windows import spans_overlap
from opinex.types import Example, Triplet
from recipes.english.findings import STYLE
from recipes.multilingual import parallel

_SENTENCES_PER_LANGUAGE = {"hotels": 800, "courses": 60}


def sentences_to_complete(data: Path) -> list[Example]:
    """Another sample in each language, with people's aspects and sentiments."""
    chosen = []
    for language in parallel.LANGUAGES:
        for domain, count in _SENTENCES_PER_LANGUAGE.items():
            # A quarter of the lines have no label, most of them only because they were skipped.
            lines = parallel.split_of(data, domain, language, "train")
            whole = [line.example for line in lines if line.whole and line.categories]
            chosen += Random(language).sample(whole, min(count, len(whole)))
    return [replace(each, style=STYLE) for each in chosen]


def completed(gold: Example, readings: Sequence[Triplet]) -> Example | None:
    """`None` if the student has no opinion at all for one of the aspects.

    Its other readings stay with their probabilities, halved, since the labellers passed over many real findings.
    """
    found: list[Triplet] = []
    for label in dict.fromkeys(gold.triplets):
        about = [each for each in readings if aspects_overlap(each.aspect, label.aspect) and _apart(each, label)]
        fitting = [each for each in about if each.sentiment == label.sentiment] or (about if label.aspect else [])
        if not fitting:
            return None
        for rank, each in enumerate(sorted(fitting, key=lambda each: -each.confidence)):
            # An aspect can have several opinions.
            if not rank or (each.confidence > 0.4 and not any(_same(each, other) for other in found)):
                request = each.request and label.sentiment == "negative"
                found.append(Triplet(label.aspect, each.opinion, label.sentiment, request=request))
    others = [
        replace(each, confidence=each.confidence / 2)
        for each in readings
        if each.confidence > 2 * CONFIDENCE_FLOOR and not any(spans_overlap(each.opinion, one.opinion) for one in found)
    ]
    return replace(gold, triplets=(*dict.fromkeys(found), *others))


def _apart(reading: Triplet, label: Triplet) -> bool:
    return not label.aspect or not spans_overlap(reading.opinion, label.aspect)


def _same(one: Triplet, other: Triplet) -> bool:
    return aspects_overlap(one.aspect, other.aspect) and spans_overlap(one.opinion, other.opinion)
