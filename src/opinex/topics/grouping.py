"""The topics and subtopics of one report."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from opinex.topics.clusters import Cluster
from opinex.topics.codebook import OTHER, OVERALL, OVERALL_CATEGORY, Codebook, Placement
from opinex.topics.discovery import discovered, subtopics_of
from opinex.topics.findings import Finding
from opinex.topics.meaning import Meaning, Vectors
from opinex.topics.sorter import Sorter

_SUBJECT_FINDINGS = 50


def _subject_of(findings: Sequence[Finding], placed: Sequence[Placement]) -> str | None:
    """What the reviews are of, such as "lounge": the commonest aspect, if no one topic holds most of its findings."""
    for aspect, count in Counter(each.aspect for each in findings if each.aspect).most_common(1):
        topics = Counter(own.topic for each, own in zip(findings, placed, strict=True) if each.aspect == aspect)
        if count >= _SUBJECT_FINDINGS and max(topics.values()) < 0.6 * count:
            return aspect
    return None


class Grouping:
    """Discovers topics unless `given` has categories, and subtopics wherever the codebook names none.

    Attributes:
        codebook: What the findings are sorted by.
        general: The topics that are about the thing as a whole, and so name nothing to fix.
    """

    def __init__(self, sample: Sequence[Finding], given: Codebook, meaning: Meaning) -> None:
        self._meaning, self.codebook, self.general = meaning, given, {OVERALL}
        self._subtopics: dict[str, tuple[list[str], Vectors]] = {}
        if not sample:
            return
        whole = Cluster(list(sample), meaning.of_findings(sample))
        self.codebook = given if given.categories else discovered(whole, given, meaning)
        self._sorter = Sorter(self.codebook, meaning)
        placed = self._sorter.place(whole.findings, whole.vectors)
        if OVERALL_CATEGORY in self.codebook.categories and (subject := _subject_of(whole.findings, placed)):
            self.general.add(self._sorter.place([Finding(subject, "good", f"{subject} good")])[0].topic)
        divided = {OVERALL, *(each.topic for each in self.codebook.categories if each.subtopic)}
        for topic in dict.fromkeys(each.topic for each in placed):
            cluster = whole.part([each.topic == topic for each in placed])
            if topic != OTHER and self._sorter.is_general(cluster.centre):
                self.general.add(topic)
            parts = {} if topic in divided else subtopics_of(cluster, meaning, mixed=topic == OTHER)
            if len(parts) > 1 or (parts and topic == OTHER):
                self._subtopics[topic] = list(parts), np.stack([part.centre for part in parts.values()])

    def place(self, findings: Sequence[Finding]) -> list[Placement]:
        if not findings:
            return []
        vectors = self._meaning.of_findings(findings)
        return [self._with_subtopic(*each) for each in zip(self._sorter.place(findings, vectors), vectors, strict=True)]

    def _with_subtopic(self, placement: Placement, vector: Vectors) -> Placement:
        if placement.subtopic or placement.topic not in self._subtopics:
            return placement
        names, centres = self._subtopics[placement.topic]
        return Placement(placement.topic, names[int((centres @ vector).argmax())])
