"""Counts what came of a run."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from opinex.results.records import Record
from opinex.types import loading_old_pickles


@loading_old_pickles
@dataclass
class Tally:
    """What a job read and found.

    Attributes:
        rows: The rows of the input.
        with_triplets: The rows in which something was found.
        triplets: The triplets of all rows.
        not_english: The rows in a language that no loaded model is made for.
        first_not_english: The number of the first such row, or 0.
        unread: How many of those rows no model read. A model that was named reads them all the same.
        other_languages: The languages of those rows, in the order in which they came.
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
    unread: int = 0
    other_languages: list[str] = field(default_factory=list)


def add_to(tally: Tally, later: Tally) -> None:
    """As if `later`'s rows had been counted after those of `tally`."""
    tally.rows += later.rows
    tally.with_triplets += later.with_triplets
    tally.triplets += later.triplets
    tally.not_english += later.not_english
    tally.first_not_english = tally.first_not_english or later.first_not_english
    tally.failed += later.failed
    tally.first_failure = tally.first_failure or later.first_failure
    tally.unread += later.unread
    tally.other_languages = list(dict.fromkeys(tally.other_languages + later.other_languages))


def counting(records: Iterable[Record], tally: Tally, languages: Container[str] | None = None) -> Iterator[Record]:
    """`languages` are those that the loaded models are made for. Without them, the records' own marks decide."""
    for record in records:
        tally.rows += 1
        tally.with_triplets += bool(record.triplets)
        tally.triplets += len(record.triplets)
        is_foreign = record.language and languages is not None and record.language not in languages
        if is_foreign or record.unread or record.unsuited:
            tally.not_english += 1
            tally.unread += record.unread
            if record.language and record.language not in tally.other_languages:
                tally.other_languages.append(record.language)
            tally.first_not_english = tally.first_not_english or record.row
        if record.error:
            tally.failed += 1
            tally.first_failure = tally.first_failure or ", ".join(filter(None, [record.file, record.error]))
        yield record
