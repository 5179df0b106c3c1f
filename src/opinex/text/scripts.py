"""Words and sentence ends in any script. A run of a script without spaces is one word until a tokenizer cuts it."""

from collections.abc import Iterator

import regex

from opinex.text.markup import NO_WORD
from opinex.types import Offsets

# Korean has spaces, but its particles are written onto the word that an aspect ends with.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰﾞﾟ]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u00ad]--{_UNSPACED}--[\ufe0f]]"
_APOSTROPHE = r"(?:['’´`]|&\#0?39;|&\#x27;|&\#8217;|&apos;|&rsquo;)"
# The articles and prepositions of French, Italian and Catalan: "l'hôtel" is two words.
_ELIDED = rf"(?i:[cdjlmnst]|un|\p{{L}}{{0,5}}qu|quest|(?:a|da|de|ne|su|que)ll){_APOSTROPHE}(?=\p{{L}})"
_WORD = regex.compile(
    rf"""
    {NO_WORD} | [\u061c\u202a-\u202e\u2066-\u2069]
    | (?P<word>
        {_ELIDED}
        | &\#?[a-zA-Z0-9]{{2,8}};
        | {_UNSPACED} [{_UNSPACED}\p{{M}}]*
        | {_LETTER}+ (?: (?: [\-\u200c\u200d] | {_APOSTROPHE} | (?<=\d)[.,:/](?=\d) ) {_LETTER}+ )*
        | (?P<mark>\S)(?P=mark)*+
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_STARTS_UNSPACED = regex.compile(_UNSPACED)
# A mark, and Thai's vowels that follow their consonant, cannot begin a word.
_CONTINUES = regex.compile(r"[\p{M}\u0e30\u0e32\u0e33\u0e45ーｰﾞﾟ]")
_CLOSERS = r"""[\p{Pe}\p{Pf}]*+"""
_STOP = regex.compile(
    rf"[。｡！？।॥؟۔][。｡！？।॥؟۔!?]*+{_CLOSERS}|(?<={_UNSPACED})(?:[!?]++|[.．](?![.．])){_CLOSERS}(?![a-z\d])"
)
# In Japanese, a quotation that ends in a stop goes on with a particle.
_QUOTED_ON = regex.compile(r"(?<=[\p{Pe}\p{Pf}])\p{Hiragana}")


def words_in_any_script(text: str) -> list[Offsets]:
    return [match.span() for match in _WORD.finditer(text) if match["word"]]


def is_unspaced(word: str) -> bool:
    return bool(_STARTS_UNSPACED.match(word))


def can_begin_word(text: str, place: int) -> bool:
    return not _CONTINUES.match(text, place)


def starts_after_other_stops(text: str) -> Iterator[int]:
    """Where sentences start after the stops that English does not have, or that need no space after them."""
    return (match.end() for match in _STOP.finditer(text) if not _QUOTED_ON.match(text, match.end()))
