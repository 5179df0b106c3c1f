"""One line of ACOS or ASQP, as an example. The category is left out, and an implicit opinion is no triplet."""

import ast
import re
import warnings
from dataclasses import replace

import msgspec

from opinex.labels.public_formats import example_of_words
from opinex.results.records import sentiment_named
from opinex.text.search import find_term, nearest_pair
from opinex.types import Example, Span, Triplet, WordRange

ACOS_LINE = re.compile(r"[^\t]+\t-?\d+,-?\d+ \S+ \d -?\d+,-?\d+")
ASQP_LABELS = re.compile(r"""####\s*\[\s*[\[(]\s*['"]""")
_ACOS_QUADRUPLE = re.compile(r"(-?\d{1,9}),(-?\d{1,9}) \S+ ([012]) (-?\d{1,9}),(-?\d{1,9})")
_ACOS_SENTIMENTS = ("negative", "neutral", "positive")
_IMPLICIT = "NULL"


def acos_line(line: str) -> Example:
    text, *quadruples = line.rstrip().split("\t")
    labels = []
    for quadruple in quadruples:
        if not (match := _ACOS_QUADRUPLE.fullmatch(quadruple.strip())):
            raise ValueError(f"{quadruple[:80]!r} is not of the form 1,2 CATEGORY 0 3,4, with a sentiment from 0 to 2")
        if opinion := _word_range(match[4], match[5]):
            labels.append((_word_range(match[1], match[2]), opinion, _ACOS_SENTIMENTS[int(match[3])]))
    # One pair may be listed under several categories.
    return example_of_words(text, dict.fromkeys(labels), "term")


def _word_range(start: str, end: str) -> WordRange | None:
    return None if start == "-1" else (int(start), int(end) - 1)


def asqp_line(line: str) -> Example:
    """The terms are words, not places. Of several places, the two that lie closest are taken."""
    text, _, written = line.rstrip().rpartition("####")
    example = Example(text, pretokenised=True, one_sentence=True, style="term")
    triplets = []
    for aspect, _, sentiment, opinion in _listed(written):
        if opinion != _IMPLICIT:
            opinions = _places(opinion, text)
            pair = (None, opinions[0]) if aspect == _IMPLICIT else nearest_pair(_places(aspect, text), opinions)
            triplets.append(Triplet(pair[0], pair[1], sentiment_named(sentiment)))
    # In a text that was never split into words, punctuation clings to the terms.
    spaced = all(_between_spaces(span, text) for each in triplets for span in (each.aspect, each.opinion) if span)
    return replace(example, triplets=tuple(dict.fromkeys(triplets)), pretokenised=spaced)


def _listed(written: str) -> list[tuple[str, str, str, str]]:
    try:
        # Python warns of a stray backslash in a term.
        with warnings.catch_warnings(action="ignore"):
            return msgspec.convert(ast.literal_eval(written.strip()), list[tuple[str, str, str, str]])
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            "expected words####[['aspect', 'category', 'sentiment', 'opinion'], ...]; "
            "labels without an opinion give no triplets"
        ) from None


def _places(term: str, text: str) -> list[Span]:
    spans = find_term(term.strip(), text).spans if term.strip() else []
    if not spans:
        raise ValueError(f"{term[:80]!r} is not in the text")
    return [span for span in spans if _between_spaces(span, text)] or spans


def _between_spaces(span: Span, text: str) -> bool:
    return not (text[max(span.start - 1, 0) : span.start] + text[span.end : span.end + 1]).strip()
