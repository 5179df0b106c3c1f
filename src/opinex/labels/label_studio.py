"""Label Studio's tasks and exports. An opinion's label is its kind, and a link joins it to its aspect."""

from collections.abc import Iterable
from typing import Any

import msgspec

from opinex.labels.links import Link, Marks, linked_triplets
from opinex.results.records import checked_span
from opinex.text.alphabets import has_other_script
from opinex.types import Example, Span, Triplet

CONFIGURATION = """\
<View>
  <Header size="5" value="Mark aspects, and opinions by sentiment. Link each opinion to its aspect, if it has one."/>
  <Labels name="label" toName="text">
    <Label value="Aspect" background="#566070" hotkey="1"/>
    <Label value="Positive" background="#1f62ad" hotkey="2"/>
    <Label value="Neutral" background="#8a6d00" hotkey="3"/>
    <Label value="Negative" background="#b34a00" hotkey="4"/>
    <Label value="Request" background="#6b3fa0" hotkey="5"/>
  </Labels>
  <Text name="text" value="$text" granularity="word"/>
</View>
"""


def configuration_for(texts: Iterable[str]) -> str:
    """A selection that snaps to words would take a whole clause of Chinese, and a Korean word with its particle."""
    by_character = any(map(has_other_script, texts))
    return CONFIGURATION.replace('granularity="word"', 'granularity="symbol"') if by_character else CONFIGURATION


class Unlabelled(Exception):
    """A task that nobody has finished; it says nothing about its text."""


def task_of(text: str, triplets: Iterable[Triplet], model: str) -> dict[str, Any]:
    regions: dict[tuple[Span, str], str] = {}
    links = []
    for triplet in triplets:
        opinion = regions.setdefault((triplet.opinion, triplet.kind.title()), f"span{len(regions)}")
        if triplet.aspect:
            aspect = regions.setdefault((triplet.aspect, "Aspect"), f"span{len(regions)}")
            links.append({"type": "relation", "from_id": opinion, "to_id": aspect, "direction": "right", "labels": []})
    spans = [
        {
            "id": name,
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {"start": span.start, "end": span.end, "text": span.text, "labels": [label]},
        }
        for (span, label), name in regions.items()
    ]
    return {"data": {"text": text}, "predictions": [{"model_version": model, "result": [*spans, *links]}]}


class _Value(msgspec.Struct):
    start: int = 0
    end: int = 0
    text: str | None = None
    labels: list[str] = []


class _Result(msgspec.Struct):
    type: str
    id: str | None = None
    # Its form depends on the type: a note's text is a list.
    value: Any = None
    from_id: str | None = None
    to_id: str | None = None
    labels: list[str] | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Data(msgspec.Struct):
    text: str


class _Task(msgspec.Struct):
    data: _Data
    annotations: list[_Annotation] = []


def example_of_task(record: Any) -> Example:
    """From the annotation marked as ground truth, or else the last one."""
    task = msgspec.convert(record, _Task)
    finished = sorted((each for each in task.annotations if not each.was_cancelled), key=lambda each: each.ground_truth)
    if not finished:
        raise Unlabelled
    text, results = task.data.text, finished[-1].result
    marks: Marks = {each.id: _mark(each.value, text) for each in results if each.type == "labels" and each.value}
    links = [
        Link(each.from_id, each.to_id, next(iter(each.labels or ()), None))
        for each in results
        if each.type == "relation"
    ]
    return Example(text, linked_triplets(marks, links))


def _mark(stored: Any, text: str) -> tuple[Span, str]:
    value = msgspec.convert(stored, _Value)
    span = checked_span(Span(text[value.start : value.end], value.start, value.end), text)
    if value.text and _words(value.text) != _words(span.text):
        raise ValueError(f"the text at {value.start}-{value.end} is {span.text!r}, but {value.text!r} was marked")
    return span, next(iter(value.labels), "")


def _words(text: str) -> list[str]:
    """An export can spell a line break in a span's text as a backslash and an n."""
    return text.replace("\\n", " ").split()
