"""From result records to the report's figures, in two passes over a temporary file."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from opinex.files.tables.base import Question
from opinex.files.tables.dotted import with_dotted
from opinex.report.boilerplate import Ignored, Openings
from opinex.report.facets import Choices, Facets
from opinex.report.phrases import opinion_start, phrase
from opinex.report.quotes import Reviewed, evenly_spread, telling_quotes
from opinex.report.tallies import Mention, Tallies
from opinex.results.records import Record, record_line, record_of_line
from opinex.text.language import plainly_not_english
from opinex.topics.codebook import OTHER, Codebook, Placement
from opinex.topics.findings import findings_of
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample
from opinex.topics.spelling import key_of

_COLUMN_SAMPLE_ROWS = 200
_RECORDS_PLACED_TOGETHER = 256


class Analysis:
    """Topics can only be formed once a sample of all findings is drawn, so the records wait in `store`."""

    def __init__(
        self,
        records: Iterable[Record],
        store: IO[bytes],
        source: str,
        choices: Choices,
        given: Codebook,
        questions: Mapping[str, Question],
        threads: int | None = None,
    ) -> None:
        self.source, self._store = source, store
        self.choices, self.given, self.ignored = choices, given, Ignored(())
        self.openings = Openings()
        self.languages: Counter[str] = Counter()
        self.aspects: Counter[str] = Counter()
        self.placed: Counter[Placement] = Counter()
        self._sample = Sample()
        self.left_out: Counter[str] = Counter()
        self.models: dict[str, None] = {}
        remaining = iter(records)
        sample = list(islice(remaining, _COLUMN_SAMPLE_ROWS))
        self.facets = Facets(choices, [with_dotted(each.fields) for each in sample], source, questions)
        for record in chain(sample, remaining):
            self._take(record, choices)
        self.facets.settle()
        self.grouping = Grouping(self._sample.findings, given, Meaning(threads))
        self.tallies = Tallies()
        # For each stored record, where it lies in the store and where its findings begin in `_placements`.
        self._places, self._first_findings = array("q"), array("q")
        self._placements: list[Placement] = []
        self._tally_all()

    def _tally_all(self) -> None:
        self._store.seek(0)
        place, shared = 0, dict[Placement, Placement]()
        while lines := list(islice(self._store, _RECORDS_PLACED_TOGETHER)):
            records = list(map(record_of_line, lines))
            findings = [each for record in records for each in findings_of(record.text, record.triplets)]
            placements = [shared.setdefault(each, each) for each in self.grouping.place(findings)]
            self.placed.update(placements)
            self.aspects.update(key_of(each.aspect) for each in findings)
            remaining = iter(placements)
            for line, record in zip(lines, records, strict=True):
                self._places.append(place)
                self._first_findings.append(len(self._placements))
                self._placements += islice(remaining, len(record.triplets))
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

    def _take(self, record: Record, choices: Choices) -> None:
        self.models[record.model] = None
        if record.error:
            self.left_out["unreadable"] += 1
        elif not record.text.strip():
            self.left_out["empty"] += 1
        elif not choices.any_language and plainly_not_english(record.text):
            self.left_out["not_english"] += 1
        else:
            reachable = with_dotted(record.fields)
            fields = {name: reachable.get(name) for name in self.facets.columns.values()}
            self.facets.see(fields)
            self.openings.see(record.text, record.triplets)
            self._sample.add(findings_of(record.text, record.triplets))
            self._store.write(record_line(replace(record, fields=fields)).encode())

    def record_at(self, place: int) -> Record:
        self._store.seek(place)
        return record_of_line(self._store.readline())

    def mentions(self, record: Record, place: int) -> list[Mention]:
        """Of the record that lies at `place` in the store, one for each triplet."""
        text, mentions = record.text, []
        first = self._first_findings[bisect_left(self._places, place)]
        for index, triplet in enumerate(record.triplets, first):
            aspect, end = triplet.aspect, triplet.opinion.end
            start = opinion_start(text, triplet.opinion.start, end)
            (topic, subtopic), words = self._placements[index], phrase(text[start:end])
            aspect_offsets = (aspect.start, aspect.end) if aspect else None
            mentions.append(Mention(topic, triplet.kind, words, aspect_offsets, (start, end), subtopic))
        return mentions

    def quotes(self, topic: str, kind: str, count: int) -> list[dict[str, Any]]:
        def reviewed(place: int) -> Reviewed:
            record = self.record_at(place)
            return Reviewed(record, self.ignored.hidden(record.text), self.mentions(record, place))

        return telling_quotes(map(reviewed, evenly_spread(self.tallies.topics[topic].places[kind])), topic, kind, count)
