"""One record of each public labelled format, as an example. Bad records raise `ValueError`."""

import json
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from opinex.results.records import sentiment_named
from opinex.text.segments import span_over, words_of
from opinex.types import Example, Span, Triplet, WordRange

_Labels = Iterable[tuple[WordRange | None, WordRange, str]]
# The Polish sets write the separator three times.
_INDEXED_LINE = re.compile(r"(?P<text>.*?)(?: #### #### )?####\s*(?P<labels>\[[^#]*\])\s*(?P<category>####.*)?")
_TUPLES_TO_JSON = str.maketrans("()'", '[]"')


def indexed_line(line: str) -> Example:
    """ASTE-V2, or DMASTE where a category follows the labels."""
    match = _INDEXED_LINE.fullmatch(line.rstrip())
    if not match:
        raise ValueError("expected words####[([aspect indexes], [opinion indexes], 'POS'), ...]")
    try:
        listed = json.loads(match["labels"].translate(_TUPLES_TO_JSON))
        triplets = msgspec.convert(listed, list[tuple[list[int], list[int], str]])
        labels = [
            (None if aspect == [-1] else (aspect[0], aspect[-1]), (opinion[0], opinion[-1]), tag)
            for aspect, opinion, tag in triplets
        ]
    except (ValueError, IndexError, RecursionError):
        raise ValueError("the labels are not of the form [([1, 2], [4], 'POS'), ...]") from None
    if match["category"]:
        return example_of_words(match["text"], labels, "phrase", one_sentence=False)
    return example_of_words(match["text"], labels, "word")


class _D1Triple(msgspec.Struct):
    target_tags: str
    opinion_tags: str
    sentiment: str


class _D1(msgspec.Struct):
    sentence: str
    triples: list[_D1Triple]


def d1_record(record: Any) -> Example:
    parsed = msgspec.convert(record, _D1)
    labels = [
        (aspect, opinion, triple.sentiment)
        for triple in parsed.triples
        for aspect in _tagged_ranges(triple.target_tags)
        for opinion in _tagged_ranges(triple.opinion_tags)
    ]
    return example_of_words(parsed.sentence, labels, "word")


def _tagged_ranges(tagged: str) -> list[WordRange]:
    tags = "".join(word[-1] for word in tagged.split())
    if not re.fullmatch("[BIO]*", tags):
        raise ValueError(r"every tagged word must end in \B, \I or \O")
    return [(match.start(), match.end() - 1) for match in re.finditer("[BI]I*", tags)]


class _AsoteTerm(msgspec.Struct):
    start: int
    end: int


class _AsoteOpinion(msgspec.Struct):
    aspect_term: _AsoteTerm
    opinion_term: _AsoteTerm | None = None
    polarity: str = ""


class _Asote(msgspec.Struct):
    words: list[str]
    opinions: list[_AsoteOpinion] = []


def asote_record(record: Any) -> Example:
    """One aspect of a sentence. An aspect without an opinion is no triplet."""
    parsed = msgspec.convert(record, _Asote)
    labels = [
        ((each.aspect_term.start, each.aspect_term.end - 1), (term.start, term.end - 1), each.polarity)
        for each in parsed.opinions
        if (term := each.opinion_term)
    ]
    text = " ".join(parsed.words)
    if text.split() != parsed.words:
        raise ValueError("a word is empty or holds a space")
    return example_of_words(text, labels, "word")


class _MemdTerm(msgspec.Struct):
    start: int = msgspec.field(name="from")
    end: int = msgspec.field(name="to")

    @property
    def words(self) -> WordRange | None:
        return None if self.start == -1 else (self.start, self.end - 1)


class _MemdQuadruple(msgspec.Struct):
    aspect: _MemdTerm
    opinion: _MemdTerm
    sentiment: str


class _Memd(msgspec.Struct):
    raw_words: str
    quadruples: list[_MemdQuadruple]


def memd_record(record: Any) -> Example:
    """An implicit opinion is no triplet."""
    parsed = msgspec.convert(record, _Memd)
    labels = [
        (each.aspect.words, opinion, each.sentiment) for each in parsed.quadruples if (opinion := each.opinion.words)
    ]
    return example_of_words(parsed.raw_words, labels, "term")


def example_of_words(text: str, labels: _Labels, style: str, *, one_sentence: bool = True) -> Example:
    words = words_of(Example(text, pretokenised=True))

    def span(indexes: WordRange) -> Span:
        if not 0 <= indexes[0] <= indexes[1] < len(words):
            raise ValueError(f"words {indexes[0]} to {indexes[1]} are no span of a text with {len(words)} words")
        return span_over(indexes, words, text)

    triplets = tuple(
        Triplet(aspect and span(aspect), span(opinion), sentiment_named(name)) for aspect, opinion, name in labels
    )
    return Example(text, triplets, pretokenised=True, one_sentence=one_sentence, style=style)
