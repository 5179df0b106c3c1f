"""The values that pass between all parts of opinex."""

from dataclasses import MISSING, dataclass, fields
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeVar

MAX_TEXT_CHARACTERS = 2_000_000
NO_MODEL = "none"
"""Stands in the place of a model's name where no model read a text."""

File = str | PathLike[str]

Sentiment = Literal["positive", "neutral", "negative"]
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "neutral", "negative")
Kind = Literal["positive", "neutral", "negative", "request"]
KINDS: tuple[Kind, ...] = (*SENTIMENTS, "request")
Splitter = Literal["english", "any-script"]
"""How a model cuts a text into sentences and words. A model folder names its own."""
SENTIMENT_OF_TAG: dict[str, Sentiment] = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}

_Class = TypeVar("_Class", bound=type)


def loading_old_pickles(cls: _Class) -> _Class:
    """Fields that a pickle lacks get their defaults. It goes above `dataclass`, which may replace `__setstate__`."""

    def set_state(self: Any, state: list[Any] | dict[str, Any]) -> None:
        own = fields(self)
        values = state if isinstance(state, dict) else dict(zip((each.name for each in own), state, strict=False))
        defaults = {
            each.name: each.default if each.default_factory is MISSING else each.default_factory()
            for each in own
            if each.name not in values
        }
        for name, value in (defaults | values).items():
            object.__setattr__(self, name, value)

    cls.__setstate__ = set_state  # type: ignore[attr-defined]
    return cls


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a text: `text == source[start:end]`, counted in code points."""

    text: str
    start: int
    end: int


@loading_old_pickles
@dataclass(frozen=True, slots=True)
class Triplet:
    """One finding in a text.

    Attributes:
        aspect: What was talked about, or `None` where the text leaves it implicit.
        opinion: What was said of it. For an event, these are the words that tell the event.
        sentiment: "positive", "neutral" or "negative".
        confidence: How sure the model is, from 0 to 1.
        request: Whether this is a wish or a suggestion. A request's sentiment is "negative".
        topic: Its topic, if the job was given a topic file.
        subtopic: Its subtopic, if the topic file names one.
    """

    aspect: Span | None
    opinion: Span
    sentiment: Sentiment
    confidence: float = 1.0
    request: bool = False
    topic: str | None = None
    subtopic: str | None = None

    @property
    def kind(self) -> Kind:
        """The sentiment, or "request". So "negative" means a complaint."""
        return "request" if self.request else self.sentiment

    def to_dict(self) -> dict[str, Any]:
        """The triplet as it stands in a result record. It has `request`, `topic` and `subtopic` only where set."""
        aspect, opinion = (
            span and {"text": span.text, "start": span.start, "end": span.end} for span in (self.aspect, self.opinion)
        )
        return {
            "aspect": aspect,
            "opinion": opinion,
            "sentiment": self.sentiment,
            "confidence": self.confidence,
            **({"request": True} if self.request else {}),
            **({"topic": self.topic} if self.topic else {}),
            **({"subtopic": self.subtopic} if self.subtopic else {}),
        }


@dataclass(frozen=True, slots=True)
class Example:
    """A text, how it is to be cut up, and its gold triplets as listed (if it has labels)."""

    text: str
    triplets: tuple[Triplet, ...] = ()
    pretokenised: bool = False
    one_sentence: bool = False
    style: str | None = None


Offsets = tuple[int, int]
"""Start and exclusive end, in code points."""

WordRange = tuple[int, int]
"""First and last word, both inclusive."""


class WordTriplet(NamedTuple):
    """A triplet as the networks see it: word positions within one window."""

    aspect: WordRange | None
    opinion: WordRange
    sentiment: Sentiment
    confidence: float = 1.0
    request: bool = False


def triplet_of_kind(aspect: Span | None, opinion: Span, kind: Kind, confidence: float = 1.0) -> Triplet:
    if kind == "request":
        return Triplet(aspect, opinion, "negative", confidence, request=True)
    return Triplet(aspect, opinion, kind, confidence)
