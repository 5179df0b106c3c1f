"""The sentences that the multilingual model may learn from; data/README.md describes our own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from opinex.labels.datasets import read_split
from opinex.types import Example
from recipes.english import corpus as english
from recipes.english.findings import STYLE, referenced_triplet, typed_triplet
from recipes.english.held_out import HeldOut
from recipes.english.public_texts import lines_of, public_file
from recipes.english.typed import half_as_typed
from recipes.multilingual import parallel

FOLDER = Path(__file__).with_name("data")
# People's labels seldom mark an event, so they get a style word of their own.
PUBLIC_STYLE = "phrase"
STYLES = [STYLE, PUBLIC_STYLE]
# The Spanish set is left out on purpose: it shows how the model does on a source that it has not seen.
NATIVE_SETS = ("czech", "polish/hotels", "polish/products", "indonesian")


class Corpus:
    def __init__(self, data: Path) -> None:
        self.data = data

    @cached_property
    def _english(self) -> english.Corpus:
        return english.Corpus(self.data)

    @cached_property
    def held_out(self) -> HeldOut:
        return HeldOut(self._scored_texts())

    def _scored_texts(self) -> Iterator[str]:
        for split in ("dev", "test"):
            yield from (each.text for name in NATIVE_SETS for each in read_split(self.data, name, split))
            for domain in parallel.DOMAINS:
                for language in ("en", *parallel.LANGUAGES):
                    yield from (line.example.text for line in parallel.split_of(self.data, domain, language, split))

    def english(self, turn: int) -> list[Example]:
        """The English model's findings, shuffled. Our dev lines go before two sentences can run together."""
        return self._english.retyped(self.held_out.learnable(self._english.findings(turn)), turn)

    def native(self, turn: int) -> list[Example]:
        """The public sets, as their authors labelled them."""
        examples = [each for name in NATIVE_SETS for each in read_split(self.data, name, "train")]
        return [replace(each, style=PUBLIC_STYLE) for each in half_as_typed(self.held_out.learnable(examples), turn)]

    def written(self, round: int) -> list[Example]:
        return self.held_out.learnable(_written(f"round-{round}"))

    def labelled(self) -> list[Example]:
        """Lines of the public sets, labelled as findings."""
        examples = []
        for path in sorted(FOLDER.glob("labelled/*.tsv")):
            rows = [line.split("\t") for line in lines_of(path)]
            public = {file: lines_of(public_file(self.data, file)) for file in {row[0] for row in rows}}
            for file, number, *labels in rows:
                text = public[file][int(number) - 1].partition("####")[0]
                triplets = tuple(referenced_triplet(label, text) for label in labels)
                examples.append(Example(text, triplets, one_sentence=True, style=STYLE))
        return self.held_out.learnable(examples)

    def own(self) -> list[Example]:
        return [*self.written(round=1), *self.written(round=2), *self.labelled()]

    def dev(self) -> list[Example]:
        """Invented sentences in every language, which choose the calibration of the `finding` style."""
        return _written("dev")


def _written(folder: str) -> list[Example]:
    lines = [line for path in sorted(FOLDER.glob(f"written/{folder}/*.tsv")) for line in lines_of(path)]
    return [
        Example(text, tuple(typed_triplet(label, text) for label in labels), one_sentence=True, style=STYLE)
        for text, *labels in (line.split("\t") for line in lines)
    ]
