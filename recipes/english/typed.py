"""Rewrites labelled sentences as people type them. Their labels move along."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from opinex.text.segments import words_of, words_under
from opinex.types import Example, Span
from recipes.english.sentences import moved

# What the sets' tokenisers cut off the word before: "do n't", "don 't", "well -made", "good ."
_JOINED_TO_PREVIOUS = re.compile(r"n't|['./-]\w+|[.,!?;:%)]+", re.IGNORECASE)
_STOP = re.compile(r"[.!]+")
# An encoder knows none of the pictures, so a few stand for all.
_DECORATIONS = ("🙂", "👍👍", "😡 💔", "⭐⭐⭐", ":)", ":(", ";)", ":-)", "...", "!!!", "-", "*", "•")
# The share of typed sentences that get each habit.
_NO_COMMAS, _NO_APOSTROPHES, _NO_STOP, _DECORATED, _RUN_ON = 0.35, 0.15, 0.2, 0.04, 0.1
_MOST_RUN_ON_CHARACTERS = 180


def half_as_typed(sentences: Sequence[Example], turn: int = 0) -> list[Example]:
    """A model must read both text as people type it and the sets' own words. `turn` swaps the halves."""
    return [as_typed(sentence) if (index + turn) % 2 else sentence for index, sentence in enumerate(sentences)]


def as_typed(example: Example) -> Example:
    """A pre-tokenised sentence without the spaces that its tokeniser put in."""
    words = [example.text[start:end] for start, end in words_of(example)]
    return _reworded(example, [word if _JOINED_TO_PREVIOUS.fullmatch(word) else f" {word}" for word in words])


def carelessly_typed(sentences: Iterable[Example], random: Random) -> Iterator[Example]:
    """Some typed sentences lose marks, gain emoji or run into a later one. Pre-tokenised ones stay as they are."""
    unfinished = None
    for sentence in sentences:
        if sentence.pretokenised or not words_of(sentence):
            yield sentence
        elif unfinished and len(unfinished.text + sentence.text) <= _MOST_RUN_ON_CHARACTERS:
            yield _run_on(unfinished, _with_habits(sentence, random, keep_stop=True))
            unfinished = None
        elif not unfinished and len(sentence.text) < _MOST_RUN_ON_CHARACTERS / 2 and random.random() < _RUN_ON:
            unfinished = _with_habits(sentence, random, keep_stop=False)
        else:
            yield _with_habits(sentence, random, keep_stop=random.random() > _NO_STOP)
    if unfinished:
        yield unfinished


def _with_habits(example: Example, random: Random, *, keep_stop: bool) -> Example:
    offsets = words_of(example)
    ends = [end for _, end in offsets]
    words = [example.text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    if random.random() < _NO_COMMAS:
        words = [" " if word.strip() in (",", ";") else word for word in words]
    if random.random() < _NO_APOSTROPHES:
        words = [word.replace("n't", "nt") for word in words]
    if not keep_stop and _STOP.fullmatch(words[-1].strip()):
        words[-1] = ""
    example = _reworded(example, words)
    if random.random() < _DECORATED:
        decoration = Example(random.choice(_DECORATIONS))
        parts = random.sample([example, decoration], 2)
        return replace(_run_on(*parts), style=example.style)
    return example


def _run_on(first: Example, second: Example) -> Example:
    later = (moved(triplet, len(first.text) + 1) for triplet in second.triplets)
    return Example(f"{first.text} {second.text}", (*first.triplets, *later), one_sentence=True, style=first.style)


def _reworded(example: Example, new_words: list[str]) -> Example:
    """Each word gives way to a new one, which brings its own space. A triplet goes if a span has nothing left."""
    offsets = words_of(example)
    new_words = [new_words[0].lstrip(), *new_words[1:]]
    text, bounds = "".join(new_words), list(accumulate(map(len, new_words), initial=0))

    def in_new_text(span: Span) -> Span:
        first, last = words_under(span, offsets) or (0, -1)
        stretch = text[bounds[first] : bounds[last + 1]]
        start = bounds[last + 1] - len(stretch.lstrip())
        return Span(stretch.strip(), start, start + len(stretch.strip()))

    triplets = (
        replace(triplet, aspect=triplet.aspect and in_new_text(triplet.aspect), opinion=in_new_text(triplet.opinion))
        for triplet in example.triplets
    )
    whole = tuple(each for each in triplets if each.opinion.text and (not each.aspect or each.aspect.text))
    return replace(example, text=text, triplets=whole, pretokenised=False)
