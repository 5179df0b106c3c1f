"""Chooses the sentences most worth labelling: those the model is unsure of, and unlike each other."""

import hashlib
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from opinex.text.alphabets import has_other_script
from opinex.text.plain_words import plain_words, splitter_for
from opinex.text.segments import sentences_of
from opinex.types import Example, Offsets, Triplet

MAX_POOL = 10_000
_WORDS = range(2, 61)
# Roughly what one word takes in a script without spaces.
_CHARACTERS_PER_WORD = 3


def sentence_pool(
    texts: Iterable[tuple[int, str]], size: int = MAX_POOL, wanted: Callable[[str], bool] = bool
) -> dict[str, int]:
    """Distinct wanted sentences with their first rows. Past `size`, a sample that the order does not affect."""
    pool: dict[str, int] = {}
    by_rank: list[tuple[bytes, str]] = []
    for row, text in texts:
        for words in sentences_of(Example(text), splitter_for(text)):
            sentence = text[words[0][0] : words[-1][1]]
            if _length(text, words) in _WORDS and sentence not in pool and wanted(sentence):
                pool[sentence] = row
                heapq.heappush(by_rank, (hashlib.sha256(sentence.encode(errors="replace")).digest(), sentence))
                if len(pool) > size:
                    del pool[heapq.heappop(by_rank)[1]]
    return pool


def _length(text: str, words: Sequence[Offsets]) -> int:
    if not has_other_script(text[words[0][0] : words[-1][1]]):
        return len(words)
    from opinex.text.scripts import is_unspaced

    runs = (text[start:end] for start, end in words)
    return sum(math.ceil(len(run) / _CHARACTERS_PER_WORD) if is_unspaced(run) else 1 for run in runs)


def _terms(sentence: str) -> set[str]:
    """Its words, and in a script without spaces each two characters that follow one another."""
    if not has_other_script(sentence):
        return set(re.findall(r"\w+", sentence.lower()))
    from opinex.text.scripts import is_unspaced

    words = [sentence[start:end].lower() for start, end in plain_words(Example(sentence))]
    pairs = {one + other for one, other in pairwise(words) if is_unspaced(one) and is_unspaced(other)}
    return pairs | {word for word in words if word[0].isalnum() and not is_unspaced(word)}


def uncertainty(candidates: Iterable[Triplet]) -> float:
    """The entropy, in bits, of whether each candidate is a triplet; the root damps long sentences."""
    chances = (triplet.confidence for triplet in candidates if 0 < triplet.confidence < 1)
    return math.sqrt(sum(-p * math.log2(p) - (1 - p) * math.log2(1 - p) for p in chances))


def most_informative(sentences: Sequence[str], uncertainties: Sequence[float], count: int) -> list[int]:
    """Greedily the highest uncertainty times TF-IDF distance from the nearest sentence already chosen."""
    bags = [sorted(_terms(sentence)) for sentence in sentences]
    frequency = Counter(word for bag in bags for word in bag)
    weights = {word: math.log(1 + len(bags) / count) ** 2 for word, count in frequency.items()}
    norms = np.sqrt([sum(weights[word] for word in bag) or 1.0 for bag in bags])
    holders: dict[str, list[int]] = defaultdict(list)
    for index, bag in enumerate(bags):
        for word in bag:
            holders[word].append(index)
    # A little for every sentence, so that the certain ones are also taken by how unlike they are.
    worth, nearest = np.array(uncertainties) + 0.01, np.zeros(len(bags))
    chosen: list[int] = []
    for _ in range(min(count, len(bags))):
        scores = worth * (1 - nearest)
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
        shared = np.zeros(len(bags))
        for word in bags[chosen[-1]]:
            shared[holders[word]] += weights[word]
        nearest = np.maximum(nearest, shared / (norms * norms[chosen[-1]]))
    return chosen
