"""Reads reviews and returns what was talked about, what was said of it and whether that is good."""

from opinex.errors import OpinexError
from opinex.extractor import Extractor, load
from opinex.result import Result
from opinex.types import Span, Triplet

__all__ = ["Extractor", "OpinexError", "Result", "Span", "Triplet", "load"]
