"""Cuts a text at the edges of its triplets' spans, for marking them in a page."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from opinex.types import Triplet


def marked_pieces(text: str, triplets: Iterable[Triplet], start: int, end: int) -> list[tuple[str, str]]:
    """`text[start:end]` in pieces, each with its CSS classes: aspect, opinion and the opinion's kind."""
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for triplet in triplets:
        for span, classes in ((triplet.aspect, ["aspect"]), (triplet.opinion, ["opinion", triplet.kind])):
            if span:
                changes[span.start].update(classes)
                changes[span.end].subtract(classes)
    pieces = []
    covering: Counter[str] = Counter()
    for first, stop in pairwise(sorted({start, end, *changes})):
        covering += changes[first]
        pieces.append((text[first:stop], " ".join(sorted(covering))))
    return pieces
