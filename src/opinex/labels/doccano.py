"""doccano's JSONL(relation) export."""

from typing import Any

import msgspec

from opinex.labels.links import Link, Marks, linked_triplets
from opinex.results.records import checked_span
from opinex.types import Example, Span


class _Entity(msgspec.Struct):
    id: int
    label: str
    start: int = msgspec.field(name="start_offset")
    end: int = msgspec.field(name="end_offset")


class _Relation(msgspec.Struct):
    from_id: int
    to_id: int
    type: str | None = None


class _Document(msgspec.Struct):
    text: str
    entities: list[_Entity]
    relations: list[_Relation] = []


def example_of_document(record: Any) -> Example:
    document = msgspec.convert(record, _Document)
    text = document.text
    marks: Marks = {
        each.id: (checked_span(Span(text[each.start : each.end], each.start, each.end), text), each.label)
        for each in document.entities
    }
    links = (Link(each.from_id, each.to_id, each.type) for each in document.relations)
    return Example(text, linked_triplets(marks, links))
