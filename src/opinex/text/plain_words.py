"""Words and sentences of a text in any script, for counting and searching where no model says how to cut it."""

from itertools import pairwise

from opinex.text.alphabets import has_other_script
from opinex.text.segments import words_of
from opinex.types import Example, Offsets, Splitter


def splitter_for(text: str) -> Splitter:
    return "any-script" if has_other_script(text) else "english"


def plain_words(example: Example) -> list[Offsets]:
    """In a script without spaces, and in Korean, each character with its marks counts as a word."""
    if example.pretokenised or splitter_for(example.text) == "english":
        return words_of(example)
    from opinex.text.scripts import can_begin_word, is_unspaced

    text, words = example.text, []
    for start, end in words_of(example, "any-script"):
        inner = range(start + 1, end) if is_unspaced(text[start:end]) else ()
        words += list(pairwise([start, *(place for place in inner if can_begin_word(text, place)), end]))
    return words
