"""Invented sentences of kinds that are rare in the public reviews: notes, lists, denials and unusual adjectives.

Their words come from what the teacher found in those reviews, and their labels from how they are put together.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from opinex.training.bundled.corpus import STYLES
from opinex.types import Example, Sentiment, Span, Triplet

_SURE = 0.75
_NAME = re.compile(r"[a-z]{3,}(?: [a-z]{3,})?")
_LIKE_AN_ADJECTIVE = re.compile(
    r"[a-z]{2,}(?:less|ful|ous|ive|[ai]ble|[^l]y|ed|ing|[ae]nt|al|ic|ish|id|ate|some|[ao]ry)"
)
_LINKS = ("is", "was", "are", "were")
_DEGREES = ("very", "really", "so", "quite", "extremely")
_NEGATORS = ("not", "not very", "not that", "not at all", "never", "no longer", "isn't", "wasn't", "aren't", "isnt")
_OPPOSITE: dict[Sentiment, Sentiment] = {"positive": "negative", "negative": "positive"}
_PROBES = ("The product is {}.", "The service was {}.", "The design is {}.")


class Opinion(NamedTuple):
    text: str
    sentiment: Sentiment


class Words(NamedTuple):
    """`wanted` are the aspects that are mostly praised, so that to lack one is a complaint."""

    aspects: list[str]
    wanted: list[str]
    common: list[Opinion]
    rare: list[Opinion]


def probes(words: Iterable[str]) -> list[Example]:
    """Sentences that ask the teacher what it makes of each word that may be an adjective."""
    candidates = sorted(filter(_LIKE_AN_ADJECTIVE.fullmatch, set(words)))
    return [Example(probe.format(word), one_sentence=True) for word in candidates for probe in _PROBES]


def harvest(reviews: Iterable[Example], probed: Iterable[Example]) -> Words:
    mentions: dict[str, Counter[Sentiment]] = defaultdict(Counter)
    verdicts: dict[str, Counter[Sentiment]] = defaultdict(Counter)
    for review in reviews:
        for triplet in review.triplets:
            if triplet.confidence >= _SURE and triplet.aspect and _NAME.fullmatch(name := triplet.aspect.text.lower()):
                mentions[name][triplet.sentiment] += 1
                if review.text[triplet.aspect.end : triplet.opinion.start].strip() in _LINKS:
                    verdicts[triplet.opinion.text.lower().removeprefix("very ")][triplet.sentiment] += 1
    # The same goes for the probes only if the teacher is sure of every one.
    answers = Counter(
        Opinion(triplet.opinion.text, triplet.sentiment)
        for probe in probed
        for triplet in probe.triplets
        if triplet.confidence >= _SURE and triplet.sentiment in _OPPOSITE and triplet.opinion.text.isalpha()
    )
    return Words(
        [name for name, counts in mentions.items() if counts.total() >= 2],
        [name for name, counts in mentions.items() if counts["positive"] >= max(3, 2 * counts["negative"])],
        [
            Opinion(word, sentiment)
            for word, counts in verdicts.items()
            for sentiment in _OPPOSITE
            if word.isalpha() and counts[sentiment] >= max(2, 0.9 * counts.total())
        ],
        [opinion for opinion, count in answers.items() if count == len(_PROBES)],
    )


class _Sentence:
    def __init__(self, words: Words, random: Random) -> None:
        self.words, self.random = words, random
        self.text = ""
        self.triplets: list[Triplet] = []

    def add(self, text: str) -> Span:
        self.text += text
        return Span(text, len(self.text) - len(text), len(self.text))

    def add_list(self, items: Sequence[str], last_joint: str = " and ") -> list[Span]:
        joint = self.random.choice([", ", ", ", " "]) if all(" " not in item for item in items) else ", "
        spans = []
        for index, item in enumerate(items):
            self.add(last_joint if 0 < index == len(items) - 1 else joint * bool(index))
            spans.append(self.add(item))
        return spans

    def aspects(self, count: int) -> list[str]:
        return self.random.sample(self.words.aspects, count)

    def opinion(self) -> Opinion:
        text, sentiment = self.random.choice(self.random.choice([self.words.common, self.words.rare]))
        return Opinion(f"{self.random.choice(_DEGREES)} {text}" if self.random.random() < 0.15 else text, sentiment)

    def subject(self) -> Span:
        self.add(self.random.choice(["the ", "the ", "our ", "their ", ""]))
        return self.add(*self.aspects(1))

    def note(self) -> None:
        text, sentiment = self.opinion()
        opinion, _, aspect = map(self.add, (text, " ", *self.aspects(1)))
        self.triplets.append(Triplet(aspect, opinion, sentiment))

    def statement(self) -> None:
        aspect, (text, sentiment) = self.subject(), self.opinion()
        self.add(self.random.choice([" is ", " was ", " were ", " is ", " was ", "'s ", " "]))
        self.triplets.append(Triplet(aspect, self.add(text), sentiment))

    def denial(self) -> None:
        aspect, negator = self.subject(), self.random.choice(_NEGATORS)
        text, sentiment = self.random.choice(self.words.common)
        self.add(" " if negator.endswith(("n't", "nt")) else f" {self.random.choice(_LINKS)} ")
        self.triplets.append(Triplet(aspect, self.add(f"{negator} {text}"), _OPPOSITE[sentiment]))

    def absence(self) -> None:
        self.add(self.random.choice(["", "", "there is ", "there was "]))
        opinion, _, aspect = map(self.add, ("no", " ", self.random.choice(self.words.wanted)))
        self.triplets.append(Triplet(aspect, opinion, "negative"))

    def many_aspects(self) -> None:
        self.add("the ")
        aspects = self.add_list(self.aspects(self.random.choice([2, 2, 3, 3, 4, 6, 9, 13])))
        self.add(self.random.choice([" were ", " are ", " were all "]))
        text, sentiment = self.opinion()
        opinion = self.add(text)
        self.triplets += [Triplet(aspect, opinion, sentiment) for aspect in aspects]

    def many_opinions(self) -> None:
        aspect, opinions = self.subject(), [self.opinion() for _ in range(self.random.randint(2, 4))]
        self.add(f" {self.random.choice(_LINKS)} ")
        turns = opinions[-1].sentiment != opinions[-2].sentiment
        spans = self.add_list([opinion.text for opinion in opinions], " but " if turns else " and ")
        self.triplets += [Triplet(aspect, span, each.sentiment) for span, each in zip(spans, opinions, strict=True)]

    def several(self) -> None:
        joint = self.random.choice([", ", ", ", ",", " ", " - ", " and ", " but ", "..."])
        clauses = self.random.choice([[self.note], [self.statement], [self.note, self.statement, self.absence]])
        for index in range(self.random.choice([2, 2, 3, 4, 7, 12]) if joint.strip() in ("", ",") else 2):
            self.add(joint * bool(index))
            self.random.choice(clauses)()


_SHARES: dict[Callable[[_Sentence], None], int] = {
    _Sentence.note: 22,
    _Sentence.statement: 25,
    _Sentence.denial: 10,
    _Sentence.absence: 6,
    _Sentence.many_aspects: 9,
    _Sentence.many_opinions: 12,
    _Sentence.several: 16,
}


def composed(words: Words, count: int, random: Random) -> list[Example]:
    """In small letters, since the student does not tell capitals apart."""
    sentences = []
    for compose in random.choices(list(_SHARES), list(_SHARES.values()), k=count):
        compose(sentence := _Sentence(words, random))
        sentence.add(random.choice([".", ".", "!", ""]))
        sentences.append(Example(sentence.text, tuple(sentence.triplets), one_sentence=True, style=STYLES[0]))
    return sentences
