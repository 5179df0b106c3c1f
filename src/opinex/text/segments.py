"""Cuts a text into sentences of words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import nupunkt

from opinex.text.markup import BLOCK_TAG, NO_WORD
from opinex.types import Example, Offsets, Span, Splitter, WordRange

_LETTER = r"[\w\u00ad\u0300-\u036f]"
_APOSTROPHE = r"(?:['’´`]|&\#0?39;|&\#x27;|&\#8217;|&apos;|&rsquo;)"
_CLITIC = rf"{_APOSTROPHE}(?i:s|m|d|ll|re|ve)\b"
# The first two branches only save time: they take plain words and spaces before the other branches are tried.
_WORD = re.compile(
    rf"""
    (?P<plain>[a-zA-Z]++)(?:[ ]|(?=[,.]))
    | [ ]
    | {NO_WORD}
    | (?P<word>
        (?<=\w){_CLITIC}
        | &\#?\w{{2,8}};
        | {_LETTER}+ (?: (?: - | (?!{_CLITIC}){_APOSTROPHE} | (?<=\d)[.,:/](?=\d) ) {_LETTER}+ )*
        | (?P<mark>\S)(?P=mark)*
    )""",
    re.VERBOSE,
)
_SPACED_WORD = re.compile(r"(?P<word>\S+)")
# A single line break before a small letter is a wrapped line, not the end of a sentence.
_LINE_END = r"(?:\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029])"
_HARD_BREAK = re.compile(rf"{BLOCK_TAG}|(?>{_LINE_END})(?![ \t]*+[a-z])")
_ADDRESS = r"(?:https?://|www\.|@)[^\s<]+|\w{1,63}\.(?i:com|org|net|edu|gov|co|io)\b[^\s<]*"
# Two letters come before it, so that "3.5" and "e.g." stay whole.
_UNSPACED_STOP = re.compile(rf"\b(?:{_ADDRESS}|(?P<ending>[^\W\d]{{2,63}}[.!?])(?=(?P<next>[^\W\d]{{1,63}})))")
_STOP_BEFORE_LETTER = re.compile(r"[.!?][^\W\d]")
_INNER_STOP = re.compile(r"[.!?…]\s*+\S")
_STOP = re.compile(r"([!?]|[.…]+)")
_STOPS_SEEN_AT_EACH_END = 32
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{2 * _STOPS_SEEN_AT_EACH_END},}}")


def words_of(example: Example, splitter: Splitter = "english") -> list[Offsets]:
    """The words of a text. Markup and invisible characters are no words."""
    if splitter == "any-script":
        # Imported here, since its patterns take a moment to compile and English needs none of them.
        from opinex.text.scripts import words_in_any_script

        if not example.pretokenised:
            return words_in_any_script(example.text)
    pattern = _SPACED_WORD if example.pretokenised else _WORD
    return [match.span(group) for match in pattern.finditer(example.text) if (group := match.lastindex)]


def sentences_of(example: Example, splitter: Splitter = "english") -> list[list[Offsets]]:
    """Every word of the text, once, grouped into sentences."""
    words = words_of(example, splitter)
    if example.one_sentence:
        return [words] if words else []
    starts = [start for start, _ in words]
    unspaced = () if example.pretokenised else _starts_after_unspaced_stops(example.text)
    places = [*_sentence_starts(example.text), *unspaced]
    if splitter == "any-script":
        from opinex.text.scripts import starts_after_other_stops

        places += starts_after_other_stops(example.text)
    cuts = {0, len(words), *(bisect_left(starts, start) for start in places)}
    return [words[first:stop] for first, stop in pairwise(sorted(cuts))]


def _sentence_starts(text: str) -> Iterator[int]:
    breaks = [0, *(match.end() for match in _HARD_BREAK.finditer(text)), len(text)]
    for start, end in pairwise(breaks):
        if not _INNER_STOP.search(text, start, end):
            yield start
            continue
        for offset, _ in nupunkt.sent_spans(_LONG_RUN.sub(_without_inner_stops, text[start:end])):
            yield start + offset


def _without_inner_stops(run: re.Match[str]) -> str:
    """At each stop nupunkt reads on to the next space, which takes quadratic time. It only cuts at the last one."""
    parts = _STOP.split(run[0])
    inner = slice(2 * _STOPS_SEEN_AT_EACH_END + 1, -2 * _STOPS_SEEN_AT_EACH_END, 2)
    parts[inner] = ["_" * len(stop) for stop in parts[inner]]
    return "".join(parts)


def _starts_after_unspaced_stops(text: str) -> Iterator[int]:
    """nupunkt needs a space after a stop, so it is asked about the two words with one put in."""
    if not _STOP_BEFORE_LETTER.search(text):
        return
    for match in _UNSPACED_STOP.finditer(text):
        if match["ending"] and len(nupunkt.sent_spans(f"{match['ending']} {match['next']}")) > 1:
            yield match.end()


def words_under(span: Span, words: Sequence[Offsets]) -> WordRange | None:
    """The words that a span touches, or `None` if it touches none."""
    first = bisect_right(words, span.start, key=lambda word: word[1])
    last = bisect_left(words, span.end, key=lambda word: word[0]) - 1
    return (first, last) if first <= last else None


def span_over(word_range: WordRange, words: Sequence[Offsets], text: str) -> Span:
    start, end = words[word_range[0]][0], words[word_range[1]][1]
    return Span(text[start:end], start, end)
