"""Reads reviews and returns what was talked about, what was said of it and whether that is good."""

import logging
from typing import TYPE_CHECKING, Any

from opinex.errors import OpinexError
from opinex.evaluation.api import Evaluation, evaluate
from opinex.extractor import Extractor, load
from opinex.labels.suggest import suggest_labels
from opinex.result import Result
from opinex.results.api import extract_file, extract_records
from opinex.results.records import Record
from opinex.results.tally import Tally
from opinex.types import Span, Triplet
from opinex.version import __version__

if TYPE_CHECKING:
    from opinex.report.api import Report, make_report

__all__ = [
    "Evaluation",
    "Extractor",
    "OpinexError",
    "Record",
    "Report",
    "Result",
    "Span",
    "Tally",
    "Triplet",
    "__version__",
    "evaluate",
    "extract_file",
    "extract_records",
    "load",
    "make_report",
    "suggest_labels",
]

# Notices and warnings go to the logger "opinex", and the program decides whether to show them.
logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    """The report's libraries load on first use, since they would delay every program's first result."""
    if name not in ("Report", "make_report"):
        raise AttributeError(f"module 'opinex' has no attribute {name!r}")
    from opinex.report import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
