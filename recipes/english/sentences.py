"""Cuts labelled reviews into labelled sentences."""

from collections.abc import Iterator
from dataclasses import replace

from opinex.text.segments import sentences_of
from opinex.types import Example, Span, Triplet


def single_sentences(example: Example) -> Iterator[Example]:
    """Each sentence with the triplets that lie inside it."""
    for words in sentences_of(example):
        start, end = words[0][0], words[-1][1]
        inside = tuple(
            moved(triplet, -start)
            for triplet in example.triplets
            if all(start <= span.start and span.end <= end for span in (triplet.aspect, triplet.opinion) if span)
        )
        yield replace(example, text=example.text[start:end], triplets=inside, one_sentence=True)


def moved(triplet: Triplet, by: int) -> Triplet:
    def later(span: Span) -> Span:
        return Span(span.text, span.start + by, span.end + by)

    return replace(triplet, aspect=triplet.aspect and later(triplet.aspect), opinion=later(triplet.opinion))
