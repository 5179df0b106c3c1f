"""What a column's name says."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from opinex.errors import OpinexError
from opinex.files.tables.base import Question

_TEXT_WORDS = frozenset(
    "review text content comment body feedback message verbatim sentence tweet answer response remark narrative".split()
)
_OTHER_WORDS = frozenset(
    "id title headline summary date time url link name count number type rating score stars status language "
    "product item author owner seller reply".split()
)
# With the two sets above, the words of which the usual headers are made.
_HEADER_WORDS = frozenset(
    "customer user guest client patient reviewer respondent verified full free open ended original your overall star "
    "timestamp created email country city source category topic aspect opinion sentiment label description note "
    "pro con liked disliked positive negative nr q who thought hotel restaurant shop store brand model company app "
    "nom votre avi commentaire texte ihre bewertung kommentar meinung datum nombre comentario texto fecha".split()
)
# Words of a short answer, such as "No comment" or "Quick response", that a column's name seldom has.
_ANSWER_WORDS = frozenset(
    "no none nothing not nil na never very too good great nice fine ok okay excellent perfect lovely love loved "
    "amazing awesome helpful friendly bad poor terrible awful horrible rude useless quick fast slow late thank".split()
)
_OWNERS = frozenset("owner developer dev seller merchant vendor host".split())
_BUSINESSES = frozenset("property hotel company busines brand store shop management manager agent admin our".split())
_LIKED = frozenset("pro like liked positive advantage".split())
_DISLIKED = frozenset("con dislike disliked negative disadvantage".split())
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
    if len(words) > _MAX_NAME_WORDS or _TEXT_WORDS.isdisjoint(words):
        return False
    return not (names_something_else(name) or names_a_reply(name) or sounds_like_an_answer(name))


def names_a_reply(name: str) -> bool:
    """What the business wrote back: "Developer Reply Text", "propertyResponse", "owner_comment"."""
    words = set(name_words(name[:200]))
    if len(words) > _MAX_NAME_WORDS + 1 or "?" in name:
        return False
    if words & {"reply", "replie"} or (words & {"response", "answer"} and words & (_OWNERS | _BUSINESSES)):
        return True
    return bool(words & {"comment", "message"} and words & {"owner", "developer"})


def side_named(name: str) -> Literal["liked", "disliked"] | None:
    """Which half of a review the column holds, where a site asks for the two apart."""
    words = set(name_words(name[:200]))
    liked, disliked = bool(words & _LIKED), bool(words & _DISLIKED)
    if liked == disliked or "would" in words or names_something_else(name):
        return None
    return "disliked" if disliked or words & {"not", "didn", "don", "least"} else "liked"


def is_usual_name(cell: str) -> bool:
    """Every word is one that headers use: "Review text", but not "Great product"."""
    words = name_words(cell[:200])
    return bool(words) and all(word in _TEXT_WORDS or word in _OTHER_WORDS or word in _HEADER_WORDS for word in words)


def sounds_like_an_answer(cell: str) -> bool:
    return cell.strip().lower() == "n/a" or not _ANSWER_WORDS.isdisjoint(name_words(cell[:200]))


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


def column_named(
    wanted: str,
    columns: Sequence[str],
    table: str,
    argument: str = "column",
    questions: Mapping[str, Question] | None = None,
) -> str:
    """A survey's column is also known by its question, or by the beginning of that."""
    if wanted in columns:
        return wanted
    key = comparable(wanted)
    asked = {column: comparable(each.text) for column, each in (questions or {}).items() if column in columns}
    alike = (
        [column for column in columns if comparable(column) == key]
        or [column for column in asked if asked[column] == key]
        or [column for column in asked if " " in key and asked[column].startswith(key)]
    )
    if len(alike) == 1:
        return alike[0]
    problem = "several columns like" if alike else "no column"
    choices = listed(alike or columns, questions)
    raise OpinexError(f"{table} has {problem} {wanted!r}. Give `{argument}=` one of: {choices}.")


def listed(columns: Sequence[str], questions: Mapping[str, Question] | None = None) -> str:
    def shown(column: str) -> str:
        asked = questions[column].text if questions and column in questions else ""
        return repr(column[:80]) + (f" ({asked[:80]!r})" if asked not in ("", column) else "")

    more = f" and {len(columns) - _MAX_LISTED} more" if len(columns) > _MAX_LISTED else ""
    return ", ".join(map(shown, columns[:_MAX_LISTED])) + more
