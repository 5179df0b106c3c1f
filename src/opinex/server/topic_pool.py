"""Gives the triplets of all requests their topics, on threads that the requests share."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

from opinex.result import Result
from opinex.runtime.workers import GroupWork, Workers
from opinex.topics.codebook import Placement
from opinex.topics.findings import Finding, findings_of, with_topics
from opinex.topics.meaning import Meaning
from opinex.topics.sorter import Sorter
from opinex.topics.topic_file import read_topic_file

_FINDINGS_PER_GROUP = 16


class TopicPool:
    """A request queues only a few findings at a time, so a long one neither holds up others nor outlives its client."""

    def __init__(self, topic_file: Path, threads: int) -> None:
        sorter = Sorter(read_topic_file(topic_file), Meaning(threads=1))
        self._workers = Workers(GroupWork[Finding, Placement](sorter.place, lambda _: 1, _FINDINGS_PER_GROUP), threads)
        self._queued = threads * _FINDINGS_PER_GROUP

    def add_topics(self, results: Sequence[Result], is_wanted: Callable[[], bool]) -> None:
        """Changes the results in place, and leaves them incomplete once they are no longer wanted."""
        findings = (finding for result in results for finding in findings_of(result.text, result))
        placements = self._workers.map(takewhile(lambda _: is_wanted(), findings), self._queued)
        for result in results:
            result[:] = with_topics(result, placements)
