"""Gives the triplets of records their topics, by a user's topic file."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opinex.bundle import MEANING, read_manifest
from opinex.errors import OpinexError
from opinex.results.records import Record
from opinex.runtime.workers import GroupWork, ordered_map

if TYPE_CHECKING:
    from opinex.topics.codebook import Codebook

_TRIPLETS_PER_GROUP = 256


class TopicPlacer:
    """Without a topic file it leaves the records as they are, and loads nothing. A pickled one needs no topic file.

    Attributes:
        columns: The topic columns that a table of the records should have.
        identity: What decides the topics, and so must be the same when a run is resumed.
    """

    def __init__(self, topic_file: Path | None, threads: int | None) -> None:
        codebook = None
        if topic_file is not None:
            from opinex.topics.topic_file import read_topic_file

            codebook = read_topic_file(topic_file)
        self._load(codebook, threads)

    def __getstate__(self) -> tuple["Codebook | None", int | None, dict[str, Any]]:
        return self._codebook, self._threads, self.identity

    def __setstate__(self, state: tuple["Codebook | None", int | None, dict[str, Any]]) -> None:
        codebook, threads, identity = state
        self._load(codebook, threads)
        if self.identity != identity:
            raise OpinexError("The opinex here has another topic model. Install the same version on every machine.")

    def _load(self, codebook: "Codebook | None", threads: int | None) -> None:
        self._codebook, self._threads = codebook, threads
        self.columns: tuple[str, ...] = ()
        self.identity: dict[str, Any] = {}
        if codebook is None:
            return
        from opinex.topics.meaning import Meaning
        from opinex.topics.sorter import Sorter

        self._sorter = Sorter(codebook, Meaning(threads))
        subtopics = [each.subtopic for each in codebook.categories] + [each[1] for each in codebook.aspects.values()]
        self.columns = ("topic", "subtopic") if any(subtopics) else ("topic",)
        deciding = ascii((codebook, read_manifest(MEANING).checksums))
        self.identity = {"topics": hashlib.sha256(deciding.encode()).hexdigest()}

    def placed(self, records: Iterable[Record], *, source_may_wait: bool = False) -> Iterator[Record]:
        """Groups are faster, but would hold back the answer to a pipe."""
        if not self.columns:
            return iter(records)
        full = 1 if source_may_wait else _TRIPLETS_PER_GROUP
        return ordered_map(GroupWork(self._place, lambda record: len(record.triplets) or 1, full), records, threads=1)

    def _place(self, records: list[Record]) -> list[Record]:
        from opinex.topics.findings import findings_of, with_topics

        findings = [finding for record in records for finding in findings_of(record.text, record.triplets)]
        placements = iter(self._sorter.place(findings))
        return [replace(record, triplets=tuple(with_topics(record.triplets, placements))) for record in records]
