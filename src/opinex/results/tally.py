"""Counts what came of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opinex.results.records import Record
from opinex.text.language import plainly_not_english


@dataclass
class Tally:
    """What a job read and found.

    Attributes:
        rows: The rows of the input.
        with_triplets: The rows in which something was found.
        triplets: The triplets of all rows.
        not_english: The rows that are plainly not in English.
        first_not_english: The number of the first such row, or 0.
        failed: The rows that could not be read. Each is in the output, with its `error`.
        first_failure: The place and the cause of the first failure.
    """

    rows: int = 0
    with_triplets: int = 0
    triplets: int = 0
    not_english: int = 0
    first_not_english: int = 0
    failed: int = 0
    first_failure: str = ""


def counting(records: Iterable[Record], tally: Tally) -> Iterator[Record]:
    for record in records:
        tally.rows += 1
        tally.with_triplets += bool(record.triplets)
        tally.triplets += len(record.triplets)
        if plainly_not_english(record.text):
            tally.not_english += 1
            tally.first_not_english = tally.first_not_english or record.row
        if record.error:
            tally.failed += 1
            tally.first_failure = tally.first_failure or ", ".join(filter(None, [record.file, record.error]))
        yield record
