"""Words to the word pieces of an encoder."""

import html
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from tokenizers import Tokenizer

from opinex.types import Offsets, Splitter

# No real word is longer; a pasted key or address would otherwise fill a whole window.
MAX_WORD_PIECES = 16
_MAX_WORD_CHARACTERS = 200
_PLAIN_PUNCTUATION = str.maketrans("‘’´`“”–—", "''''\"\"--")


class PieceTokenizer:
    """Tokenises word by word, so that every piece belongs to a known word for any encoder."""

    def __init__(self, definition: str, splitter: Splitter = "english") -> None:
        self.definition, self.splitter = definition, splitter
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a review is text.
        self._tokenizer.encode_special_tokens = True
        # SentencePiece gives this piece alone before punctuation and unspaced text. It says nothing, and costs time.
        self._space = self._tokenizer.token_to_id("▁") if splitter == "any-script" else None
        self._cached = lru_cache(maxsize=50_000)(self._encode)
        self.opening, self.separator, self.closing, self.second_type = self._pair_template()

    def word(self, word: str) -> tuple[int, ...]:
        """One to `MAX_WORD_PIECES` pieces."""
        return self._cached(word[:_MAX_WORD_CHARACTERS])

    def cut(self, text: str, words: list[Offsets]) -> tuple[list[Offsets], list[tuple[int, ...]]]:
        """The words that the network sees, and their pieces. In a script without spaces each piece is a word."""
        if self.splitter == "english":
            return words, [self._cached(text[start:end][:_MAX_WORD_CHARACTERS]) for start, end in words]
        parts = [part for start, end in words for part in self._parts(text[start:end], start)]
        return [offsets for offsets, _ in parts], [pieces for _, pieces in parts]

    def _parts(self, word: str, start: int) -> Iterator[tuple[Offsets, tuple[int, ...]]]:
        from opinex.text.scripts import can_begin_word, is_unspaced

        if not is_unspaced(word):
            yield (start, start + len(word)), self.word(word)
            return
        encoded = self._tokenizer.encode(word, add_special_tokens=False)
        begun = covered = 0
        pieces: list[int] = []
        for piece, (first, stop) in zip(encoded.ids, encoded.offsets, strict=True):
            if piece == self._space:
                continue
            # One character can give several pieces, which then share its place.
            if pieces and first >= covered and can_begin_word(word, first):
                yield (start + begun, start + first), tuple(pieces[:MAX_WORD_PIECES])
                begun, pieces = first, []
            pieces.append(piece)
            covered = max(covered, stop)
        yield (start + begun, start + len(word)), tuple(pieces[:MAX_WORD_PIECES]) or self.word("_")

    def _encode(self, word: str) -> tuple[int, ...]:
        plain = unicodedata.normalize("NFKC", html.unescape(word).translate(_PLAIN_PUNCTUATION))
        # Lone surrogates cannot cross into the tokenizer. The space marks a word start for byte-level ones.
        spaced = " " + plain.encode(errors="replace").decode()
        ids = [piece for piece in self._tokenizer.encode(spaced, add_special_tokens=False).ids if piece != self._space]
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
