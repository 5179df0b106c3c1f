"""Tells plain English by the English model's vocabulary, which spares most English runs the language identifier."""

from collections.abc import Sequence
from functools import cache

import msgspec

from opinex.model_folders import BUNDLED, TOKENIZER

_COMMON_WORDS = 3000
# Nearly every shorter string is in the vocabulary, whatever its language.
_TELLING_LETTERS = 3
_KNOWN_SHARE, _COMMON_SHARE = 0.8, 0.5


class _Pieces(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Pieces


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str]]:
    """All its whole words, and the commonest. It lists them by their frequency in English."""
    pieces = msgspec.json.decode((BUNDLED / TOKENIZER).read_bytes(), type=_Tokenizer).model.vocab
    words = sorted((piece for piece in pieces if len(piece) > 1 and piece.isalpha()), key=pieces.__getitem__)
    return frozenset(words), frozenset(words[:_COMMON_WORDS])


def known_share(words: Sequence[str]) -> float:
    """Of words in small letters, the share that the English model knows whole."""
    return _share_in(_vocabulary()[0], _telling(words))


def is_plain_english(words: Sequence[str]) -> bool:
    telling, (known, common) = _telling(words), _vocabulary()
    return _share_in(known, telling) >= _KNOWN_SHARE and _share_in(common, telling) >= _COMMON_SHARE


def _share_in(vocabulary: frozenset[str], words: list[str]) -> float:
    return sum(map(vocabulary.__contains__, words)) / len(words) if words else 1


def _telling(words: Sequence[str]) -> list[str]:
    return [word for word in words if len(word) >= _TELLING_LETTERS or not word.isascii()]
