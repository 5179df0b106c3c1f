"""The values that pass between all parts of opinex."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

MAX_TEXT_CHARACTERS = 2_000_000

Sentiment = Literal["positive", "neutral", "negative"]
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "neutral", "negative")
SENTIMENT_OF_TAG: dict[str, Sentiment] = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a text: `text == source[start:end]`, counted in code points."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Triplet:
    """What was talked about (`None` where the text leaves it implicit), what was said and how good it is."""

    aspect: Span | None
    opinion: Span
    sentiment: Sentiment
    confidence: float = 1.0

    def to_dict(self) -> dict[str, Any]:
        """The triplet as it stands in a result record."""
        aspect, opinion = (
            span and {"text": span.text, "start": span.start, "end": span.end} for span in (self.aspect, self.opinion)
        )
        return {
            "aspect": aspect,
            "opinion": opinion,
            "sentiment": self.sentiment,
            "confidence": self.confidence,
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
