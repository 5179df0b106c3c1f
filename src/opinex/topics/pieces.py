"""A text as the meaning model reads it."""

import html

from tokenizers import Tokenizer

_MOST_PIECES = 64
_MOST_CHARACTERS = 600


def pieces_of(text: str, tokenizer: Tokenizer) -> list[int]:
    """In small letters, so that "Staff" and "STAFF" mean what "staff" does."""
    # Lone surrogates cannot cross into the tokenizer.
    plain = html.unescape(text[:_MOST_CHARACTERS]).lower().encode(errors="replace").decode()
    ids: list[int] = tokenizer.encode(plain).ids
    return ids if len(ids) <= _MOST_PIECES else [*ids[: _MOST_PIECES - 1], ids[-1]]
