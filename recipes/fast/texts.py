"""The sentences on which the student imitates the default model."""

from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

from opinex.schemes.gold import windows_with_gold
from opinex.schemes.span_pair import SpanPair
from opinex.text.windows import Window
from opinex.types import Example
from recipes.english import findings, public_texts
from recipes.english.corpus import STYLES, Corpus
from recipes.english.held_out import normalised

# The most unlabelled sentences from one file, so that the large files of shop reviews do not crowd out the services.
_UNLABELLED_PER_FILE = 14_000
_STYLE_WEIGHTS = {findings.STYLE: 16, "phrase": 2, "word": 1, "term": 1}


class Sentence(NamedTuple):
    window: Window
    labelled: bool


def sentences_to_imitate(corpus: Corpus, scheme: SpanPair) -> list[Sentence]:
    """All that the default model learned from, and sentences without labels that are new to both."""
    labelled = [each for style in STYLES for each in corpus.one_pass(style, turn=0)]
    unlabelled = _unlabelled(corpus, {normalised(each.text) for each in corpus.findings(turn=0)})
    corpus.held_out.check([*labelled, *unlabelled])
    return [
        Sentence(window, examples is labelled)
        for examples in (labelled, unlabelled)
        for example in examples
        for window in windows_with_gold(example, scheme)[0]
    ]


def _unlabelled(corpus: Corpus, known: set[str]) -> list[Example]:
    random, chosen = Random(0), []
    for file in public_texts.FILES:
        distinct = {normalised(each.text): each for each in chain.from_iterable(corpus.reviews(file))}
        new = [each for key, each in distinct.items() if key not in known]
        chosen += random.sample(new, min(len(new), _UNLABELLED_PER_FILE))
    styles = random.choices(list(_STYLE_WEIGHTS), list(_STYLE_WEIGHTS.values()), k=len(chosen))
    return corpus.retyped([replace(each, style=style) for each, style in zip(chosen, styles, strict=True)], turn=0)
