"""The words shown for an opinion. A model may leave the negator out, which would turn the meaning round."""

import html
import re
import unicodedata

from opinex.text.markup import BLOCK_TAG, INLINE_TAG

# For the `regex` library: the letters of scripts that put no spaces between words.
UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_NEGATOR = re.compile(
    r"\b(?:not|no|never|nor|neither|nothing|none|hardly|barely|without|less|least|cannot|far from|anything but"
    r"|lack(?:s|ed|ing)?|\w+n['’]t|(?:is|was|are|were|do|does|did|would|could|ca|wo)nt"
    r"|(?:could|should)(?: be| have been))\b(?! only)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[.,;:!?()|\n。，！？]| [-–—] |\b(?:and|but|because|though|although|yet|while|just)\b", re.IGNORECASE
)
_REACH_CHARACTERS, _REACH_WORDS = 60, 4
_BLOCK_TAG, _INLINE_TAG = re.compile(BLOCK_TAG), re.compile(INLINE_TAG)
# Without its semicolon, "&not" in "cheap&nothing else" would be one too. Some exports escape twice.
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")
_STOPS = " .,;:!¡。，、；：！،؛।"


def opinion_start(text: str, start: int, end: int) -> int:
    """Where the opinion begins, or a negator shortly before it in its clause."""
    if _NEGATOR.search(text, start, end):
        return start
    reach = max(0, start - _REACH_CHARACTERS)
    clause = max((match.end() for match in _CLAUSE_END.finditer(text, reach, start)), default=reach)
    negators = list(_NEGATOR.finditer(text, clause, start))
    if negators and len(text[negators[-1].end() : start].split()) <= _REACH_WORDS:
        return negators[-1].start()
    return start


def readable(text: str) -> str:
    """Without markup, and with one space for each run of them."""
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    return re.sub(r"\s+", " ", _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text))


def phrase(words: str) -> str:
    # Python lowers the Turkish İ to two characters.
    lowered = unicodedata.normalize("NFC", readable(words)).replace("İ", "i").lower().replace("’", "'")
    return lowered.strip(_STOPS if any(map(str.isalnum, lowered)) else " ")
