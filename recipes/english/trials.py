"""The public sets that show whether a model hears complaints. None of their sentences is trained on."""

import ast
import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from opinex.results.records import sentiment_named
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import aspect_counts
from opinex.text.search import find_term
from opinex.text.windows import spans_overlap
from opinex.types import Example, Kind, Span, Triplet
from recipes.english.public_texts import lines_of, public_file

Split = Literal["dev", "test"]
Found = Sequence[Sequence[Triplet]]
Figures = dict[str, dict[str, float]]

# Review sentences that people labelled: each file, and its lines.
REVIEW_SETS: dict[Split, dict[str, tuple[str, slice]]] = {
    "dev": {"hotels": ("oats/hotels/train.txt", slice(1000)), "food": ("oats/food/train.txt", slice(1000))},
    "test": {
        "hotels": ("m-absa/hotels/en/test.txt", slice(None)),
        "courses": ("m-absa/courses/en/test.txt", slice(None)),
        "food": ("oats/food/train.txt", slice(1000, 3000)),
    },
}


def share(cases: Sequence[bool]) -> dict[str, float]:
    return {"percent": round(100 * sum(cases) / max(len(cases), 1), 2), "of": len(cases)}


def gives(triplets: Sequence[Triplet], *kinds: Kind) -> bool:
    return any(triplet.kind in kinds for triplet in triplets)


class Tweets:
    """Tweets to companies, marked as complaints or not. The file's odd rows are dev, and its even rows test."""

    def __init__(self, data: Path, split: Split) -> None:
        with public_file(data, "complaints/complaints-data.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file))[split == "test" :: 2]
        to_companies = [(text, mark) for _, text, mark, industry in rows if not industry.startswith("random_")]
        self.texts = [text for text, _ in to_companies]
        self.is_complaint = [mark == "1" for _, mark in to_companies]

    def figures(self, found: Found) -> Figures:
        cases = [(marked, gives(own, "negative")) for marked, own in zip(self.is_complaint, found, strict=True)]
        return {
            "complaints that give a complaint": share([heard for marked, heard in cases if marked]),
            "others that give a complaint": share([heard for marked, heard in cases if not marked]),
        }


class Shoes:
    """Whole reviews, in which people also marked the opinions that are only implied."""

    def __init__(self, data: Path, split: Split) -> None:
        self.texts: list[str] = []
        self._negative: list[list[tuple[list[Span], bool]]] = []
        for text, labels in _labelled_lines(lines_of(public_file(data, f"shoes/{split}.txt"))):
            self.texts.append(text)
            opinions = dict.fromkeys((each[3], each[4]) for each in labels if each[2] == "negative")
            places = [(find_term(opinion, text).spans, how == "indirect") for opinion, how in opinions]
            self._negative.append([(spans, implied) for spans, implied in places if spans])

    def figures(self, found: Found) -> Figures:
        heard, real = [], []
        for gold, triplets in zip(self._negative, found, strict=True):
            ours = list({triplet.opinion for triplet in triplets if triplet.sentiment == "negative"})
            heard += [_any_overlap(spans, ours) for spans, implied in gold if implied]
            real += [any(_any_overlap(spans, [opinion]) for spans, _ in gold) for opinion in ours]
        return {"implied negative opinions found": share(heard), "our negative opinions that are marked": share(real)}


class ReviewSentences:
    """Sentences with people's aspects and sentiments. Those without any label are left out: many were just skipped."""

    def __init__(self, data: Path, file: str, lines: slice) -> None:
        self.examples = [
            Example(text, tuple(_aspect_only(text, each[0], each[2]) for each in labels))
            for text, labels in _labelled_lines(lines_of(public_file(data, file))[lines])
            if labels and all(each[2] != "conflict" for each in labels)
        ]
        self.texts = [example.text for example in self.examples]

    def figures(self, found: Found) -> Figures:
        cases = [(gives(each.triplets, "negative"), own) for each, own in zip(self.examples, found, strict=True)]
        return {
            "negative sentences that give a complaint or a request": share(
                [gives(own, "negative", "request") for negative, own in cases if negative]
            ),
            "others that give a complaint": share([gives(own, "negative") for negative, own in cases if not negative]),
            "others that give a complaint or a request": share(
                [gives(own, "negative", "request") for negative, own in cases if not negative]
            ),
            "complaints": aspect_figures(self.examples, found, "negative"),
            "praise": aspect_figures(self.examples, found, "positive"),
        }


def aspect_figures(examples: Sequence[Example], found: Found, kind: Kind) -> dict[str, float]:
    """What `opinex evaluate` gives for complaints, praise or requests."""
    counts = (aspect_counts(example.triplets, own, kind) for example, own in zip(examples, found, strict=True))
    return rounded(sum(counts, Counts()))


def rounded(counts: Counts) -> dict[str, float]:
    return {name: round(value, 2) for name, value in counts.to_dict().items()}


def _labelled_lines(lines: Sequence[str]) -> Iterator[tuple[str, list[list[str]]]]:
    for line in lines:
        text, _, labels = line.partition("####")
        try:
            yield text, ast.literal_eval(labels)
        except (SyntaxError, ValueError):
            # A few lines have an apostrophe that is not escaped.
            continue


def _aspect_only(text: str, aspect: str, sentiment: str) -> Triplet:
    """These sets' opinions are not scored, so the whole text stands in for one."""
    named = None if aspect == "NULL" else next(iter(find_term(aspect, text).spans), None)
    return Triplet(named, Span(text, 0, len(text)), sentiment_named(sentiment))


def _any_overlap(some: Sequence[Span], others: Sequence[Span]) -> bool:
    return any(spans_overlap(one, other) for one in some for other in others)
