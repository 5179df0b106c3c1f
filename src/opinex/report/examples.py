"""The reviews that the page carries: all of them while they fit, and a fair sample of each topic beyond that."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from opinex.report.analysis import Analysis
from opinex.report.tallies import Mention

MAX_EXAMPLE_BYTES = 9_000_000
_EXCERPT_CHARACTERS = 4000
_FIELD_CHARACTERS = 80


class Examples(NamedTuple):
    """`encoded` holds one JSON object per review, safe inside a script element."""

    encoded: list[str]
    complete: bool


def choose_examples(analysis: Analysis, topics: Sequence[str]) -> Examples:
    index_of = {topic: index for index, topic in enumerate(topics)}
    chosen: dict[int, str] = {}
    size = 0
    for place, topic, sentiment in _in_turns(analysis, topics):
        if place not in chosen:
            record = analysis.record_at(place)
            mentions = [each for each in analysis.mentions(record) if each.topic in index_of]
            centre = next(each.opinion[0] for each in mentions if each[:2] == (topic, sentiment))
            example = _example(record, mentions, centre, index_of)
            encoded = str(htmlsafe_json_dumps(example, separators=(",", ":")))
            size += len(encoded) + 1
            if size > MAX_EXAMPLE_BYTES:
                break
            chosen[place] = encoded
    return Examples([chosen[place] for place in sorted(chosen)], complete=size <= MAX_EXAMPLE_BYTES)


def _in_turns(analysis: Analysis, topics: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """A review of each topic and sentiment, then a second of each, and so on."""
    shuffler = random.Random(0)

    def shuffled(topic: str, sentiment: str) -> Iterator[tuple[int, str, str]]:
        places = analysis.tallies.topics[topic].places[sentiment][:]
        shuffler.shuffle(places)
        return ((place, topic, sentiment) for place in places)

    queues = [
        shuffled(topic, sentiment) for topic in topics for sentiment in sorted(analysis.tallies.topics[topic].places)
    ]
    return (each for turn in zip_longest(*queues) for each in turn if each)


def _example(record: dict[str, Any], mentions: list[Mention], centre: int, index_of: dict[str, int]) -> dict[str, Any]:
    """The text in pieces, each with the mentions that cover it: a browser counts offsets in other units."""
    text = record["text"]
    start = max(0, min(centre - _EXCERPT_CHARACTERS // 2, len(text) - _EXCERPT_CHARACTERS))
    end = min(len(text), start + _EXCERPT_CHARACTERS)
    mentions = [each for each in mentions if start <= each.opinion[0] < end]
    spans = [
        (span, [number, role])
        for number, mention in enumerate(mentions)
        for role, span in (("aspect", mention.aspect), ("opinion", mention.opinion))
        if span
    ]
    cuts = sorted({start, end, *(edge for span, _ in spans for edge in span if start < edge < end)})
    pieces = [[text[a:b], *(mark for span, mark in spans if span[0] <= a and b <= span[1])] for a, b in pairwise(cuts)]
    return {
        "row": record["row"],
        "fields": [
            f"{name[:_FIELD_CHARACTERS]}: {str(value)[:_FIELD_CHARACTERS]}"
            for name, value in record["fields"].items()
            if value not in (None, "")
        ],
        "mentions": [[index_of[each.topic], each.sentiment] for each in mentions],
        "pieces": [["… "]] * (start > 0) + pieces + [[" …"]] * (end < len(text)),
    }
