"""Every figure of the page; docs/report.md describes the keys."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from opinex.bundle import MULTILINGUAL
from opinex.report.analysis import Analysis
from opinex.report.comparison import comparison
from opinex.report.costs import costs_of
from opinex.report.inputs import Inputs
from opinex.report.priorities import fix_first, requests
from opinex.report.tallies import Tallies, TopicTally
from opinex.report.trends import complaint_trends, trends
from opinex.topics.codebook import OTHER, OVERALL

_TOP_PHRASES = 5
_TREND_TOPICS = 12
_MIN_RATED_COMPLAINTS = 3


def summary_of(analysis: Analysis, inputs: Inputs, compared: Sequence[str], model: str | None) -> dict[str, Any]:
    """`model` is the one that was loaded. Saved results name their own."""
    tallies, facets, topics = analysis.tallies, analysis.facets, _topics(analysis)
    columns = facets.columns
    # A column of pros or cons begins with what many have to say.
    has_sides = any(part.sides for part in inputs.parts)
    summary = {
        "source": inputs.name,
        "sources": inputs.names,
        "text_columns": inputs.text_columns,
        "model": _model(model, analysis.models),
        "reviews": tallies.reviews + analysis.left_out.total(),
        "with_findings": tallies.with_findings,
        "without_findings": tallies.reviews - tallies.with_findings,
        **{reason: analysis.left_out[reason] for reason in ("empty", "not_english", "unreadable")},
        "duplicates": inputs.duplicates,
        "languages": dict(analysis.languages.most_common()),
        "ignored": analysis.ignored.phrases,
        "shared_opening": None if has_sides else analysis.openings.shared(tallies.reviews),
        **fix_first(topics, tallies.reviews, analysis.quotes),
        "requests": requests(topics, analysis.quotes),
        "coverage": _coverage(analysis) if analysis.given.categories else None,
        "compare": comparison(compared, facets, tallies) if compared else None,
        "topics": topics,
    }
    if "by" in columns:
        summary["by"] = {"column": columns["by"], "groups": _groups(tallies)}
    if "date" in columns:
        over_time = trends(tallies.days, tallies.ranked()[:_TREND_TOPICS], facets.date_period)
        summary["date"] = {"column": columns["date"], **over_time}
    if "rating" in columns:
        summary["rating"] = {"column": columns["rating"], **_ratings(tallies)}
    return summary


def _model(loaded: str | None, of_records: Iterable[str]) -> str:
    """The multilingual model, where it read beside another, goes by that one's name."""
    names = list(dict.fromkeys(filter(None, [loaded, *of_records])))
    return ", ".join([name for name in names if name != MULTILINGUAL.name] or names)


def _topics(analysis: Analysis) -> list[dict[str, Any]]:
    tallies, general, ranked = analysis.tallies, analysis.grouping.general, analysis.tallies.ranked()
    costs = {
        name: {**cost._asdict(), "overall": cost.points * tallies.topics[name].stances.negative / tallies.reviews}
        for name, cost in costs_of(tallies.ratings_by_complaints, general).items()
    }
    over_time = complaint_trends(tallies.days, ranked) if tallies.days else {}
    return [
        {
            "name": name,
            **tally.stances.figures(),
            "praise": _commonest_phrases(tally, tallies, "positive", "negative"),
            "complaints": _commonest_phrases(tally, tallies, "negative", "positive"),
            "general": name in general,
            "subtopics": [
                {"name": subtopic, **stances.figures()}
                for subtopic, stances in sorted(tally.subtopics.items(), key=lambda each: (-each[1].reviews, each[0]))
            ],
            "cost": costs.get(name),
            "trend": over_time.get(name),
        }
        for name, tally in ranked
    ]


def _by_use(phrases: Counter[str]) -> list[tuple[str, int]]:
    return sorted(phrases.items(), key=lambda each: (-each[1], len(each[0]), each[0]))


def _commonest_phrases(tally: TopicTally, tallies: Tallies, sentiment: str, opposite: str) -> list[dict[str, Any]]:
    # A phrase that mostly means the opposite is a slip of the model, and would read as nonsense.
    fitting = (
        {"phrase": words, "reviews": count}
        for words, count in _by_use(tally.phrases[sentiment])
        if tallies.phrases[sentiment][words] >= tallies.phrases[opposite][words]
    )
    return list(islice(fitting, _TOP_PHRASES))


def _coverage(analysis: Analysis) -> dict[str, Any]:
    by_topic: Counter[str] = Counter()
    for (topic, _), count in analysis.placed.items():
        by_topic[topic] += count
    # Unless the user's file has it, this topic is ours: neither one of their categories nor a gap in them.
    left_out = 0 if OVERALL in analysis.given.topics else by_topic[OVERALL]
    findings = by_topic.total() - left_out
    covered = findings - by_topic[OTHER]
    parts = sorted(analysis.tallies.other_phrases.items(), key=lambda each: (-each[1].total(), each[0]))
    return {
        "findings": findings,
        "covered": covered,
        "share": covered / findings if findings else 1.0,
        "left_out": left_out,
        "other": [
            {"name": name, "findings": own.total(), "phrases": [words for words, _ in _by_use(own)[:_TOP_PHRASES]]}
            for name, own in parts
        ],
    }


def _groups(tallies: Tallies) -> list[dict[str, Any]]:
    topics: dict[str, dict[str, Any]] = {group: {} for group in tallies.groups}
    for name, tally in tallies.ranked():
        for group, stances in tally.by_group.items():
            topics[group][name] = stances.figures()
    return [{"name": group, "reviews": count, "topics": topics[group]} for group, count in tallies.groups.most_common()]


def _ratings(tallies: Tallies) -> dict[str, Any]:
    everyone = tallies.ratings
    complaints: list[dict[str, Any]] = [
        {
            "name": name,
            "reviews": rated.count,
            "mean": rated.total / rated.count,
            "mean_of_others": (everyone.total - rated.total) / (everyone.count - rated.count),
        }
        for name, tally in tallies.ranked()
        if _MIN_RATED_COMPLAINTS <= (rated := tally.complaint_ratings).count < everyone.count
    ]
    complaints.sort(key=lambda each: each["mean"])
    return {"rated_reviews": everyone.count, "mean": everyone.total / everyone.count, "complaints": complaints}
