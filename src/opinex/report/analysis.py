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
from opinex.report.facets import Choices, Facets
from opinex.report.phrases import opinion_start, phrase
from opinex.report.tallies import Mention, Tallies, TopicTally
from opinex.report.trends import trends
from opinex.results.records import Record, record_line, record_of_line
from opinex.text.language import plainly_not_english
from opinex.topics.codebook import Codebook, Placement
from opinex.topics.findings import findings_of
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample
from opinex.topics.spelling import key_of

_COLUMN_SAMPLE_ROWS = 200
_RECORDS_PLACED_TOGETHER = 256
_TOP_PHRASES = 5
_TREND_TOPICS = 12
_MIN_RATED_COMPLAINTS = 3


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
        self.aspects: Counter[str] = Counter()
        self.placed: Counter[Placement] = Counter()
        self._sample = Sample()
        self._left_out: Counter[str] = Counter()
        self._models: dict[str, None] = {}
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
                self.tallies.add(self.mentions(record, place), self.facets.place(record.fields), place)
                place += len(line)

    def _take(self, record: Record, choices: Choices) -> None:
        self._models[record.model] = None
        if record.error:
            self._left_out["unreadable"] += 1
        elif not record.text.strip():
            self._left_out["empty"] += 1
        elif not choices.any_language and plainly_not_english(record.text):
            self._left_out["not_english"] += 1
        else:
            reachable = with_dotted(record.fields)
            fields = {name: reachable.get(name) for name in self.facets.columns.values()}
            self.facets.see(fields)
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

    def summary(self, text_columns: Sequence[str]) -> dict[str, Any]:
        """Every figure of the page; docs/report.md describes the keys."""
        tallies, ranked, columns = self.tallies, self.tallies.ranked(), self.facets.columns
        summary = {
            "source": self.source,
            "text_columns": list(text_columns),
            "model": ", ".join(self._models),
            "reviews": tallies.reviews + self._left_out.total(),
            "with_findings": tallies.with_findings,
            "without_findings": tallies.reviews - tallies.with_findings,
            **{reason: self._left_out[reason] for reason in ("empty", "not_english", "unreadable")},
            "topics": [self._topic(*each) for each in ranked],
        }
        if "by" in columns:
            summary["by"] = {"column": columns["by"], "groups": self._groups()}
        if "date" in columns:
            over_time = trends(tallies.days, ranked[:_TREND_TOPICS], self.facets.date_period)
            summary["date"] = {"column": columns["date"], **over_time}
        if "rating" in columns:
            summary["rating"] = {"column": columns["rating"], **self._ratings()}
        return summary

    def _topic(self, name: str, tally: TopicTally) -> dict[str, Any]:
        everywhere = self.tallies.phrases

        def commonest(sentiment: str, opposite: str) -> list[dict[str, Any]]:
            # A phrase that mostly means the opposite is a slip of the model, and would read as nonsense.
            fitting = (
                {"phrase": words, "reviews": count}
                for words, count in sorted(
                    tally.phrases[sentiment].items(), key=lambda each: (-each[1], len(each[0]), each[0])
                )
                if everywhere[sentiment][words] >= everywhere[opposite][words]
            )
            return list(islice(fitting, _TOP_PHRASES))

        return {
            "name": name,
            **tally.stances.figures(),
            "praise": commonest("positive", "negative"),
            "complaints": commonest("negative", "positive"),
        }

    def _groups(self) -> list[dict[str, Any]]:
        topics: dict[str, dict[str, Any]] = {group: {} for group in self.tallies.groups}
        for name, tally in self.tallies.ranked():
            for group, stances in tally.by_group.items():
                topics[group][name] = stances.figures()
        return [
            {"name": group, "reviews": count, "topics": topics[group]}
            for group, count in self.tallies.groups.most_common()
        ]

    def _ratings(self) -> dict[str, Any]:
        everyone = self.tallies.ratings
        complaints: list[dict[str, Any]] = [
            {
                "name": name,
                "reviews": rated.count,
                "mean": rated.total / rated.count,
                "mean_of_others": (everyone.total - rated.total) / (everyone.count - rated.count),
            }
            for name, tally in self.tallies.ranked()
            if _MIN_RATED_COMPLAINTS <= (rated := tally.complaint_ratings).count < everyone.count
        ]
        complaints.sort(key=lambda each: each["mean"])
        return {"rated_reviews": everyone.count, "mean": everyone.total / everyone.count, "complaints": complaints}
