"""Gives a cluster of findings the name that a person would choose, and words that describe it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from opinex.text.language import ENGLISH, language_of
from opinex.topics.clusters import Cluster
from opinex.topics.codebook import BETWEEN_KEY_WORDS, OTHER, OVERALL
from opinex.topics.findings import Finding
from opinex.topics.meaning import Meaning
from opinex.topics.spelling import broader_keys, key_of

_LONGEST_NAME = 30
_CANDIDATES = 8
# A name is judged by its likeness to the cluster, plus this much if all its findings use it and no others do.
_USE_BONUS = 0.5
_LEAST_USE = 0.1
_UNUSED_HANDICAP, _WORD_HANDICAP = 0.04, 0.02
_LANGUAGE_SAMPLE, _MAIN_LANGUAGE_SHARE = 40, 0.7
_DESCRIBING_PHRASES = 8


def _by_use(texts: Iterable[str]) -> list[tuple[str, int]]:
    """The commonest short texts, each in its commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        if key_of(text) and len(text) <= _LONGEST_NAME:
            spellings[key_of(text)][text] += 1
    used = ((min(own, key=lambda each: (-own[each], len(each), each)), own.total()) for own in spellings.values())
    return sorted(used, key=lambda each: (-each[1], len(each[0]), each[0]))[:_CANDIDATES]


def named(
    clusters: Iterable[Cluster], among: Cluster, meaning: Meaning, taken: Iterable[str] = (), *, opinions: bool = False
) -> dict[str, Cluster]:
    """Each gets one of its aspects, or a common name such as "cleanliness", that sets it apart within `among`.

    With `opinions`, what many of its findings say can also be the name. "Selection of drinks" joins "drinks".
    """
    only_english = _mixes_languages(among)
    everywhere = Counter(map(key_of, _texts(among.findings, opinions)))
    reserved = {key_of(name) for name in (*taken, OVERALL, OTHER)}
    by_key: dict[str, tuple[str, Cluster]] = {}
    for cluster in clusters:
        naming = [each for each in cluster.findings if not only_english or language_of(each.sentence) == ENGLISH]
        scores = _scored_names(cluster, _texts(naming, opinions), everywhere, meaning, opinions)
        name = max(scores, key=lambda each: (key_of(each) not in reserved and key_of(each) not in by_key, scores[each]))
        by_key[key_of(name)] = name, cluster
    for key, (name, _) in [] if opinions else sorted(by_key.items(), key=lambda each: -len(each[0])):
        if broader := next((each for each in broader_keys(name) if each in by_key), None):
            by_key[broader] = by_key[broader][0], by_key[broader][1] + by_key.pop(key)[1]
    return dict(by_key.values())


def _mixes_languages(cluster: Cluster) -> bool:
    """Then the names are English, where they would otherwise be in a jumble of languages."""
    sample = cluster.findings[:: len(cluster) // _LANGUAGE_SAMPLE + 1]
    languages = Counter(filter(None, (language_of(each.sentence) for each in sample)))
    return max(languages.values(), default=0) < _MAIN_LANGUAGE_SHARE * languages.total()


def _scored_names(
    cluster: Cluster, used: list[str], everywhere: Counter[str], meaning: Meaning, opinions: bool
) -> dict[str, float]:
    """By likeness to the cluster, and by use: a word gains if most of its uses lie here, and loses otherwise."""
    bonus = dict.fromkeys(meaning.topic_names, -_UNUSED_HANDICAP * (1 + opinions))
    for text, count in _by_use(used):
        if count >= _LEAST_USE * len(cluster):
            own = count / everywhere[key_of(text)]
            bonus[text] = _USE_BONUS * (count / len(cluster)) ** 0.5 * (2 * own - 1)
        else:
            bonus.setdefault(text, -2 * _UNUSED_HANDICAP)
    likeness = meaning.of_texts(bonus) @ cluster.centre
    return {
        name: float(own + bonus[name]) - _WORD_HANDICAP * name.count(" ")
        for name, own in zip(bonus, likeness, strict=True)
    }


def _texts(findings: list[Finding], opinions: bool) -> list[str]:
    aspects = [each.aspect for each in findings]
    return [*aspects, *(each.opinion.lower() for each in findings)] if opinions else aspects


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
