"""The reviews that the page carries: all of them while they fit, and a fair sample of each topic beyond that."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from opinex.report.analysis import Analysis
from opinex.report.tallies import Mention
from opinex.results.records import Record
from opinex.types import Offsets

MAX_EXAMPLE_BYTES = 9_000_000
_EXCERPT_CHARACTERS = 4000
_FIELD_CHARACTERS = 80


class Examples(NamedTuple):
    """`encoded` holds one JSON object per review, safe inside a script element."""

    encoded: list[str]
    complete: bool


class _Candidate(NamedTuple):
    """A review, by its place among the stored records, and what it would be an example of."""

    place: int
    topic: str
    kind: str


class _Mark(NamedTuple):
    """The aspect or the opinion of the review's mention with this number."""

    span: Offsets
    mention: int
    role: str


def choose_examples(analysis: Analysis, topics: Sequence[str]) -> Examples:
    index_of = {topic: index for index, topic in enumerate(topics)}
    chosen: dict[int, str] = {}
    size = 0
    for place, topic, kind in _taking_turns(analysis, topics):
        if place in chosen:
            continue
        record = analysis.record_at(place)
        mentions = [each for each in analysis.mentions(record, place) if each.topic in index_of]
        reason = next(each for each in mentions if each.topic == topic and each.kind == kind)
        example = _example(record, mentions, _excerpt_around(reason.opinion[0], record.text), index_of)
        encoded = str(htmlsafe_json_dumps(example, separators=(",", ":")))
        size += len(encoded) + 1
        if size > MAX_EXAMPLE_BYTES:
            break
        chosen[place] = encoded
    return Examples([chosen[place] for place in sorted(chosen)], complete=size <= MAX_EXAMPLE_BYTES)


def _taking_turns(analysis: Analysis, topics: Sequence[str]) -> Iterator[_Candidate]:
    """A review of each topic and kind, then a second of each, and so on."""
    shuffler = random.Random(0)

    def shuffled(topic: str, kind: str) -> Iterator[_Candidate]:
        places = analysis.tallies.topics[topic].places[kind][:]
        shuffler.shuffle(places)
        return (_Candidate(place, topic, kind) for place in places)

    queues = [shuffled(topic, kind) for topic in topics for kind in sorted(analysis.tallies.topics[topic].places)]
    for turn in zip_longest(*queues):
        yield from filter(None, turn)


def _excerpt_around(centre: int, text: str) -> Offsets:
    latest_start = len(text) - _EXCERPT_CHARACTERS
    start = max(0, min(centre - _EXCERPT_CHARACTERS // 2, latest_start))
    return start, min(len(text), start + _EXCERPT_CHARACTERS)


def _example(record: Record, mentions: list[Mention], excerpt: Offsets, index_of: dict[str, int]) -> dict[str, Any]:
    start, end = excerpt
    shown = [each for each in mentions if start <= each.opinion[0] < end]
    pieces = _pieces(record.text, shown, excerpt)
    if start > 0:
        pieces.insert(0, ["… "])
    if end < len(record.text):
        pieces.append([" …"])
    filled = {name: str(value) for name, value in record.fields.items() if value not in (None, "")}
    return {
        "row": record.row,
        "fields": [f"{name[:_FIELD_CHARACTERS]}: {value[:_FIELD_CHARACTERS]}" for name, value in filled.items()],
        "mentions": [[index_of[each.topic], each.kind] for each in shown],
        "pieces": pieces,
    }


def _pieces(text: str, mentions: list[Mention], excerpt: Offsets) -> list[list[Any]]:
    """The excerpt in pieces, each followed by the marks that cover it: a browser counts offsets in other units."""
    marks = []
    for number, mention in enumerate(mentions):
        if mention.aspect:
            marks.append(_Mark(mention.aspect, number, "aspect"))
        marks.append(_Mark(mention.opinion, number, "opinion"))
    inner_edges = {edge for mark in marks for edge in mark.span if excerpt[0] < edge < excerpt[1]}
    pieces = []
    for start, end in pairwise(sorted({*excerpt, *inner_edges})):
        covering = [[mark.mention, mark.role] for mark in marks if mark.span[0] <= start and end <= mark.span[1]]
        pieces.append([text[start:end], *covering])
    return pieces
