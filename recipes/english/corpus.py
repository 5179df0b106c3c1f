"""The sentences that the English model may learn from."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from random import Random

from opinex.labels.datasets import read_split
from opinex.types import Example
from recipes.english import findings, public_texts
from recipes.english.held_out import HeldOut, normalised, scored_texts
from recipes.english.sentences import single_sentences
from recipes.english.typed import carelessly_typed, half_as_typed

STYLES = [findings.STYLE, "phrase", "word", "term"]
SETS_OF_STYLE = {
    "phrase": ("dmaste/beauty", "dmaste/electronics", "dmaste/fashion", "dmaste/home"),
    "word": ("asote/rest14", "asote/lapt14"),
    "term": ("memd/Restaurant", "memd/Clothing", "memd/Laptop"),
}
UNSEEN_SETS = ("dmaste/book", "dmaste/grocery")
_DEV_SENTENCES_PER_SET = 250
_MOST_WORDS = 60
# One in so many sentences of a tokenised file keeps its spaces, since benchmarks come that way.
_KEPT_TOKENISED = 4


class Corpus:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.held_out = HeldOut(scored_texts(data))
        self._public: dict[str, list[Example]] = {}

    @cached_property
    def _real(self) -> list[findings.RealSentence]:
        return list(findings.real_sentences(self.data))

    def one_pass(self, style: str, turn: int, rounds: int = findings.ROUNDS) -> list[Example]:
        """A style's labelled sentences, shuffled. Each `turn` types them differently."""
        if style == findings.STYLE:
            return self.retyped(self.findings(turn, rounds), turn)
        return self.retyped(half_as_typed(self._public_set(style), turn), turn)

    def retyped(self, sentences: Sequence[Example], turn: int) -> list[Example]:
        random, allowed = Random(turn), self.held_out.learnable(sentences)
        # Twice, since two sentences that run together can make up a scored one.
        return self.held_out.learnable(carelessly_typed(random.sample(allowed, len(allowed)), random))

    def findings(self, turn: int, rounds: int = findings.ROUNDS) -> list[Example]:
        splits = [f"train-{number}" for number in range(1, rounds + 1)]
        train = [each for each in self._real if each.split in splits]
        real = [each.as_typed if (index + turn) % _KEPT_TOKENISED else each.raw for index, each in enumerate(train)]
        return [*real, *findings.written_sentences(rounds)]

    def _public_set(self, style: str) -> list[Example]:
        if style not in self._public:
            reviews = (review for name in SETS_OF_STYLE[style] for review in read_split(self.data, name, "train"))
            self._public[style] = [sentence for review in reviews for sentence in single_sentences(review)]
        return self._public[style]

    def reviews(self, file: str) -> Iterator[list[Example]]:
        """The sentences of each of a public file's texts, without labels."""
        for text in public_texts.passages(self.data, file).values():
            review = Example(text)
            if file in public_texts.TOKENISED_FILES:
                review = public_texts.without_tokeniser_spaces(review)
            sentences = list(single_sentences(review))
            if not self.held_out.holds_review([review, *sentences]) and not public_texts.AIR_TRAVEL.search(text):
                short = (each for each in sentences if normalised(each.text) and len(each.text.split()) <= _MOST_WORDS)
                yield self.held_out.learnable(short)

    def dev(self, styles: Sequence[str] = STYLES) -> list[Example]:
        """The sets that choose each style's calibration and threshold."""
        examples = findings.real_split(self.data, "dev")
        examples += [example for name in UNSEEN_SETS for example in read_split(self.data, name, "dev")]
        for name in (*SETS_OF_STYLE["word"], *SETS_OF_STYLE["term"]):
            examples += read_split(self.data, name, "dev")[:_DEV_SENTENCES_PER_SET]
        return [example for example in examples if example.style in styles]


def sources_of(styles: Sequence[str]) -> list[str]:
    """What a model's manifest says that it learned from."""
    own = [*(f"{file}, model-labelled" for file in public_texts.FILES), "invented sentences, model-labelled"]
    public = [f"{name} train" for style in styles for name in SETS_OF_STYLE.get(style, ())]
    return [*public, *(own if findings.STYLE in styles else ())]
