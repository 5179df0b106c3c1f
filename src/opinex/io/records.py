"""Our own JSON Lines: a label record is a result record without confidences."""

import json
import re
from typing import Any

import msgspec

from opinex.io.public_formats import sentiment_named
from opinex.types import Example, Span, Triplet

# Characters that UTF-8 cannot hold, that some readers take for line ends, or that steer a terminal.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class _Triplet(msgspec.Struct):
    opinion: Span
    sentiment: str
    aspect: Span | None = None
    confidence: float = 1.0


class _Record(msgspec.Struct):
    text: str
    triplets: list[_Triplet]
    pretokenised: bool = False
    one_sentence: bool = False
    style: str | None = None
    error: str | None = None


def json_line(record: dict[str, Any]) -> str:
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(record, ensure_ascii=False)) + "\n"


def example_of_record(record: Any) -> Example:
    # Not strict, since data frames write the offset 4 as 4.0.
    parsed = msgspec.convert(record, _Record, strict=False)
    if parsed.error:
        raise ValueError(f"this row was not read when it was extracted ({parsed.error})")
    triplets = tuple(
        Triplet(
            each.aspect and checked_span(each.aspect, parsed.text),
            checked_span(each.opinion, parsed.text),
            sentiment_named(each.sentiment),
            each.confidence,
        )
        for each in parsed.triplets
    )
    return Example(parsed.text, triplets, parsed.pretokenised, parsed.one_sentence, parsed.style)


def checked_span(span: Span, text: str) -> Span:
    """The span without white space at its edges, which a mouse selection often takes along."""
    found = text[span.start : span.end]
    if not 0 <= span.start < span.end <= len(text) or found != span.text or not found.strip():
        raise ValueError(f"the text at {span.start}-{span.end} is {found!r}, not the span {span.text!r}")
    start = span.end - len(found.lstrip())
    return Span(found.strip(), start, start + len(found.strip()))


def label_record(example: Example) -> dict[str, Any]:
    triplets = [triplet.to_dict() for triplet in example.triplets]
    for triplet in triplets:
        del triplet["confidence"]
    optional = {
        "pretokenised": example.pretokenised,
        "one_sentence": example.one_sentence,
        "style": example.style,
    }
    return {
        "text": example.text,
        "triplets": triplets,
        **{key: value for key, value in optional.items() if value},
    }
