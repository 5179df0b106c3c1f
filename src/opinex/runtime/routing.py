"""Chooses the model that reads a text."""

import re
import threading
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from opinex.bundle import MULTILINGUAL, Bundle, Manifest
from opinex.errors import OpinexError
from opinex.runtime.predictor import Predictor
from opinex.text.language import COVERED, ENGLISH, Verdict, verdict_on

# A code, and perhaps a script or region, as in "pt-BR".
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
_NORWEGIAN = {"nb": "no", "nn": "no"}

_loading = threading.Lock()


class Route(NamedTuple):
    """`reader` is `None` where no model is made for the language."""

    language: str | None
    reader: Predictor | None


@dataclass(frozen=True)
class Routing:
    """The user's choices that decide which model reads a text.

    Attributes:
        only_model: Whether the user named a model, which then reads every text.
        language: The language of every text, if the user named it.
        any_language: Whether the multilingual model also reads the languages that it is not made for.
    """

    only_model: bool = False
    language: str | None = None
    any_language: bool = False

    def __post_init__(self) -> None:
        if self.language is None:
            return
        tag = _LANGUAGE_TAG.fullmatch(self.language.strip().lower())
        code = _NORWEGIAN.get(tag[1], tag[1]) if tag else None
        if code not in COVERED and not (code and (self.only_model or self.any_language)):
            other = " To have another language read all the same, add `model='multilingual'`." if code else ""
            raise OpinexError(f"`language=` takes one of {', '.join(sorted(COVERED))}, not {self.language!r}.{other}")
        object.__setattr__(self, "language", code)

    def languages(self, first: Manifest) -> frozenset[str]:
        """Those that the loaded models are made for. Someone who names both a model and a language knows best."""
        if not self.only_model:
            return COVERED
        if self.language:
            return frozenset([self.language])
        return frozenset([ENGLISH]) if first.splitter == "english" else COVERED

    def verdict(self, text: str) -> Verdict:
        if self.language and text.strip():
            return Verdict(self.language, english_will_do=self.language == ENGLISH)
        return verdict_on(text)

    def leaves_unread(self, language: str | None) -> bool:
        return not (self.only_model or self.any_language or language is None or language in COVERED)

    def route(self, text: str, first: Predictor) -> Route:
        language, english_will_do = self.verdict(text)
        if self.only_model or english_will_do:
            return Route(language, first)
        return Route(language, None if self.leaves_unread(language) else multilingual())


def multilingual() -> Predictor:
    """Loaded when a text first needs it, and then shared by the whole process."""
    with _loading:
        return _multilingual()


@cache
def _multilingual() -> Predictor:
    # It runs on the threads of whichever engine asks for it.
    return Predictor(Bundle.open(MULTILINGUAL), threads=1)
