"""A review's text as the page shows it, with its findings' offsets moved to match."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable
from html.entities import html5
from itertools import accumulate, pairwise
from typing import Any

from opinex.text.markup import BLOCK_TAG, INLINE_TAG
from opinex.types import Offsets

# A picture or a field stands for something, so its tag stays in sight. Exports often escape an entity twice.
_MARKUP = re.compile(
    rf"(?P<line_break>(?:{BLOCK_TAG}\s*)+)|(?!<(?i:img|input)){INLINE_TAG}"
    r"|&(?:amp;)*(?P<entity>#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z0-9]{2,32};)"
)
_QUOTE_CHARACTERS = 105


class Rewritten:
    """A text in which stretches were replaced. They are given in order, as (start, end, replacement)."""

    def __init__(self, text: str, edits: Iterable[tuple[int, int, str]]) -> None:
        self._edits = list(edits)
        self._growth = [0, *accumulate(len(new) - (end - start) for start, end, new in self._edits)]
        parts, done = [], 0
        for start, end, new in self._edits:
            parts += [text[done:start], new]
            done = end
        self.text = "".join([*parts, text[done:]])

    def moved(self, span: Offsets) -> Offsets:
        """An edge inside a replaced stretch moves outwards."""
        return self._moved(span[0], closing=False), self._moved(span[1], closing=True)

    def _moved(self, edge: int, *, closing: bool) -> int:
        begun = bisect_left(self._edits, edge, key=lambda edit: edit[0])
        if begun:
            start, end, new = self._edits[begun - 1]
            if edge < end:
                return start + self._growth[begun - 1] + (len(new) if closing else 0)
        return edge + self._growth[begun]


def without_markup(text: str) -> Rewritten:
    """Turns `&amp;` into & and `<br />` into a line break. The result is still text, and is escaped as any other."""
    return Rewritten(text, ((*match.span(), _meaning(match)) for match in _MARKUP.finditer(text)))


def _meaning(match: re.Match[str]) -> str:
    if entity := match["entity"]:
        known = entity in html5 or entity.startswith("#")
        return html.unescape(f"&{entity}") if known else match[0].replace("&amp;", "&")
    return "\n" if match["line_break"] else ""


def quote_pieces(quote: dict[str, Any]) -> list[tuple[str, str]]:
    """A line or two round a quote's finding, in pieces, each with its roles: aspect, opinion or neither."""
    text, spans = quote["text"], {role: quote[role] for role in ("aspect", "opinion") if quote[role]}
    first, last = _window(text, spans)
    inner = {edge for span in spans.values() for edge in span if first < edge < last}
    pieces = [
        (text[start:end], " ".join(role for role, span in spans.items() if span[0] <= start < span[1]))
        for start, end in pairwise(sorted({first, last, *inner}))
    ]
    return [*[("… ", "")] * (first > 0), *pieces, *[(" …", "")] * (last < len(text))]


def _window(text: str, spans: dict[str, Offsets]) -> Offsets:
    start, end = min(span[0] for span in spans.values()), max(span[1] for span in spans.values())
    if end - start > 2 * _QUOTE_CHARACTERS:
        start, end = spans["opinion"]
        end = min(end, start + 2 * _QUOTE_CHARACTERS)
    spare = max(0, _QUOTE_CHARACTERS - (end - start))
    first = max(0, min(start - spare // 2, len(text) - (end - start) - spare))
    last = min(len(text), first + end - start + spare)
    # Cut between words, where the script has spaces.
    if first > 0 and (space := text.find(" ", first - 1, start)) >= 0:
        first = space + 1
    if last < len(text) and (space := text.rfind(" ", end, last + 1)) >= 0:
        last = space
    return first, last
