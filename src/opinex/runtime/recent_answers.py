"""Spares the network the sentences that it has just read, such as a survey's "Good." and "n/a"."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from opinex.text.windows import Window
from opinex.types import WordTriplet

Answer = Sequence[WordTriplet]
_Key = tuple[str | None, bool, tuple[tuple[int, ...], ...]]

_MOST_BYTES = 16_000_000
# What CPython needs at most for an entry, and for each of its words, pieces and triplets.
_ENTRY_BYTES, _WORD_BYTES, _PIECE_BYTES, _TRIPLET_BYTES = 300, 56, 40, 250

_lock = threading.Lock()
# A child that was forked while another thread held it would wait for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class RecentAnswers:
    """One model's answers to the windows that were asked for last. Threads can share it.

    It suits only a model that answers each window on its own, since a batch can change the last digits.
    """

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._answers: OrderedDict[_Key, tuple[Answer, int]] = OrderedDict()
        self._room = most_bytes

    def answers(self, windows: Sequence[Window], predict: Callable[[list[Window]], Iterable[Answer]]) -> list[Answer]:
        """`predict` gets each new window once. Two threads may both run it on one, so that neither has to wait."""
        keys = [(window.style, window.pretokenised, tuple(window.pieces)) for window in windows]
        found = self._recall(keys)
        if new := {key: window for key, window in zip(keys, windows, strict=True) if key not in found}:
            predicted: dict[_Key, Answer] = dict(zip(new, map(tuple, predict([*new.values()])), strict=True))
            self._keep(predicted)
            found |= predicted
        return [found[key] for key in keys]

    def _recall(self, keys: Iterable[_Key]) -> dict[_Key, Answer]:
        found = {}
        with _lock:
            for key in keys:
                if entry := self._answers.get(key):
                    self._answers.move_to_end(key)
                    found[key] = entry[0]
        return found

    def _keep(self, answers: dict[_Key, Answer]) -> None:
        with _lock:
            for key, answer in answers.items():
                entry = answer, _bytes_of(key[-1], answer)
                if self._answers.setdefault(key, entry) is entry:
                    self._room -= entry[1]
            while self._room < 0:
                _, (_, freed) = self._answers.popitem(last=False)
                self._room += freed


def _bytes_of(words: Sequence[tuple[int, ...]], answer: Answer) -> int:
    return _ENTRY_BYTES + _WORD_BYTES * len(words) + _PIECE_BYTES * sum(map(len, words)) + _TRIPLET_BYTES * len(answer)
