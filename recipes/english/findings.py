"""Reads the project's own model-labelled sentences; data/README.md describes the files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opinex.errors import OpinexError
from opinex.text.search import find_term, nearest_pair
from opinex.types import Example, Kind, Span, Triplet, triplet_of_kind
from recipes.english import public_texts

STYLE = "finding"
# The second round of labels was made after the teacher and the first student, in the light of their mistakes.
ROUNDS = 2
FOLDER = Path(__file__).with_name("data")
KIND_OF_SIGN: dict[str, Kind] = {"+": "positive", "0": "neutral", "-": "negative", "!": "request"}


class RealSentence(NamedTuple):
    """`raw` is the sentence as its public file has it, at `start` in its passage."""

    file: str
    passage: str
    start: int
    split: str
    raw: Example

    @property
    def as_typed(self) -> Example:
        tokenised = self.file in public_texts.TOKENISED_FILES
        return public_texts.without_tokeniser_spaces(self.raw) if tokenised else self.raw


def real_sentences(data: Path, folder: str = "labelled") -> Iterator[RealSentence]:
    for file in public_texts.FILES:
        texts = public_texts.passages(data, file)
        for line in public_texts.lines_of(FOLDER / folder / label_file_name(file)):
            passage, place, split, *labels = line.split("\t")
            if passage not in texts:
                raise OpinexError(f"{data / file} lacks the labelled text {passage}. Fetch the file again.")
            sentence = _span(place, texts[passage])
            triplets = tuple(referenced_triplet(label, sentence.text) for label in labels)
            example = Example(sentence.text, triplets, one_sentence=True, style=STYLE)
            yield RealSentence(file, passage, sentence.start, split, example)


def real_split(data: Path, split: str) -> list[Example]:
    return [sentence.as_typed for sentence in real_sentences(data) if sentence.split == split]


def label_file_name(file: str) -> str:
    return Path(file).with_suffix(".tsv").as_posix().replace("/train", "").replace("/", "-")


def referenced_triplet(label: str, text: str) -> Triplet:
    aspect, opinion, sign = label.split("|")
    return triplet_of_kind(_span(aspect, text) if aspect else None, _span(opinion, text), KIND_OF_SIGN[sign])


def _span(place: str, text: str) -> Span:
    start, end = map(int, place.split("-"))
    return Span(text[start:end], start, end)


def written_sentences(rounds: int = ROUNDS) -> list[Example]:
    folders = [FOLDER / "written" / f"round-{number}" for number in range(1, rounds + 1)]
    lines = [
        line for folder in folders for path in sorted(folder.glob("*.tsv")) for line in public_texts.lines_of(path)
    ]
    return [
        Example(text, tuple(typed_triplet(label, text) for label in labels), one_sentence=True, style=STYLE)
        for text, *labels in (line.split("\t") for line in lines)
    ]


def typed_triplet(label: str, text: str) -> Triplet:
    """A label in the guide's notation, `aspect|opinion|sign`, placed as a label sheet's terms are."""
    aspect, opinion, sign = label.split("|")
    opinions = find_term(opinion, text).spans
    named, said = nearest_pair(find_term(aspect, text).spans, opinions) if aspect else (None, opinions[0])
    return triplet_of_kind(named, said, KIND_OF_SIGN[sign])
