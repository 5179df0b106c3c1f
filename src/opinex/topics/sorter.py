"""Puts each finding into a topic of a codebook."""

from collections.abc import Sequence

import numpy as np

from opinex.topics.codebook import BETWEEN_KEY_WORDS, OTHER, OVERALL, OVERALL_CATEGORY, Category, Codebook, Placement
from opinex.topics.findings import Finding
from opinex.topics.meaning import Meaning, Vectors, unit
from opinex.topics.spelling import broader_keys, key_of

# A finding that is less like every category than this goes to "Other".
LEAST_LIKENESS = 0.35
# From this likeness to "great, terrible, ..." on, a remark or a category is about the thing in general.
GENERAL_LIKENESS = 0.55
# How much a category's nearest key word counts, beside the category as a whole.
_KEY_WORD_SHARE = 0.4
_MOST_KEY_WORDS = 40


def key_words(category: Category) -> list[str]:
    listed = (part.strip() for part in BETWEEN_KEY_WORDS.split(category.description))
    return list(dict.fromkeys([category.subtopic or category.topic, *filter(None, listed)]))[:_MOST_KEY_WORDS]


def vector_of(category: Category, meaning: Meaning) -> Vectors:
    name = category.subtopic or category.topic
    whole = meaning.of_texts([f"{name}: {category.description}" if category.description else name])[0]
    return unit(whole + unit(meaning.of_texts(key_words(category)).mean(axis=0)))


class Sorter:
    """A finding's topic depends on the codebook and on that finding alone."""

    def __init__(self, codebook: Codebook, meaning: Meaning) -> None:
        self.codebook, self._meaning = codebook, meaning
        self._bound = {key_of(aspect): placement for aspect, placement in codebook.aspects.items()}
        categories = list(codebook.categories) or self.categories_of_aspects()
        self._overall = vector_of(OVERALL_CATEGORY, meaning)
        vectors = [vector_of(each, meaning) for each in categories]
        if not any(each.topic == OVERALL for each in categories) and not any(map(self.is_general, vectors)):
            categories.append(OVERALL_CATEGORY)
            vectors.append(self._overall)
        self._placements = [Placement(each.topic, each.subtopic) for each in categories]
        self._vectors = np.stack(vectors)
        words = [key_words(each) for each in categories]
        self._key_words = meaning.of_texts(word for own in words for word in own)
        self._first_key_words = np.cumsum([0, *map(len, words)])[:-1]
        self._only_unnamed = np.array([each.topic == OVERALL for each in categories])
        # Beside "overall", a topic about the thing in general keeps only the findings that name it.
        general = np.array([self.is_general(vector) for vector in self._vectors])
        self._only_named = general & ~self._only_unnamed & self._only_unnamed.any()

    def categories_of_aspects(self) -> list[Category]:
        """A file that only lists aspects describes its topics by them."""
        listed: dict[str, list[str]] = {}
        for aspect, (topic, _) in self.codebook.aspects.items():
            if aspect and topic not in (OVERALL, OTHER):
                listed.setdefault(topic, []).append(aspect)
        return [Category(topic, None, ", ".join(aspects)) for topic, aspects in listed.items()]

    def is_general(self, vector: Vectors) -> bool:
        return bool(vector @ self._overall >= GENERAL_LIKENESS)

    def bound(self, finding: Finding) -> Placement | None:
        """Where an aspect row sends it. Without categories, "battery" also stands for "battery life"."""
        if finding.aspect in self.codebook.aspects:
            return self.codebook.aspects[finding.aspect]
        keys = [key_of(finding.aspect), *(() if self.codebook.categories else broader_keys(finding.aspect))]
        return next((self._bound[key] for key in keys if key in self._bound), None)

    def place(self, findings: Sequence[Finding], vectors: Vectors | None = None) -> list[Placement]:
        if not findings:
            return []
        vectors = self._meaning.of_findings(findings) if vectors is None else vectors
        return [self._placement(*each) for each in zip(findings, vectors, strict=True)]

    def likeness(self, finding: Finding, vector: Vectors) -> Vectors:
        """To each category. One finding at a time, since a larger product is summed in another order."""
        nearest_word = np.maximum.reduceat(self._key_words @ vector, self._first_key_words)
        likeness = (1 - _KEY_WORD_SHARE) * (self._vectors @ vector) + _KEY_WORD_SHARE * nearest_word
        return np.asarray(
            np.where(self._only_unnamed if finding.aspect else self._only_named, -1, likeness), dtype=np.float32
        )

    def _placement(self, finding: Finding, vector: Vectors) -> Placement:
        likeness = self.likeness(finding, vector)
        if bound := self.bound(finding):
            own = [index for index, each in enumerate(self._placements) if each.topic == bound.topic]
            return bound if bound.subtopic or not own else self._placements[max(own, key=likeness.__getitem__)]
        nearest = int(likeness.argmax())
        return self._placements[nearest] if likeness[nearest] >= LEAST_LIKENESS else Placement(OTHER)
