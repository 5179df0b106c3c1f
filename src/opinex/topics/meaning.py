"""The bundled meaning model: texts and findings to vectors that lie close when their theme is the same."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from opinex.bundle import MEANING, TOKENIZER, Bundle
from opinex.runtime.sessions import Sessions
from opinex.runtime.workers import GroupWork, ordered_map, usable_cores
from opinex.topics.findings import Finding
from opinex.topics.pieces import pieces_of

Vectors = NDArray[np.float32]

STAGE = "meaning"
NAMES = "names.txt"
# What a finding's vector is made of, beside its aspect and opinion together.
ASPECT_WEIGHT, SENTENCE_WEIGHT = 0.3, 0.6
# Enough for the findings that topics are discovered from, so that none goes through the network twice.
_REMEMBERED_TEXTS = 24_000
_TEXTS_PER_GROUP = 32


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), dtype=np.float32)


def _context(finding: Finding) -> str:
    """Sentences take most of the time, and add little to an aspect with several words said of it."""
    speaks_for_itself = finding.aspect and len(finding.phrase.split()) > 2
    return finding.phrase if speaks_for_itself else finding.sentence


@cache
def _loaded() -> tuple[Bundle, Tokenizer, Sessions]:
    bundle = Bundle.open(MEANING)
    tokenizer = Tokenizer.from_str(bundle.text(TOKENIZER))
    # "</s>" in a review is text.
    tokenizer.encode_special_tokens = True
    return bundle, tokenizer, Sessions(bundle, (STAGE,))


class Meaning:
    """Each text goes through the network alone, so its vector depends neither on the others nor on the threads."""

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads or usable_cores()
        self._remembered: OrderedDict[str, Vectors] = OrderedDict()
        self._remembering = Lock()

    @property
    def topic_names(self) -> list[str]:
        """Names that analysts give their categories, for topics that no one aspect stands for."""
        return _loaded()[0].text(NAMES).splitlines()

    def of_texts(self, texts: Iterable[str]) -> Vectors:
        """A row of length 1 for each of at least one text."""
        # The network reads small letters, so "Rude" and "rude" are remembered as one.
        wanted = [text.lower() for text in texts]
        with self._remembering:
            known = {text: self._remembered.pop(text) for text in wanted if text in self._remembered}
        new = [text for text in dict.fromkeys(wanted) if text not in known]
        if new:
            _loaded()
            work = GroupWork[str, Vectors](self._encode, lambda _: 1, _TEXTS_PER_GROUP)
            threads = self._threads if len(new) > _TEXTS_PER_GROUP else 1
            known.update(zip(new, ordered_map(work, new, threads), strict=True))
        with self._remembering:
            self._remembered.update(known)
            while len(self._remembered) > _REMEMBERED_TEXTS:
                self._remembered.popitem(last=False)
        return np.stack([known[text] for text in wanted])

    def of_findings(self, findings: Sequence[Finding]) -> Vectors:
        texts = (text for each in findings for text in (each.phrase, each.aspect or each.phrase, _context(each)))
        parts = self.of_texts(texts).reshape(len(findings), 3, -1)
        return unit(parts[:, 0] + ASPECT_WEIGHT * parts[:, 1] + SENTENCE_WEIGHT * parts[:, 2])

    def _encode(self, texts: list[str]) -> list[Vectors]:
        _, tokenizer, sessions = _loaded()
        batches = [{"input_ids": np.array([pieces_of(text, tokenizer)], dtype=np.int64)} for text in texts]
        return [unit(outputs[0][0]) for outputs in sessions.each(STAGE, batches)]
