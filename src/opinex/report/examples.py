"""The reviews that the page carries: all of them while they fit, and a fair sample of each topic beyond that."""

import random
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from opinex.report.analysis import Analysis
from opinex.report.links import filter_key
from opinex.report.shown_text import Rewritten, without_markup
from opinex.report.tallies import Mention
from opinex.types import Offsets

MAX_EXAMPLE_BYTES = 9_000_000
MAX_REVIEW_CHARACTERS = 50_000
_CONTEXT_CHARACTERS = 200
_FIELD_CHARACTERS = 80
_TWO_UNITS_LONG = re.compile("[\U00010000-\U0010ffff]")

# For each topic, its number on the page and the numbers of its subtopics.
_Numbers = dict[str, tuple[int, dict[str | None, int]]]


class Examples(NamedTuple):
    """`encoded` holds one JSON object per review. `shortened` counts those that are too long to carry whole."""

    encoded: list[str]
    complete: bool
    shortened: int
    # By file and row, which is how a quote names its review.
    languages: dict[tuple[str | None, int], str | None]


def script_json(values: object) -> Markup:
    """JSON that is safe inside a script element."""
    return htmlsafe_json_dumps(values, separators=(",", ":"), ensure_ascii=False)


def choose_examples(analysis: Analysis, topics: dict[str, list[str]]) -> Examples:
    """`topics` are those that the page lists, each with its subtopics."""
    numbers: _Numbers = {
        topic: (number, {name: index for index, name in enumerate(subtopics)})
        for number, (topic, subtopics) in enumerate(topics.items())
    }
    chosen: dict[int, str] = {}
    languages = {}
    size = shortened = 0
    for place in _taking_turns(analysis, list(topics)):
        if place in chosen:
            continue
        example = _example(analysis, place, numbers)
        encoded = str(script_json(example))
        size += len(encoded.encode(errors="replace")) + 1
        if size > MAX_EXAMPLE_BYTES:
            break
        chosen[place] = encoded
        shortened += "shortened" in example
        languages[example.get("file"), example["row"]] = example.get("language")
    return Examples([chosen[place] for place in sorted(chosen)], size <= MAX_EXAMPLE_BYTES, shortened, languages)


def _taking_turns(analysis: Analysis, topics: Sequence[str]) -> Iterator[int]:
    """The place of a review of each topic and kind and of any review at all, then of a second of each, and so on."""
    shuffler = random.Random(0)
    tallies = [analysis.tallies.topics[topic] for topic in topics]
    queues = [*(tally.places[kind][:] for tally in tallies for kind in sorted(tally.places)), analysis.places[:]]
    for queue in queues:
        shuffler.shuffle(queue)
    for turn in zip_longest(*queues):
        yield from (place for place in turn if place is not None)


def _example(analysis: Analysis, place: int, numbers: _Numbers) -> dict[str, Any]:
    record = analysis.record_at(place)
    text, mentions = record.text, [each for each in analysis.mentions(record, place) if each.topic in numbers]
    if len(text) > MAX_REVIEW_CHARACTERS:
        text, mentions = _shortened(text, mentions)
    shortened = text != record.text
    text, mentions = _rewritten(without_markup(text), mentions)
    long_characters = [match.start() for match in _TWO_UNITS_LONG.finditer(text)]

    def as_a_browser_counts(span: Offsets | None) -> list[int] | None:
        return [edge + bisect_left(long_characters, edge) for edge in span] if span else None

    def finding(mention: Mention) -> list[Any]:
        number, subtopics = numbers[mention.topic]
        spans = map(as_a_browser_counts, (mention.opinion, mention.aspect))
        return [number, subtopics.get(mention.subtopic), mention.kind, *spans]

    group, day, rating = analysis.facets.place(record.fields)
    cells = (record.fields.get(column) for column in dict.fromkeys(analysis.facets.columns.values()))
    optional = {
        "file": record.file,
        "language": record.language,
        "group": group and filter_key(group),
        "day": day and day.isoformat(),
        "rated": rating is not None,
        "shortened": shortened,
    }
    return {
        "row": record.row,
        "text": text,
        "fields": ["" if cell is None else str(cell)[:_FIELD_CHARACTERS] for cell in cells],
        "findings": list(map(finding, mentions)),
        **{name: value for name, value in optional.items() if value},
    }


def _shortened(text: str, mentions: list[Mention]) -> tuple[str, list[Mention]]:
    """The opening, and a passage for each figure that counts the review."""
    counted = list({(each.topic, each.subtopic, each.kind): each for each in reversed(mentions)}.values())
    cuts, kept = [], MAX_REVIEW_CHARACTERS
    for start, end in sorted(span for each in counted for span in (each.aspect, each.opinion) if span):
        if start - _CONTEXT_CHARACTERS > kept:
            cuts.append((kept, start - _CONTEXT_CHARACTERS, " … "))
        kept = max(kept, end + _CONTEXT_CHARACTERS)
    if kept < len(text):
        cuts.append((kept, len(text), " …"))
    return _rewritten(Rewritten(text, cuts), counted) if cuts else (text, mentions)


def _rewritten(change: Rewritten, mentions: list[Mention]) -> tuple[str, list[Mention]]:
    return change.text, [
        each._replace(aspect=each.aspect and change.moved(each.aspect), opinion=change.moved(each.opinion))
        for each in mentions
    ]
