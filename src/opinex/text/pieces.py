"""Words to the word pieces of an encoder."""

import html
import unicodedata
from functools import lru_cache
from itertools import groupby

from tokenizers import Tokenizer

# No real word is longer; a pasted key or address would otherwise fill a whole window.
MAX_WORD_PIECES = 16
_MAX_WORD_CHARACTERS = 200
_PLAIN_PUNCTUATION = str.maketrans("‘’´`“”–—", "''''\"\"--")


class PieceTokenizer:
    """Tokenises word by word, so that every piece belongs to a known word for any encoder."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a review is text.
        self._tokenizer.encode_special_tokens = True
        self._cached = lru_cache(maxsize=50_000)(self._encode)
        self.opening, self.separator, self.closing, self.second_type = self._pair_template()

    def word(self, word: str) -> tuple[int, ...]:
        """One to `MAX_WORD_PIECES` pieces."""
        return self._cached(word[:_MAX_WORD_CHARACTERS])

    def _encode(self, word: str) -> tuple[int, ...]:
        plain = unicodedata.normalize("NFKC", html.unescape(word).translate(_PLAIN_PUNCTUATION))
        # Lone surrogates cannot cross into the tokenizer. The space marks a word start for byte-level ones.
        spaced = " " + plain.encode(errors="replace").decode()
        ids = self._tokenizer.encode(spaced, add_special_tokens=False).ids
        return tuple(ids[:MAX_WORD_PIECES]) or self._encode("_")

    def _pair_template(self) -> tuple[list[int], list[int], list[int], int]:
        """The special pieces before, between and after two texts, and the second text's type id."""
        pair = self._tokenizer.encode("a", "b")
        specials: list[list[int]] = [[], [], []]
        slot = 0
        for sequence, run in groupby(zip(pair.sequence_ids, pair.ids, strict=True), key=lambda piece: piece[0]):
            if sequence is None:
                specials[slot] = [piece for _, piece in run]
            else:
                slot = sequence + 1
        return specials[0], specials[1], specials[2], pair.type_ids[-1]
