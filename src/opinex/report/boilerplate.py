"""Words that a site puts into its reviews, such as a badge: noticing them, and leaving them out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import regex

from opinex.errors import OpinexError
from opinex.report.phrases import UNSPACED_LETTER
from opinex.results.records import Record
from opinex.types import Span, Triplet

_SPACED_LETTER = rf"[\w--{UNSPACED_LETTER}]"
_SPELLINGS = {" ": r"(?:\s|&nbsp;)+", "&": "&(?:amp;)?", **dict.fromkeys("'’", "(?:['’]|&#0?39;|&#x27;|&apos;)")}
# A badge is set off from the review. A whole sentence needs three words, since many begin with "Great product."
_OPENING = re.compile(
    r"\W{0,8}(\w[^|\]\n.!?。:：]{2,120}?)\s{0,4}(?:[|\]\n:：]|\s[-–—•]\s|(?P<stop>[.!?](?=[\s\])])|。))\W{0,12}\w"
)
_MIN_SENTENCE_WORDS = 3
_MIN_REVIEWS, _MIN_SHARE = 3, 0.05
_MOST_OPENINGS = 20_000


class Ignored:
    """Whole words match, in any letter case."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self.phrases = list(dict.fromkeys(" ".join(phrase.split()) for phrase in phrases))
        if "" in self.phrases:
            raise OpinexError("`ignore=` needs the words to leave out, and one of its phrases is empty.")
        self._patterns = {phrase: _pattern(phrase) for phrase in self.phrases}
        self._found: set[str] = set()

    @property
    def never_found(self) -> list[str]:
        return [phrase for phrase in self.phrases if phrase not in self._found]

    def hidden(self, text: str) -> str:
        """With spaces in the place of the phrases, so that every offset stays."""
        stretches = []
        for phrase, pattern in self._patterns.items():
            if found := [match.span() for match in pattern.finditer(text)]:
                self._found.add(phrase)
                stretches += found
        if not stretches:
            return text
        characters = list(text)
        for start, end in stretches:
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def removed_from(self, record: Record) -> Record:
        """Without the findings whose opinion lies in a phrase. An aspect that lies in one becomes implicit."""
        seen = self.hidden(record.text)
        if seen == record.text:
            return record

        def visible(span: Span | None) -> Span | None:
            if not span:
                return None
            whole = record.text[span.start : span.end]
            # The model that read the hidden text has spaces in a span that reaches across a phrase.
            is_visible = span.text != whole or 2 * _letters(seen[span.start : span.end]) > _letters(whole)
            return Span(whole, span.start, span.end) if is_visible else None

        kept: list[Triplet] = [
            replace(each, aspect=visible(each.aspect), opinion=opinion)
            for each in record.triplets
            if (opinion := visible(each.opinion))
        ]
        return replace(record, triplets=tuple(kept))


def _letters(text: str) -> int:
    return len("".join(text.split()))


def _pattern(phrase: str) -> regex.Pattern[str]:
    edge = rf"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
    body = "".join(_SPELLINGS.get(character) or regex.escape(character) for character in phrase)
    return regex.compile(edge + body + edge, regex.IGNORECASE | regex.V1)


class Openings:
    """Counts the words that reviews begin with."""

    def __init__(self) -> None:
        self._reviews: Counter[str] = Counter()
        self._with_findings: Counter[str] = Counter()

    def see(self, text: str, triplets: Sequence[Triplet]) -> None:
        match = _OPENING.match(text, len(text) - len(text.lstrip()))
        if not match or (match["stop"] not in (None, "。") and len(match[1].split()) < _MIN_SENTENCE_WORDS):
            return
        opening = " ".join(match[1].split())
        self._reviews[opening] += 1
        self._with_findings[opening] += any(each.opinion.start < match.end(1) for each in triplets)
        if len(self._reviews) > _MOST_OPENINGS:
            self._reviews = Counter(dict(self._reviews.most_common(_MOST_OPENINGS // 2)))
            self._with_findings = Counter({each: self._with_findings[each] for each in self._reviews})

    def shared(self, reviews: int) -> dict[str, Any] | None:
        """Of the common openings, the one that gave most findings, since it bends the figures most."""
        common = [each for each, count in self._reviews.items() if count >= max(_MIN_REVIEWS, _MIN_SHARE * reviews)]
        opening = max(common, key=lambda each: (self._with_findings[each], self._reviews[each], each), default=None)
        return {"phrase": opening, "reviews": self._reviews[opening]} if opening else None
