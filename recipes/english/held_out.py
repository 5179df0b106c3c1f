"""The sentences that a model is scored on, which it must not learn from."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opinex.errors import OpinexError
from opinex.labels.datasets import all_sources, read_split
from opinex.types import Example
from recipes.english import findings, public_texts
from recipes.english.sentences import single_sentences

_TRIPLET_SETS = ("aste-v2/", "aste-d1/", "asote/", "dmaste/", "memd/")
# Each file with how many of its lines are scored; None stands for all.
_SCORED_LINES = {
    "shoes/train.txt": None,
    "shoes/dev.txt": None,
    "shoes/test.txt": None,
    "m-absa/hotels/en/test.txt": None,
    "m-absa/courses/en/test.txt": None,
    "oats/hotels/train.txt": 1000,
}
# Shorter sentences, such as "Works great", recur by chance.
_TELLING_CHARACTERS = 30


def normalised(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


class HeldOut:
    """Matches whatever the case, spacing and punctuation."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._keys = set(map(normalised, texts))

    def __contains__(self, sentence: Example) -> bool:
        return normalised(sentence.text) in self._keys

    def holds_review(self, sentences: Iterable[Example]) -> bool:
        """A scored review goes whole, since it may be cut into sentences in another way elsewhere."""
        return any(each in self and len(normalised(each.text)) >= _TELLING_CHARACTERS for each in sentences)

    def learnable(self, sentences: Iterable[Example]) -> list[Example]:
        return [each for each in sentences if each not in self and not public_texts.AIR_TRAVEL.search(each.text)]

    def check(self, train: Iterable[Example]) -> None:
        """The last guard, on the texts as they are trained on."""
        for example in train:
            if example in self:
                raise OpinexError(f"The training text {example.text!r} stands in a dev or test split.")


def scored_texts(data: Path) -> Iterator[str]:
    for source in all_sources():
        if source.file.startswith(_TRIPLET_SETS) and source.split in ("dev", "test"):
            for example in read_split(data, source.dataset, source.split):
                yield from (sentence.text for sentence in single_sentences(example))
    for file, count in _SCORED_LINES.items():
        for line in public_texts.lines_of(public_texts.public_file(data, file))[:count]:
            text = line.partition("####")[0]
            yield from (text, *(sentence.text for sentence in single_sentences(Example(text))))
    yield from (sentence.raw.text for sentence in findings.real_sentences(data) if sentence.split in ("dev", "test"))
