"""Finds typed terms in their text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from opinex.text.alphabets import has_other_script
from opinex.text.plain_words import plain_words
from opinex.text.segments import words_of
from opinex.types import Example, Span

_ALIKE = ("'’‘´`", '"“”', "-–—")
_APOSTROPHE = re.compile(f"[{_ALIKE[0]}]")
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
    # Looking ahead finds matches that overlap, of which only the later may be whole words.
    found = [[Span(each[1], *each.span(1)) for each in re.finditer(f"(?=({kind}))", text)] for kind in (exact, loose)]
    starts, ends = _word_edges(text)
    for spans in found:
        if whole := [span for span in spans if span.start in starts and span.end in ends]:
            return Matches(whole, whole_words=True)
    return Matches(found[0] or found[1], whole_words=False)


@lru_cache(maxsize=1)
def _word_edges(text: str) -> tuple[set[int], set[int]]:
    """Of the words that a model sees, to which "user-friendly" is one. The multilingual one cuts "l'hôtel" in two."""
    words = plain_words(Example(text))
    if _APOSTROPHE.search(text) and not has_other_script(text):
        words += words_of(Example(text), "any-script")
    return {start for start, _ in words}, {end for _, end in words}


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
    if has_other_script(text):
        edges, length = plain_words(Example(text))[:_SUGGESTION_WORDS], max(len(plain_words(Example(term))), 1)
        stretches = [text[first[0] : last[1]] for first, last in zip(edges, edges[length - 1 :], strict=False)]
    else:
        words, length = re.findall(r"[\w'’-]+", text)[:_SUGGESTION_WORDS], len(term.split())
        stretches = [" ".join(words[start : start + length]) for start in range(len(words))]
    return next(iter(get_close_matches(term, stretches, n=1, cutoff=0.75)), None)
