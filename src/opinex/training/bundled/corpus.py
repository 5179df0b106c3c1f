"""The public sentences that the bundled model may learn from."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opinex.errors import OpinexError
from opinex.io.datasets import all_sources, read_split, split_file
from opinex.text.segments import sentences_of
from opinex.types import Example, Span, Triplet

log = logging.getLogger(__name__)

BEGINNERS_SETS = (
    "dmaste/beauty",
    "dmaste/electronics",
    "dmaste/fashion",
    "dmaste/home",
    "asote/rest14",
    "asote/lapt14",
    "memd/Restaurant",
    "memd/Clothing",
)
TRAINING_SETS = (*BEGINNERS_SETS, "memd/Laptop")
UNSEEN_SETS = ("dmaste/book", "dmaste/grocery")
UNLABELLED_FILES = ("amazon-electronics", "amazon-fashion", "amazon-home")
STYLES = ["phrase", "word", "term"]
# Shorter sentences, such as "Works great", recur by chance.
_TELLING_CHARACTERS = 30
_MOST_WORDS = 60


def labelled_sentences(data: Path, scored: set[str], datasets: Sequence[str] = TRAINING_SETS) -> list[Example]:
    """The sentences of the training sets, less those in `scored`."""
    pooled = [
        sentence
        for dataset in datasets
        for example in read_split(data, dataset, "train")
        for sentence in single_sentences(example)
    ]
    return without_scored(pooled, scored)


def unlabelled_sentences(data: Path, scored: set[str]) -> list[Example]:
    """The sentences of the raw reviews. Those hold scored reviews too, which go whole: they may be cut elsewhere."""
    kept: list[Example] = []
    for name in UNLABELLED_FILES:
        for index, line in enumerate(split_file(data, "unlabelled", name).read_text(encoding="utf-8").splitlines()):
            stars, _, text = line.partition(" #### ")
            # Most reviews have five stars, and it is complaints that a model misses.
            if stars == "5" and index % 4:
                continue
            # The labelled reviews have "don 't".
            sentences = list(single_sentences(Example(text.replace(" n't", "n 't"), pretokenised=True)))
            keys = (normalised(sentence.text) for sentence in sentences)
            if not any(len(key) >= _TELLING_CHARACTERS and key in scored for key in keys):
                kept += [sentence for sentence in sentences if len(sentence.text.split()) <= _MOST_WORDS]
    return without_scored(kept, scored)


def without_scored(sentences: Sequence[Example], scored: set[str]) -> list[Example]:
    kept = [sentence for sentence in sentences if normalised(sentence.text) not in scored]
    dropped = len(sentences) - len(kept)
    log.info("Dropped %d of %d sentences that stand in a dev or test split.", dropped, len(sentences))
    return kept


def check_none_scored(train: Iterable[Example], scored: set[str]) -> None:
    """The last guard, on the texts as they are trained on."""
    for example in train:
        if normalised(example.text) in scored:
            raise OpinexError(f"The training text {example.text!r} stands in a dev or test split.")


def unseen_dev(data: Path) -> list[Example]:
    return [example for dataset in UNSEEN_SETS for example in read_split(data, dataset, "dev")]


def normalised(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def scored_sentences(data: Path) -> set[str]:
    """Every sentence of every dev and test split."""
    return {
        normalised(sentence.text)
        for source in all_sources()
        if source.split in ("dev", "test")
        for example in read_split(data, source.dataset, source.split)
        for sentence in single_sentences(example)
    }


def single_sentences(example: Example) -> Iterator[Example]:
    """Each sentence with the triplets that lie inside it."""
    for words in sentences_of(example):
        start, end = words[0][0], words[-1][1]
        inside = tuple(
            moved(triplet, -start)
            for triplet in example.triplets
            if all(start <= span.start and span.end <= end for span in (triplet.aspect, triplet.opinion) if span)
        )
        yield replace(example, text=example.text[start:end], triplets=inside, one_sentence=True)


def moved(triplet: Triplet, by: int) -> Triplet:
    def later(span: Span) -> Span:
        return Span(span.text, span.start + by, span.end + by)

    return replace(triplet, aspect=triplet.aspect and later(triplet.aspect), opinion=later(triplet.opinion))
