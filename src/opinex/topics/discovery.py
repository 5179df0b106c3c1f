"""Finds the topics of an export, as a codebook that gives the same topics when it is passed back."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from opinex.topics.clusters import Cluster, split
from opinex.topics.codebook import OTHER, OVERALL, OVERALL_CATEGORY, Category, Codebook, Placement
from opinex.topics.meaning import Meaning
from opinex.topics.names import description_of, named
from opinex.topics.sorter import Sorter
from opinex.topics.spelling import key_of

MOST_TOPICS, MOST_SUBTOPICS = 18, 5
_FEWEST_TOPICS, _FINDINGS_PER_FURTHER_TOPIC = 12, 60
_FINDINGS_PER_SUBTOPIC = 12
# From these likenesses of their centres on, two clusters are one.
# The centre of a few findings is less certain, so with few findings it takes less.
_FEW_AND_MANY, _SAME_TOPIC, _SAME_SUBTOPIC = (30, 200), (0.62, 0.78), 0.92
# A finding this like one of the user's topics belongs there, and needs no new one.
_COVERED = 0.55
# The commonest aspects get a row of their own in the topic file, if nearly all their findings lie in one topic.
_LISTED_ASPECTS, _LISTED_SHARE = 200, 0.95


def discovered(sample: Cluster, given: Codebook, meaning: Meaning) -> Codebook:
    """`given` has no categories. Its aspects keep their topics, and the findings that they leave get new ones."""
    sorter = Sorter(given, meaning)
    left = [
        not sorter.bound(finding)
        and sorter.likeness(finding, vector).max() < _COVERED
        and (bool(finding.aspect) or not sorter.is_general(vector))
        for finding, vector in zip(sample.findings, sample.vectors, strict=True)
    ]
    categories = sorter.categories_of_aspects()
    most = min(MOST_TOPICS, _FEWEST_TOPICS + sum(left) // _FINDINGS_PER_FURTHER_TOPIC)
    clusters = split(sample.part(left), most, float(np.interp(sum(left), _FEW_AND_MANY, _SAME_TOPIC)))
    # "Love this product" and "terrible purchase" are one topic.
    general = [each for each in clusters if sorter.is_general(each.centre)]
    clusters = [*(each for each in clusters if each not in general), *([reduce(add, general)] if general else ())]
    for topic, cluster in named(clusters, sample, meaning, given.topics).items():
        parts = subtopics_of(cluster, meaning)
        categories += [
            Category(topic, name if len(parts) > 1 else None, description_of(part, meaning))
            for name, part in parts.items()
        ]
    bound = {each.aspect: placement for each in sample.findings if (placement := sorter.bound(each))}
    codebook = Codebook({**bound, **given.aspects}, [*categories, OVERALL_CATEGORY])
    return replace(codebook, aspects={**_settled_aspects(sample, Sorter(codebook, meaning)), **codebook.aspects})


def subtopics_of(topic: Cluster, meaning: Meaning, *, mixed: bool = False) -> dict[str, Cluster]:
    """By name. A `mixed` topic, as "Other" is, holds what could be topics of their own."""
    most = MOST_SUBTOPICS * 2 if mixed else min(MOST_SUBTOPICS, len(topic) // _FINDINGS_PER_SUBTOPIC)
    parts = split(topic, most, _SAME_TOPIC[0] if mixed else _SAME_SUBTOPIC)
    return named(parts, topic, meaning, opinions=not mixed)


def _settled_aspects(sample: Cluster, sorter: Sorter) -> dict[str, Placement]:
    topics: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for finding, (topic, _) in zip(sample.findings, sorter.place(sample.findings, sample.vectors), strict=True):
        if finding.aspect and not sorter.bound(finding):
            topics[spellings.setdefault(key_of(finding.aspect), finding.aspect)][topic] += 1
    commonest = sorted(topics, key=lambda aspect: (-topics[aspect].total(), aspect))[:_LISTED_ASPECTS]
    return {
        aspect: Placement(topic)
        for aspect in commonest
        for topic, count in topics[aspect].most_common(1)
        if count >= _LISTED_SHARE * topics[aspect].total() and topic not in (OTHER, OVERALL)
    }
