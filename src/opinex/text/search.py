"""Finds typed terms in their text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from opinex.types import Span

_ALIKE = ("'’‘´`", '"“”', "-–—")
_SUGGESTION_WORDS = 2000


class Matches(NamedTuple):
    spans: list[Span]
    whole_words: bool


def find_term(term: str, text: str) -> Matches:
    """The best kind of match there is: whole words before parts of words, and exact before loose.

    A loose match ignores letter case, the kind of quote or dash and the amount of white space.
    """
    exact = re.escape(term)
    loose = "(?i:" + r"\s+".join("".join(map(_any_like, word)) for word in term.split()) + ")"
    before, after = (r"(?<!\w)" if re.match(r"\w", term) else ""), (r"(?!\w)" if re.search(r"\w$", term) else "")
    patterns = (before + exact + after, before + loose + after, exact, loose)
    for rank, pattern in enumerate(patterns):
        if spans := [Span(match[0], *match.span()) for match in re.finditer(pattern, text)]:
            return Matches(spans, whole_words=rank < 2)
    return Matches([], whole_words=False)


def _any_like(character: str) -> str:
    return next((f"[{re.escape(kin)}]" for kin in _ALIKE if character in kin), re.escape(character))


def nearest_pair(aspects: Sequence[Span], opinions: Sequence[Span]) -> tuple[Span, Span]:
    """Of spans in text order, the two that lie closest, without overlapping if that can be had."""

    def gap(pair: tuple[Span, Span]) -> tuple[bool, int]:
        between = max(pair[0].start - pair[1].end, pair[1].start - pair[0].end)
        return between < 0, between

    def neighbours(aspect: Span) -> Sequence[Span]:
        index = bisect_left(opinions, aspect.start, key=lambda span: span.start)
        return opinions[max(0, index - 2) : index + 2]

    return min(((aspect, opinion) for aspect in aspects for opinion in neighbours(aspect)), key=gap)


def similar_words(term: str, text: str) -> str | None:
    """What a mistyped term may have meant."""
    words, length = re.findall(r"[\w'’-]+", text)[:_SUGGESTION_WORDS], len(term.split())
    stretches = [" ".join(words[start : start + length]) for start in range(len(words))]
    return next(iter(get_close_matches(term, stretches, n=1, cutoff=0.75)), None)
