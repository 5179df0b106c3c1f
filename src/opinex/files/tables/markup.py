"""Knows XML by its opening, so that it is refused and not read as lines of text."""

import re
from collections.abc import Sequence

from opinex.errors import OpinexError

XML_SUFFIXES = (".xml", ".rss", ".atom")
_SEEN_CHARACTERS = 10_000
_FORMATTING = frozenset("p div br hr ul ol li blockquote h1 h2 h3 h4 a b i u em strong span font img sub sup".split())
_TAG = r"<(?P<tag>[^\W\d][\w:.-]*+)(?:\s++[\w:.-]++\s*+=[^<>]*+|\s*+/?)>"
_DECLARED = re.compile(r"<(\?xml\b|!DOCTYPE\s|!--|[\w:.-]++\s[^<>]*?\bxmlns\b)", re.IGNORECASE)
# A review may begin with a placeholder such as <NA> or <name>, but that holds no other tag and is never closed.
_ELEMENT = re.compile(
    rf"{_TAG}(\s*+<(?!(?P=tag)>)(?P<inner>[^\W\d]\w*+)|\s*+<!|[^<]*+</(?P=tag)>\s*+(<|$)|(?<=/>)\s*+$)"
)


def _opening(head: Sequence[str]) -> str:
    return "".join(head).lstrip()[:_SEEN_CHARACTERS]


def looks_like_xml(head: Sequence[str]) -> bool:
    opening = _opening(head)
    if element := _ELEMENT.match(opening):
        return _FORMATTING.isdisjoint(tag.lower() for tag in element.group("tag", "inner") if tag)
    return bool(_DECLARED.match(opening))


def is_lone_tag(line: str) -> bool:
    """Only the next line can tell whether this one opens XML."""
    return bool(re.fullmatch(_TAG, line.strip()))


def xml_refusal(name: str, head: Sequence[str] = ()) -> OpinexError:
    opening = _opening(head)
    if re.search(r"<(!DOCTYPE\s+)?html\b", opening, re.IGNORECASE):
        return OpinexError(f"{name} is a web page, which is not read. Save the reviews as CSV, XLSX or JSON.")
    if "<Workbook" in opening:
        return OpinexError(f"{name} is Excel's XML of 2003, which is not read. Save it as XLSX or CSV.")
    return OpinexError(
        f"{name} is XML, which is not read. Convert it to CSV or JSON, or export the reviews in one of those formats."
    )
