"""From result records to the report's figures, in two passes over a temporary file."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from opinex.report.boilerplate import Ignored, Openings
from opinex.report.facets import UNKNOWN_LANGUAGE, Facets
from opinex.report.phrases import opinion_start, phrase
from opinex.report.quotes import Reviewed, evenly_spread, telling_quotes
from opinex.report.tallies import Mention, Tallies
from opinex.results.records import Record, record_line, record_of_line
from opinex.topics.codebook import OTHER, Codebook, Placement
from opinex.topics.findings import findings_of
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample
from opinex.topics.spelling import key_of
from opinex.types import NO_MODEL

_RECORDS_PLACED_TOGETHER = 256


def reason_to_leave_out(record: Record) -> str | None:
    """The summary's key that counts a row which is in none of the shares."""
    if record.error:
        return "unreadable"
    if not record.text.strip():
        return "empty"
    return "not_english" if record.unread else None


class Analysis:
    """Topics can only be formed once a sample of all findings is drawn, so the records wait in `store`."""

    def __init__(
        self,
        records: Iterable[Record],
        store: IO[bytes],
        facets: Facets,
        given: Codebook,
        ignored: Ignored,
        threads: int | None = None,
    ) -> None:
        self._store, self.facets, self.given, self.ignored = store, facets, given, ignored
        self.openings = Openings()
        self.languages: Counter[str] = Counter()
        self.aspects: Counter[str] = Counter()
        self.placed: Counter[Placement] = Counter()
        self._sample = Sample()
        self.left_out: Counter[str] = Counter()
        self.models: dict[str, None] = {}
        for record in records:
            self._take(record)
        self.facets.settle()
        self.grouping = Grouping(self._sample.findings, given, Meaning(threads))
        self.tallies = Tallies()
        # For each stored record, where it lies in the store and where its findings begin in `placements`.
        self.places, self._first_findings = array("q"), array("q")
        self.placements: list[Placement] = []
        self._tally_all()

    def _tally_all(self) -> None:
        self._store.seek(0)
        place, shared = 0, dict[Placement, Placement]()
        while lines := list(islice(self._store, _RECORDS_PLACED_TOGETHER)):
            records = list(map(record_of_line, lines))
            findings = [
                each for record in records for each in findings_of(self.ignored.hidden(record.text), record.triplets)
            ]
            placements = [shared.setdefault(each, each) for each in self.grouping.place(findings)]
            self.placed.update(placements)
            self.aspects.update(key_of(each.aspect) for each in findings)
            remaining = iter(placements)
            for line, record in zip(lines, records, strict=True):
                self.places.append(place)
                self._first_findings.append(len(self.placements))
                self.placements += islice(remaining, len(record.triplets))
                mentions = self.mentions(record, place)
                self.tallies.add(mentions, self.facets.place(record.fields), place)
                self._note_other(record, mentions)
                place += len(line)

    def _note_other(self, record: Record, mentions: Sequence[Mention]) -> None:
        for mention, triplet in zip(mentions, record.triplets, strict=True):
            if mention.topic == OTHER:
                aspect = phrase(triplet.aspect.text) if triplet.aspect else ""
                words = mention.phrase if aspect in mention.phrase else f"{aspect}: {mention.phrase}"
                self.tallies.other_phrases[mention.subtopic or OTHER][words] += 1

    def _take(self, record: Record) -> None:
        if record.model != NO_MODEL:
            self.models[record.model] = None
        if reason := reason_to_leave_out(record):
            self.left_out[reason] += 1
            return
        fields, seen = self.facets.fields_of(record), self.ignored.hidden(record.text)
        self.facets.see(fields)
        self.languages[record.language or UNKNOWN_LANGUAGE] += 1
        self.openings.see(seen, record.triplets)
        self._sample.add(findings_of(seen, record.triplets))
        self._store.write(record_line(replace(record, fields=fields)).encode())

    def record_at(self, place: int) -> Record:
        self._store.seek(place)
        return record_of_line(self._store.readline())

    def mentions(self, record: Record, place: int) -> list[Mention]:
        """Of the record that lies at `place` in the store, one for each triplet."""
        text, mentions = self.ignored.hidden(record.text), []
        first = self._first_findings[bisect_left(self.places, place)]
        for index, triplet in enumerate(record.triplets, first):
            aspect, end = triplet.aspect, triplet.opinion.end
            start = opinion_start(text, triplet.opinion.start, end)
            (topic, subtopic), words = self.placements[index], phrase(text[start:end])
            aspect_offsets = (aspect.start, aspect.end) if aspect else None
            mentions.append(Mention(topic, triplet.kind, words, aspect_offsets, (start, end), subtopic))
        return mentions

    def quotes(self, topic: str, kind: str, count: int) -> list[dict[str, Any]]:
        def reviewed(place: int) -> Reviewed:
            record = self.record_at(place)
            return Reviewed(record, self.ignored.hidden(record.text), self.mentions(record, place))

        return telling_quotes(map(reviewed, evenly_spread(self.tallies.topics[topic].places[kind])), topic, kind, count)
