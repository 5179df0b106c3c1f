"""M-ABSA: the same review sentences in many languages, with people's aspects and sentiments but no opinions."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from opinex.results.records import sentiment_named
from opinex.text.search import find_term
from opinex.types import Example, Span, Triplet
from recipes.english.held_out import HeldOut
from recipes.english.public_texts import AIR_TRAVEL, lines_of, public_file

LANGUAGES = "ar da de es fr hi hr id ja ko nl pt ru sk sv th tr vi zh".split()
DOMAINS = ("hotels", "courses")
# The last lines of the hotels' train split are our dev split.
DEV_LINES = 150
# A term may hold an apostrophe that is not escaped, so the labels are no Python literal.
_LABEL = re.compile(r"""\[['"](.*?)['"], '([^']*)', '(positive|negative|neutral)'[,\]]""")

Split = Literal["train", "dev", "test"]


class Line(NamedTuple):
    """The whole text stands in for each opinion. `whole` says whether every aspect was found in the text."""

    number: int
    example: Example
    categories: tuple[str, ...]
    whole: bool


def file_of(domain: str, language: str, split: Split) -> str:
    return f"m-absa/{domain}/{language}/{'test' if split == 'test' else 'train'}.txt"


def split_of(data: Path, domain: str, language: str, split: Split) -> list[Line]:
    """A train split leaves out, in every language, the lines whose English is scored or is about flying."""
    lines = _lines(data, file_of(domain, language, split))
    if split == "test":
        return lines
    if split == "dev":
        return lines[-DEV_LINES:] if domain == "hotels" else []
    english = _lines(data, file_of(domain, "en", split))
    return [
        line
        for line, original in zip(lines, english, strict=True)
        if original.example not in scored(data) and not AIR_TRAVEL.search(original.example.text)
    ]


@cache
def scored(data: Path) -> HeldOut:
    splits: tuple[Split, ...] = ("dev", "test")
    return HeldOut(
        line.example.text for domain in DOMAINS for split in splits for line in split_of(data, domain, "en", split)
    )


@cache
def _lines(data: Path, file: str) -> list[Line]:
    return [line_of(number, line) for number, line in enumerate(lines_of(public_file(data, file)), 1)]


def line_of(number: int, line: str) -> Line:
    text, _, written = line.partition("####")
    triplets, categories, whole = [], [], True
    for term, category, sentiment in _LABEL.findall(written.removeprefix("[")):
        named = term.strip() not in ("NULL", "")
        aspect = next(iter(find_term(term.strip().replace("\\'", "'"), text).spans), None) if named else None
        whole &= named == bool(aspect)
        triplets.append(Triplet(aspect, Span(text, 0, len(text)), sentiment_named(sentiment)))
        categories.append(category)
    return Line(number, Example(text, tuple(triplets), one_sentence=True), tuple(categories), whole)
