"""A row of an export with its triplets, and its form as JSON."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import msgspec

from opinex.files.reviews import Review
from opinex.result import Result
from opinex.types import (
    SENTIMENT_OF_TAG,
    SENTIMENTS,
    Kind,
    Sentiment,
    Span,
    Triplet,
    loading_old_pickles,
    triplet_of_kind,
)

# Characters that UTF-8 cannot hold, that some readers take for line ends, or that steer a terminal.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_JSON = json.JSONEncoder(ensure_ascii=False)
_SIGNS = {"+": "POS", "-": "NEG"}
_REQUEST_NAMES = ("request", "!")


@loading_old_pickles
@dataclass(frozen=True, slots=True)
class Record:
    """One row of an export, with what was found in it.

    Attributes:
        row: The row's number in the input, counted from 1 without the header.
        text: The review. The triplets' offsets point into it.
        fields: The row's other columns.
        model: The name of the model that read it.
        triplets: The findings, in reading order.
        error: Why the row could not be read, or `None`.
        file: The input file's name, in a run over several files.
        language: The text's ISO 639 code, or `None` where it is too short to tell.
        unread: Whether no model read the text, because none is made for its language. Its `model` is then "none".
        unsuited: Whether its model read the text although it is not made for that language, as a named model does.
    """

    row: int
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    model: str = "unknown"
    triplets: tuple[Triplet, ...] = ()
    error: str | None = None
    file: str | None = None
    language: str | None = None
    unread: bool = False
    unsuited: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The record as it stands in a JSON Lines file."""
        return {
            **({"file": self.file} if self.file else {}),
            "row": self.row,
            "text": self.text,
            "fields": self.fields,
            "model": self.model,
            "triplets": [triplet.to_dict() for triplet in self.triplets],
            "language": self.language,
            **({"unread": True} if self.unread else {}),
            **({"unsuited": True} if self.unsuited else {}),
            **({"error": self.error} if self.error else {}),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The opposite of `to_dict`, without any check that the spans lie in the text."""
        return msgspec.convert(values, cls)


def record_of(review: Review, model: str, triplets: Iterable[Triplet], file: str | None = None) -> Record:
    return Record(review.row, review.text, review.fields, model, tuple(triplets), review.error, file)


def record_of_result(review: Review, result: Result, file: str | None = None) -> Record:
    return replace(record_of(review, result.model, result, file), language=result.language, unread=result.unread)


def marked_if_unsuited(record: Record, languages: Container[str]) -> Record:
    """`languages` are those that the loaded models are made for, which a model's name does not tell a later report."""
    is_unsuited = record.language and record.language not in languages and not record.unread
    return replace(record, unsuited=True) if is_unsuited else record


def record_line(record: Record) -> str:
    return json_line(record.to_dict())


def line_around_fields(record: Record) -> tuple[str, str]:
    """With `json_text` of the fields between them, these are the record's line."""
    # No string before the key can pass for it, since a string's quotes are escaped.
    before, key, after = record_line(replace(record, fields={})).partition('"fields": {}')
    return before + key.removesuffix("{}"), after


def record_of_line(line: bytes) -> Record:
    """For the lines that this run, or the one that it resumes, wrote itself."""
    return Record.from_dict(json.loads(line))


def json_line(values: Mapping[str, Any]) -> str:
    return json_text(values) + "\n"


def json_text(values: Mapping[str, Any]) -> str:
    text = _JSON.encode(values)
    # The search takes as long as the encoding.
    if text.isascii() and "\x7f" not in text:
        return text
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class StoredTriplet(msgspec.Struct):
    """A triplet in a file that someone may have edited."""

    opinion: Span
    sentiment: str
    aspect: Span | None = None
    confidence: float = 1.0
    request: bool | None = None

    def checked(self, text: str) -> Triplet:
        aspect, opinion = self.aspect and checked_span(self.aspect, text), checked_span(self.opinion, text)
        return triplet_of_kind(aspect, opinion, kind_named(self.sentiment, request=bool(self.request)), self.confidence)


def checked_span(span: Span, text: str) -> Span:
    """The span without white space at its edges, which a mouse selection often takes along."""
    found = text[span.start : span.end]
    if not 0 <= span.start < span.end <= len(text) or found != span.text or not found.strip():
        raise ValueError(f"the text at {span.start}-{span.end} is {found!r}, not the span {span.text!r}")
    start = span.end - len(found.lstrip())
    return Span(found.strip(), start, start + len(found.strip()))


def sentiment_named(name: str) -> Sentiment:
    spelled = _SIGNS.get(name.strip(), name.strip())
    for sentiment in SENTIMENTS:
        if spelled.lower() == sentiment or SENTIMENT_OF_TAG.get(spelled.upper()) == sentiment:
            return sentiment
    raise ValueError(f"{name!r} is no sentiment; use positive, neutral or negative")


def kind_named(name: str, *, request: bool = False) -> Kind:
    """A request is marked apart from its sentiment, or is named in the sentiment's place."""
    if name.strip().lower() in _REQUEST_NAMES:
        return "request"
    sentiment = sentiment_named(name)
    if request and sentiment != "negative":
        raise ValueError(f"a request is negative, not {sentiment}; change the sentiment or clear the request")
    return "request" if request else sentiment
