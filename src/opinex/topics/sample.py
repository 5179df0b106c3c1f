"""The findings that topics are discovered from."""

import hashlib
import heapq
from collections.abc import Iterable

from opinex.topics.findings import Finding

# Clustering takes memory by the square of this.
SAMPLE_SIZE = 5_000


class Sample:
    """Keeps the distinct findings with the highest hashes, so the order of the rows changes nothing."""

    def __init__(self) -> None:
        self._heap: list[tuple[bytes, Finding]] = []
        self._kept: set[Finding] = set()

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding not in self._kept:
                self._kept.add(finding)
                heapq.heappush(self._heap, (hashlib.blake2b(ascii(finding).encode(), digest_size=8).digest(), finding))
                if len(self._heap) > SAMPLE_SIZE:
                    self._kept.remove(heapq.heappop(self._heap)[1])

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, finding in sorted(self._heap)]
