"""Chooses the sentences most worth labelling: those the model is unsure of, and unlike each other."""

import hashlib
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from opinex.text.language import plainly_not_english
from opinex.text.segments import sentences_of
from opinex.types import Example, Triplet

MAX_POOL = 10_000
_WORDS = range(2, 61)


def sentence_pool(texts: Iterable[tuple[int, str]], size: int = MAX_POOL) -> dict[str, int]:
    """Distinct English sentences with their first rows. Past `size`, a sample that the order does not affect."""
    pool: dict[str, int] = {}
    by_rank: list[tuple[bytes, str]] = []
    for row, text in texts:
        for words in sentences_of(Example(text)):
            sentence = text[words[0][0] : words[-1][1]]
            if len(words) in _WORDS and sentence not in pool and not plainly_not_english(sentence):
                pool[sentence] = row
                heapq.heappush(by_rank, (hashlib.sha256(sentence.encode(errors="replace")).digest(), sentence))
                if len(pool) > size:
                    del pool[heapq.heappop(by_rank)[1]]
    return pool


def uncertainty(candidates: Iterable[Triplet]) -> float:
    """The entropy, in bits, of whether each candidate is a triplet; the root damps long sentences."""
    chances = (triplet.confidence for triplet in candidates if 0 < triplet.confidence < 1)
    return math.sqrt(sum(-p * math.log2(p) - (1 - p) * math.log2(1 - p) for p in chances))


def most_informative(sentences: Sequence[str], uncertainties: Sequence[float], count: int) -> list[int]:
    """Greedily the highest uncertainty times TF-IDF distance from the nearest sentence already chosen."""
    bags = [sorted(set(re.findall(r"\w+", sentence.lower()))) for sentence in sentences]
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
