"""The pooled recipe, which makes the bundled model."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from opinex.io.datasets import all_sources, read_split
from opinex.text.segments import sentences_of, words_of, words_under
from opinex.training.job import Job
from opinex.types import Example, Span

log = logging.getLogger(__name__)

TRAINING_SETS = (
    "dmaste/beauty",
    "dmaste/electronics",
    "dmaste/fashion",
    "dmaste/home",
    "asote/rest14",
    "asote/lapt14",
    "memd/Restaurant",
    "memd/Clothing",
)
UNSEEN_SETS = ("dmaste/book", "dmaste/grocery")
SETTINGS = {
    "name": "en-reviews-1",
    "encoder": "intfloat/e5-small-v2",
    "styles": ["phrase", "word", "term"],
    "epochs": 3,
    "batch_size": 32,
}
# What the sets' tokenisers cut off the word before: "do n't", "don 't", "well -made", "good ."
_JOINED_TO_PREVIOUS = re.compile(r"n't|['./-]\w+|[.,!?;:%)]+", re.IGNORECASE)


def pooled_job(data: Path, command: str = "") -> Job:
    scored = scored_sentences(data)
    pooled = [
        sentence
        for dataset in TRAINING_SETS
        for example in read_split(data, dataset, "train")
        for sentence in single_sentences(example)
    ]
    unseen = [sentence for sentence in pooled if normalised(sentence.text) not in scored]
    log.info(
        "Dropped %d of %d sentences that also stand in a dev or test split.",
        len(pooled) - len(unseen),
        len(pooled),
    )
    # Half is joined up as people type it; the model must read both that and the sets' own words.
    train = [as_typed(sentence) if index % 2 else sentence for index, sentence in enumerate(unseen)]
    dev = [example for dataset in UNSEEN_SETS for example in read_split(data, dataset, "dev")]
    return Job(train, dev, SETTINGS, [f"{dataset} train" for dataset in TRAINING_SETS], command)


def normalised(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def scored_sentences(data: Path) -> set[str]:
    """Every sentence of every dev and test split."""
    return {
        normalised(sentence.text)
        for source in all_sources()
        if source.split != "train"
        for example in read_split(data, source.dataset, source.split)
        for sentence in single_sentences(example)
    }


def single_sentences(example: Example) -> Iterator[Example]:
    """Each sentence with the triplets that lie inside it."""
    for words in sentences_of(example):
        start, end = words[0][0], words[-1][1]
        inside = [
            replace(
                triplet,
                aspect=triplet.aspect and _moved(triplet.aspect, start),
                opinion=_moved(triplet.opinion, start),
            )
            for triplet in example.triplets
            if all(start <= span.start and span.end <= end for span in (triplet.aspect, triplet.opinion) if span)
        ]
        yield replace(example, text=example.text[start:end], triplets=tuple(inside), one_sentence=True)


def _moved(span: Span, back: int) -> Span:
    return Span(span.text, span.start - back, span.end - back)


def as_typed(example: Example) -> Example:
    """A pre-tokenised sentence without the spaces that its tokeniser put in."""
    offsets = words_of(example)
    words = [example.text[start:end] for start, end in offsets]
    spaced = [
        word if not index or _JOINED_TO_PREVIOUS.fullmatch(word) else f" {word}" for index, word in enumerate(words)
    ]
    text, ends = "".join(spaced), list(accumulate(map(len, spaced)))

    def in_new_text(span: Span) -> Span:
        first, last = words_under(span, offsets) or (0, 0)
        start = ends[first] - len(words[first])
        return Span(text[start : ends[last]], start, ends[last])

    triplets = tuple(
        replace(
            triplet,
            aspect=triplet.aspect and in_new_text(triplet.aspect),
            opinion=in_new_text(triplet.opinion),
        )
        for triplet in example.triplets
    )
    return replace(example, text=text, triplets=triplets, pretokenised=False)
