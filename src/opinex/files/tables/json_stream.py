"""Reads a JSON document a record at a time, so that an array of any length fits in memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from opinex.errors import OpinexError

# What is parsed in one go. Python needs up to 300 bytes for a value, so characters alone do not bound the memory.
MAX_CHARACTERS = 100_000_000
MAX_VALUES = 5_000_000
_PIECE_CHARACTERS = 65_536
# A number or an escape this near the end of what was read may go on.
_MARGIN = 64
_FILLED = re.compile(r"\S")
DECODER = json.JSONDecoder(strict=False)


def too_large(text: str) -> str | None:
    if len(text) > MAX_CHARACTERS:
        return f"over {MAX_CHARACTERS:,} characters"
    if len(text) > MAX_VALUES and sum(map(text.count, ",[{")) > MAX_VALUES:
        return f"over {MAX_VALUES:,} commas and opening brackets"
    return None


def document_values(lines: Iterable[str], name: str) -> Iterator[Any]:
    """The items of each array at the top, and each other value there: jq writes one after another."""
    text = _Text(lines, name)
    while text.next_character():
        if not text.skip("["):
            yield text.value()
        elif not text.skip("]"):
            yield text.value()
            while not text.skip("]"):
                if not text.skip(","):
                    raise text.invalid("Expecting ',' delimiter")
                yield text.value()


class _Text:
    def __init__(self, lines: Iterable[str], name: str) -> None:
        self._pieces = (
            line[start : start + _PIECE_CHARACTERS]
            for line in lines
            for start in range(0, len(line), _PIECE_CHARACTERS)
        )
        self._name, self._held, self._position, self._lines_before, self._ended = name, "", 0, 0, False

    def next_character(self) -> str:
        while not (found := _FILLED.search(self._held, self._position)):
            self._position = len(self._held)
            if self._ended:
                return ""
            self._read_more()
        self._position = found.start()
        return found[0]

    def skip(self, character: str) -> bool:
        found = self.next_character() == character
        self._position += found
        return found

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = DECODER.raw_decode(self._held, self._position)
                if self._ended or isinstance(value, dict | list | str) or end < len(self._held) - _MARGIN:
                    self._position = end
                    return value
            except json.JSONDecodeError as error:
                cut_short = error.pos >= len(self._held) - _MARGIN or error.msg.startswith("Unterminated string")
                if self._ended or not cut_short:
                    self._position = error.pos
                    raise self.invalid(error.msg) from None
            except (ValueError, RecursionError):
                raise OpinexError(
                    f"{self._name} is nested too deeply or holds too long a number. Export it more plainly."
                ) from None
            self._read_more()

    def invalid(self, reason: str) -> OpinexError:
        return OpinexError(f"{self._name}, line {self._line()}: this is not valid JSON ({reason}). Correct it.")

    def _line(self) -> int:
        return self._lines_before + self._held.count("\n", 0, self._position) + 1

    def _read_more(self) -> None:
        """Up to four times what is held, so that parsing it again costs little in all."""
        self._lines_before = self._line() - 1
        self._held, self._position = self._held[self._position :], 0
        if excess := too_large(self._held):
            raise OpinexError(
                f"{self._name}, line {self._line()}: one JSON object has {excess}. "
                "Save the reviews as JSON Lines, or split the file."
            )
        parts, size, values = [self._held], len(self._held), sum(map(self._held.count, ",[{"))
        goal = min(4 * size + _PIECE_CHARACTERS, MAX_CHARACTERS)
        while size <= goal and values <= MAX_VALUES and not self._ended:
            parts.append(piece := self._next_piece())
            size, values = size + len(piece), values + sum(map(piece.count, ",[{"))
        self._held = "".join(parts)

    def _next_piece(self) -> str:
        """Short lines are joined early, since each string has a cost of its own."""
        parts, size = [], 0
        for part in self._pieces:
            parts.append(part)
            if (size := size + len(part)) >= _PIECE_CHARACTERS:
                break
        else:
            self._ended = True
        return "".join(parts)
