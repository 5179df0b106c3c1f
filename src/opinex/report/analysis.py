"""From result records to the report's figures, in two passes over a temporary file."""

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
from opinex.report.topics import Topics, spelling
from opinex.report.trends import trends
from opinex.results.records import Record, record_line, record_of_line
from opinex.text.language import plainly_not_english
from opinex.types import Triplet

_COLUMN_SAMPLE_ROWS = 200
_TOP_PHRASES = 5
_TREND_TOPICS = 12
_MIN_RATED_COMPLAINTS = 3


class Analysis:
    """Topics can only be formed once every aspect is known, so the records wait in `store`."""

    def __init__(
        self,
        records: Iterable[Record],
        store: IO[bytes],
        source: str,
        choices: Choices,
        chosen: Mapping[str, str],
        questions: Mapping[str, Question],
    ) -> None:
        self.source, self._store = source, store
        self.aspects: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._models: dict[str, None] = {}
        remaining = iter(records)
        sample = list(islice(remaining, _COLUMN_SAMPLE_ROWS))
        self.facets = Facets(choices, [with_dotted(each.fields) for each in sample], source, questions)
        for record in chain(sample, remaining):
            self._take(record, choices)
        self.facets.settle()
        self.topic_of = Topics(self.aspects, chosen).of_spelling
        self.tallies = Tallies()
        store.seek(0)
        place = 0
        for line in store:
            record = record_of_line(line)
            self.tallies.add(self.mentions(record), self.facets.place(record.fields), place)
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
            self.aspects.update(map(_spelling, record.triplets))
            self._store.write(record_line(replace(record, fields=fields)).encode())

    def record_at(self, place: int) -> Record:
        self._store.seek(place)
        return record_of_line(self._store.readline())

    def mentions(self, record: Record) -> list[Mention]:
        text, mentions = record.text, []
        for triplet in record.triplets:
            aspect, end = triplet.aspect, triplet.opinion.end
            start = opinion_start(text, triplet.opinion.start, end)
            topic, words = self.topic_of[_spelling(triplet)], phrase(text[start:end])
            aspect_offsets = (aspect.start, aspect.end) if aspect else None
            mentions.append(Mention(topic, triplet.kind, words, aspect_offsets, (start, end)))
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


def _spelling(triplet: Triplet) -> str:
    return spelling(triplet.aspect.text) if triplet.aspect else ""
