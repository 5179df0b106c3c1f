"""The ranked lists that a report opens with: what to fix first, and what people ask for."""

from collections.abc import Callable, Sequence
from typing import Any

from opinex.topics.codebook import OTHER

Figures = dict[str, Any]
Quoting = Callable[[str, str, int], list[Figures]]
"""From a topic, a kind of finding and a number to that many quotes."""

_MOST_ENTRIES, _MOST_SUBTOPICS = 5, 3


def fix_first(topics: Sequence[Figures], analysed: int, quotes: Quoting) -> Figures:
    """The summary's `fix_first` and `ranked_by`, from its `topics`."""
    fixable = [each for each in topics if each["negative"] and not each["general"] and each["name"] != OTHER]
    fixable.sort(key=lambda each: (-each["negative"], each["name"]))
    if by_rating := _ratings_can_rank(fixable):
        # So a topic without an estimate follows those that cost something.
        fixable.sort(key=lambda each: -each["cost"]["overall"] if each["cost"] else 0)
    entries = [
        {
            "topic": each["name"],
            "reviews": each["negative"],
            "share": each["negative"] / analysed,
            "cost": each["cost"],
            "trend": each["trend"],
            "subtopics": _most_complained_of(each["subtopics"]),
            "quotes": quotes(each["name"], "negative", 2),
        }
        for each in fixable[:_MOST_ENTRIES]
    ]
    return {"fix_first": entries, "ranked_by": "rating" if by_rating else "share"}


def _ratings_can_rank(commonest_first: Sequence[Figures]) -> bool:
    """Some complaint must clearly cost points, and none of the common ones may lack an estimate."""
    return any(each["cost"] and each["cost"]["low"] > 0 for each in commonest_first) and all(
        each["cost"] or 2 * each["negative"] < commonest_first[0]["negative"] for each in commonest_first
    )


def _most_complained_of(subtopics: Sequence[Figures]) -> list[str]:
    ranked = sorted(subtopics, key=lambda each: -each["negative"])
    return [each["name"] for each in ranked[:_MOST_SUBTOPICS] if each["negative"]]


def requests(topics: Sequence[Figures], quotes: Quoting) -> list[Figures]:
    return [
        {"topic": each["name"], "reviews": each["requests"], "quotes": quotes(each["name"], "request", 3)}
        for each in sorted(topics, key=lambda each: (-each["requests"], each["name"]))
        if each["requests"]
    ]
