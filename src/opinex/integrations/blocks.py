"""A stretch of an export's rows on its way to a worker, and back as lines of results.

The workers do all that they can, since one machine reads and writes for all of them. Only the other columns stay there.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from opinex.files.reviews import Review
from opinex.results.records import json_text, line_around_fields, marked_if_unsuited, record_of_result
from opinex.results.tally import Tally, counting
from opinex.results.topic_placer import TopicPlacer
from opinex.runtime.engine import Engine
from opinex.types import Example

# So that a block of empty rows fills up too.
_CHARACTERS_PER_ROW = 100


class Texts(NamedTuple):
    """What a worker gets: each row's number, text and error."""

    file: str
    rows: list[tuple[int, str, str | None]]


class Found(NamedTuple):
    """What a worker gives back: each row's line, in the two parts that stand round its fields."""

    before: list[bytes]
    after: list[bytes]
    tally: Tally


@dataclass
class Block:
    """What stays behind. The last block of a file may hold the `failure` that ended its reading."""

    fields: list[bytes] = field(default_factory=list)
    ends_file: bool = False
    failure: Exception | None = None

    def lines(self, found: Found) -> bytes:
        return b"".join(chain.from_iterable(zip(found.before, self.fields, found.after, strict=True)))


def blocks_of(reviews: Iterable[Review], file: str, characters: int) -> Iterator[tuple[Block, Texts]]:
    """There is always a last one, which may be empty."""
    block, texts, size = Block(), Texts(file, []), 0
    try:
        for review in reviews:
            block.fields.append(json_text(review.fields).encode())
            texts.rows.append((review.row, review.text, review.error))
            size += len(review.text) + len(block.fields[-1]) + _CHARACTERS_PER_ROW
            if size >= characters:
                yield block, texts
                block, texts, size = Block(), Texts(file, []), 0
    except Exception as error:
        # Reading runs ahead of writing, and the rows before the failure are to be kept.
        block.failure = error
    block.ends_file = True
    yield block, texts


@dataclass(frozen=True)
class Finder:
    """The whole of a worker's job."""

    engine: Engine
    placer: TopicPlacer

    def __call__(self, texts: Texts) -> Found:
        reviews, languages = [Review(row, text, {}, error) for row, text, error in texts.rows], self.engine.languages
        results = self.engine.results(Example(review.text) for review in reviews)
        records = (
            marked_if_unsuited(record_of_result(review, result, texts.file), languages)
            for review, result in zip(reviews, results, strict=True)
        )
        found = Found([], [], Tally())
        for record in counting(self.placer.placed(records), found.tally, languages):
            before, after = line_around_fields(record)
            found.before.append(before.encode())
            found.after.append(after.encode())
        return found
