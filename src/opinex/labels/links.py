"""Marked spans and the links between them, as labelling tools keep them, as triplets."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from opinex.results.records import kind_named
from opinex.types import Kind, Span, Triplet, triplet_of_kind

Marks = Mapping[Hashable, tuple[Span, str]]
"""Each span with its label, by its id."""

_ASPECT_LABELS = ("aspect", "aspect term", "target")


class Link(NamedTuple):
    one: Hashable
    other: Hashable
    label: str | None


def linked_triplets(marks: Marks, links: Iterable[Link]) -> tuple[Triplet, ...]:
    """An opinion without a link has an implicit aspect."""
    aspects = {name: span for name, (span, label) in marks.items() if label.lower().replace("_", " ") in _ASPECT_LABELS}
    opinions = {name: mark for name, mark in marks.items() if name not in aspects}
    triplets, linked = [], set()
    for link in links:
        aspect, opinion = (link.one, link.other) if link.one in aspects else (link.other, link.one)
        if aspect not in aspects or opinion not in opinions:
            raise ValueError("a link must join an aspect and an opinion")
        linked |= {aspect, opinion}
        span, label = opinions[opinion]
        triplets.append(triplet_of_kind(aspects[aspect], span, _kind(link.label, label)))
    if lone := [span.text for name, span in aspects.items() if name not in linked]:
        raise ValueError(f"the aspect {lone[0]!r} is linked to no opinion")
    unlinked = (mark for name, mark in opinions.items() if name not in linked)
    return (*triplets, *(triplet_of_kind(None, span, kind_named(label)) for span, label in unlinked))


def _kind(on_link: str | None, on_opinion: str) -> Kind:
    """The sentiment may stand on the link, which may also just be called "describes"."""
    try:
        return kind_named(on_link or on_opinion)
    except ValueError as error:
        try:
            return kind_named(on_opinion)
        except ValueError:
            raise error from None
