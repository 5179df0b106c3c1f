"""What a column's name says."""

import re
from collections.abc import Sequence

from opinex.errors import OpinexError

_TEXT_WORDS = frozenset(
    "review text content comment body feedback message verbatim sentence tweet answer response remark".split()
)
_OTHER_WORDS = frozenset(
    "id title headline summary date time url link name count number type rating score stars status language "
    "product item author owner seller reply".split()
)
_MAX_NAME_WORDS = 4
_MAX_LISTED = 60


def comparable(name: str) -> str:
    return " ".join(name.casefold().split())


def name_words(name: str) -> list[str]:
    """ "reviewText" and "review_texts" both give review, text."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return [word.lower() if word.lower() in _OTHER_WORDS else word.lower().removesuffix("s") for word in words]


def names_a_text(name: str) -> bool:
    words = name_words(name[:200])
    return len(words) <= _MAX_NAME_WORDS and not _TEXT_WORDS.isdisjoint(words) and not names_something_else(name)


def names_something_else(name: str) -> bool:
    """The last word decides: "review_title" is a title, and "product_review" a review."""
    words = name_words(name[:200])
    return bool(words) and words[-1] in _OTHER_WORDS


def is_label(cell: object) -> bool:
    """Whether a cell could be a column's name: words, and no sentence unless it is a survey's question."""
    if not isinstance(cell, str) or not re.search(r"[^\W\d_]", cell) or re.search(r"\d{4}|\d[-/:]\w+[-/:]\d", cell):
        return False
    name = cell.strip()
    return name.endswith(("?", ":")) or (len(name.split()) <= _MAX_NAME_WORDS and not name.endswith((".", "!")))


def column_named(wanted: str, columns: Sequence[str], table: str, argument: str = "column") -> str:
    if wanted in columns:
        return wanted
    alike = [column for column in columns if comparable(column) == comparable(wanted)]
    if len(alike) == 1:
        return alike[0]
    problem = "several columns like" if alike else "no column"
    raise OpinexError(f"{table} has {problem} {wanted!r}. Give `{argument}=` one of: {listed(alike or columns)}.")


def listed(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - _MAX_LISTED} more" if len(columns) > _MAX_LISTED else ""
    return ", ".join(repr(column[:80]) for column in columns[:_MAX_LISTED]) + more
