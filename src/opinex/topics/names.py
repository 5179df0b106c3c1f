"""Gives a cluster of findings the name that a person would choose, and words that describe it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from opinex.topics.clusters import Cluster
from opinex.topics.codebook import BETWEEN_KEY_WORDS, OTHER, OVERALL
from opinex.topics.meaning import Meaning
from opinex.topics.spelling import key_of

_LONGEST_NAME = 30
_CANDIDATES = 25
# A name is judged by its likeness to the cluster, plus this much for being the word that all its findings use.
_USE_BONUS = 0.5
_DESCRIBING_PHRASES = 8


def _by_use(texts: Iterable[str]) -> list[tuple[str, int]]:
    """The commonest short texts, each in its commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        if key_of(text) and len(text) <= _LONGEST_NAME:
            spellings[key_of(text)][text] += 1
    used = ((min(own, key=lambda each: (-own[each], len(each), each)), own.total()) for own in spellings.values())
    return sorted(used, key=lambda each: (-each[1], len(each[0]), each[0]))[:_CANDIDATES]


def name_of(cluster: Cluster, meaning: Meaning, taken: Collection[str] = (), *, broad: bool) -> str:
    """A `broad` cluster may get a name that none of its findings uses, such as "cleanliness"."""
    candidates = dict.fromkeys(meaning.topic_names if broad else (), 0)
    candidates |= dict(_by_use(each.aspect for each in cluster.findings))
    if not broad:
        candidates = dict(_by_use(each.opinion.lower() for each in cluster.findings)) | candidates
    reserved = {key_of(name) for name in (*taken, OVERALL, OTHER)}
    names = [name for name in candidates if key_of(name) not in reserved]
    if not names:
        return cluster.findings[int((cluster.vectors @ cluster.centre).argmax())].phrase.lower()[:_LONGEST_NAME].strip()
    use = np.sqrt(np.array([candidates[name] for name in names]) / len(cluster))
    return names[int((meaning.of_texts(names) @ cluster.centre + _USE_BONUS * use).argmax())]


def description_of(cluster: Cluster, meaning: Meaning) -> str:
    """A few of its phrases, chosen one by one so that their mean comes closest to the cluster's centre."""
    phrases = list(dict.fromkeys(each.phrase for each in cluster.findings))
    vectors = meaning.of_texts(phrases)
    # A longer phrase must be that much better.
    handicap = np.array([len(phrase) for phrase in phrases]) / 2000
    chosen: list[int] = []
    for _ in range(min(_DESCRIBING_PHRASES, len(phrases))):
        sums = vectors + vectors[chosen].sum(axis=0)
        fit = sums @ cluster.centre / np.linalg.norm(sums, axis=1) - handicap / (len(chosen) + 1)
        fit[chosen] = -np.inf
        chosen.append(int(fit.argmax()))
    return ", ".join(" ".join(BETWEEN_KEY_WORDS.sub(" ", phrases[index]).lower().split()) for index in chosen)
