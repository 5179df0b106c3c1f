"""Counts of reviews by topic. A review counts once for a topic, however often it mentions it."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from opinex.report.facets import Position
from opinex.types import Kind

Z_95 = 1.96


class Mention(NamedTuple):
    topic: str
    kind: Kind
    phrase: str
    aspect: tuple[int, int] | None
    opinion: tuple[int, int]
    subtopic: str | None = None


@dataclass(slots=True)
class Stances:
    """Reviews that mention, praise, complain and ask. `mixed` counts those that both praise and complain."""

    reviews: int = 0
    positive: int = 0
    negative: int = 0
    mixed: int = 0
    requests: int = 0

    def add(self, kinds: Set[str]) -> None:
        self.reviews += 1
        self.positive += "positive" in kinds
        self.negative += "negative" in kinds
        self.mixed += {"positive", "negative"} <= kinds
        self.requests += "request" in kinds

    def figures(self) -> dict[str, float]:
        """Net sentiment from -1 to 1, with Agresti and Min's 95 % interval for a difference of paired shares."""
        size, lead = self.reviews + 2, self.positive - self.negative
        one_sided = self.positive + self.negative - 2 * self.mixed + 1
        margin = Z_95 * math.sqrt(one_sided - lead**2 / size) / size
        net = lead / self.reviews
        return {
            "reviews": self.reviews,
            "positive": self.positive,
            "negative": self.negative,
            "requests": self.requests,
            "net": net,
            "net_low": min(net, max(-1.0, lead / size - margin)),
            "net_high": max(net, min(1.0, lead / size + margin)),
        }


@dataclass(slots=True)
class Ratings:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, rating: float) -> None:
        self.count += 1
        self.total += rating
        self.squares += rating**2


@dataclass
class TopicTally:
    stances: Stances = field(default_factory=Stances)
    phrases: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    subtopics: dict[str, Stances] = field(default_factory=lambda: defaultdict(Stances))
    by_group: dict[str, Stances] = field(default_factory=lambda: defaultdict(Stances))
    by_day: dict[date, Stances] = field(default_factory=lambda: defaultdict(Stances))
    complaint_ratings: Ratings = field(default_factory=Ratings)
    # Where the reviews lie in the stored records, by kind.
    places: dict[str, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q")))


@dataclass
class Tallies:
    topics: dict[str, TopicTally] = field(default_factory=lambda: defaultdict(TopicTally))
    phrases: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    groups: Counter[str] = field(default_factory=Counter)
    days: Counter[date] = field(default_factory=Counter)
    ratings: Ratings = field(default_factory=Ratings)
    # For each set of topics that some review complains about, which is all that a regression on them needs.
    ratings_by_complaints: dict[tuple[str, ...], Ratings] = field(default_factory=lambda: defaultdict(Ratings))
    # The phrases of what no category took, by subtopic.
    other_phrases: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    reviews: int = 0
    with_findings: int = 0

    def add(self, mentions: Sequence[Mention], position: Position, place: int) -> None:
        group, day, rating = position
        kinds: dict[str, set[Kind]] = defaultdict(set)
        for topic, kind, phrase in dict.fromkeys(mention[:3] for mention in mentions):
            kinds[topic].add(kind)
            self.topics[topic].phrases[kind][phrase] += 1
            self.phrases[kind][phrase] += 1
        subtopics: dict[tuple[str, str], set[Kind]] = defaultdict(set)
        for mention in mentions:
            if mention.subtopic:
                subtopics[mention.topic, mention.subtopic].add(mention.kind)
        for (topic, subtopic), stance in subtopics.items():
            self.topics[topic].subtopics[subtopic].add(stance)
        self.reviews += 1
        self.with_findings += bool(kinds)
        self.groups.update([group] if group else ())
        self.days.update([day] if day else ())
        if rating is not None:
            self.ratings.add(rating)
            complaints = tuple(sorted(topic for topic, stance in kinds.items() if "negative" in stance))
            self.ratings_by_complaints[complaints].add(rating)
        for topic, stance in kinds.items():
            tally = self.topics[topic]
            tally.stances.add(stance)
            if group:
                tally.by_group[group].add(stance)
            if day:
                tally.by_day[day].add(stance)
            if rating is not None and "negative" in stance:
                tally.complaint_ratings.add(rating)
            for kind in stance:
                tally.places[kind].append(place)

    def ranked(self) -> list[tuple[str, TopicTally]]:
        return sorted(self.topics.items(), key=lambda each: (-each[1].stances.reviews, each[0]))
