"""Columns whose meaning is known: what stands under Pros is praise, and what stands under Cons a complaint."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from opinex.report.empty_answers import says_nothing
from opinex.results.records import Record
from opinex.text.markup import BLOCK_TAG
from opinex.types import Offsets, Sentiment, Span, Triplet

_BETWEEN_CELLS = "\n\n"
_BETWEEN_ITEMS = re.compile(rf"{BLOCK_TAG}|(?<!&amp)[,;.!?](?!\w)|,(?!\d)|\s[-–—/]\s|[\n\r|•，、；。！？،।]")
_ITEM = re.compile(r"[\s*+·>–—-]*(?:\d{1,2}\)\s*)?(.*\S)?", re.DOTALL)
_NOUN_WORDS, _NOUN_CHARACTERS = 4, 40
_OPINION_CHARACTERS = 200
# They open a sentence, and are no item of a list.
_ASIDES = frozenset(
    "etc|however|also|well|honestly|to be honest|overall|otherwise|sometimes|unfortunately|again|so far".split("|")
)


class CellNotInText(Exception):
    """Saved results may have been read from other columns."""


def with_sides(record: Record, seen: str, cells: Mapping[str, tuple[str, Sentiment]]) -> Record:
    """`cells` has each column's text and side. `seen` is the record's text as the model saw it."""
    triplets = list(record.triplets)
    for (start, end), side in _located(record.text, cells):
        inside = [each for each in triplets if start <= each.opinion.start < end]
        triplets = [each for each in triplets if not start <= each.opinion.start < end]
        triplets += _findings(record.text, list(_items(seen, start, end)), seen, inside, side)
    return replace(record, triplets=tuple(sorted(triplets, key=lambda each: each.opinion.start)))


def _located(text: str, cells: Mapping[str, tuple[str, Sentiment]]) -> Iterator[tuple[Offsets, Sentiment]]:
    """The longest cell first, since a shorter one may repeat a paragraph of it."""
    free = f"{_BETWEEN_CELLS}{text}{_BETWEEN_CELLS}"
    for column, (cell, side) in sorted(cells.items(), key=lambda each: -len(each[1][0])):
        if cell.strip():
            start = free.find(f"{_BETWEEN_CELLS}{cell}{_BETWEEN_CELLS}")
            if start < 0:
                raise CellNotInText(column)
            yield (start, start + len(cell)), side
            taken = start + len(_BETWEEN_CELLS)
            free = free[:taken] + "\0" * len(cell) + free[taken + len(cell) :]


def _items(text: str, start: int, end: int) -> Iterator[Offsets]:
    """A cell's clauses, or the items of its list."""
    for stop, after in [*(each.span() for each in _BETWEEN_ITEMS.finditer(text, start, end)), (end, end)]:
        item = _ITEM.match(text, start, stop)
        if item and any(map(str.isalpha, item[1] or "")) and item[1].casefold() not in _ASIDES:
            yield item.span(1)
        start = after


def _findings(text: str, items: list[Offsets], seen: str, found: list[Triplet], side: Sentiment) -> list[Triplet]:
    said = [item for item in items if not says_nothing(seen[slice(*item)], side)]
    found = [each for each in found if any(_touches(each.opinion, item) for item in said)]
    if not said or said[0] != items[0]:
        # What follows "None," may lean either way, so it stays as the model read it.
        return found
    found = [each if each.request else replace(each, sentiment=side) for each in found]
    if all(_is_short(seen[slice(*item)]) for item in said):
        bare = (Span(text[slice(*item)], *item) for item in said if not _has_finding(item, found))
        return [*found, *(Triplet(noun, noun, side) for noun in bare)]
    if found:
        return found
    start, end = max(said, key=lambda item: item[1] - item[0])
    words = text[start : min(end, start + _OPINION_CHARACTERS)].rstrip()
    return [Triplet(None, Span(words, start, start + len(words)), side)]


def _is_short(item: str) -> bool:
    return len(item) <= _NOUN_CHARACTERS and len(item.split()) <= _NOUN_WORDS


def _touches(span: Span | None, item: Offsets) -> bool:
    return span is not None and span.start < item[1] and item[0] < span.end


def _has_finding(item: Offsets, found: Sequence[Triplet]) -> bool:
    return any(_touches(each.opinion, item) or _touches(each.aspect, item) for each in found)
