"""Runs an extractor over an export, and counts what came of it."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from opinex.cli.terminal import counted
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.reviews import Review
from opinex.text.language import plainly_not_english

log = logging.getLogger(__name__)


def records_of(
    reviews: Iterable[Review], extractor: Extractor, *, source_may_wait: bool = False
) -> Iterator[dict[str, Any]]:
    waiting: deque[Review] = deque()

    def texts() -> Iterator[str]:
        for review in reviews:
            waiting.append(review)
            yield review.text

    for triplets in extractor._stream(texts(), source_may_wait=source_may_wait):
        yield waiting.popleft().record(extractor.name, triplets)


@dataclass
class Tally:
    rows: int = 0
    with_triplets: int = 0
    triplets: int = 0
    not_english: int = 0
    first_not_english: int = 0
    failed: int = 0
    first_failure: str = ""

    def counting(self, records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for record in records:
            self.rows += 1
            self.with_triplets += bool(record["triplets"])
            self.triplets += len(record["triplets"])
            if plainly_not_english(record["text"]):
                self.not_english += 1
                self.first_not_english = self.first_not_english or record["row"]
            if record.get("error"):
                self.failed += 1
                self.first_failure = self.first_failure or ", ".join(
                    filter(None, [record.get("file"), record["error"]])
                )
            yield record

    def announce(self) -> None:
        log.info(
            "Read %s; found %s in %s of them.",
            counted(self.rows, "row"),
            counted(self.triplets, "triplet"),
            f"{self.with_triplets:,}",
        )

    def raise_problems(self) -> None:
        if not self.rows:
            log.warning("The input holds no rows.")
        if self.not_english:
            log.warning(
                "%s plainly not in English (the first is row %d). The bundled model reads English only.",
                counted(self.not_english, "row"),
                self.first_not_english,
            )
        if self.failed:
            raise OpinexError(
                f"{counted(self.failed, 'row')} could not be read; all others were. The first is {self.first_failure}."
            )
