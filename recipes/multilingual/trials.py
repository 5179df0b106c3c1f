"""The sets with people's labels on which the multilingual model is scored."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from opinex.labels.datasets import read_split
from opinex.results.records import sentiment_named
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import aspect_counts
from opinex.types import SENTIMENTS, Example, Span, Triplet
from recipes.english.public_texts import lines_of, public_file
from recipes.multilingual import parallel

Split = Literal["dev", "test"]


def translated(data: Path, split: Split) -> dict[str, list[Example]]:
    """M-ABSA's hotel sentences, by language. Dev leaves out the lines without a label, of which test has none."""
    return {
        language: [line.example for line in parallel.split_of(data, "hotels", language, split) if line.categories]
        for language in ("en", *parallel.LANGUAGES)
    }


def native(data: Path, split: Split) -> dict[str, list[Example]]:
    """Reviews that were written in the language."""
    czech = lines_of(public_file(data, f"czech/{split}.txt"))
    return {
        # Read as M-ABSA is, which keeps the aspects whose opinion is only implied.
        "cs": [parallel.line_of(number, line).example for number, line in enumerate(czech, 1)],
        "es": _spanish(public_file(data, f"opener-es/{split}.json")),
        "id": read_split(data, "indonesian", split),
        "pl": [each for name in ("hotels", "products") for each in read_split(data, f"polish/{name}", split)],
    }


def _spanish(path: Path) -> list[Example]:
    def span(parts: Sequence[str], text: str) -> Span | None:
        edges = [int(edge) for part in parts for edge in part.split(":")]
        return Span(text[min(edges) : max(edges)], min(edges), max(edges)) if edges else None

    def triplet(opinion: dict[str, str], text: str) -> Triplet:
        return Triplet(span(opinion["Target"][1], text), Span(text, 0, len(text)), sentiment_named(opinion["Polarity"]))

    return [
        Example(each["text"], tuple(triplet(opinion, each["text"]) for opinion in each["opinions"]))
        for each in json.loads(path.read_bytes())
    ]


def aspect_f1(gold: Sequence[Example], found: Sequence[Sequence[Triplet]]) -> Counts:
    """Of (aspect, sentiment), with overlapping aspects. These sets call a request negative."""
    return sum(
        (
            aspect_counts(example.triplets, [replace(each, request=False) for each in own], sentiment)
            for example, own in zip(gold, found, strict=True)
            for sentiment in SENTIMENTS
        ),
        Counts(),
    )
