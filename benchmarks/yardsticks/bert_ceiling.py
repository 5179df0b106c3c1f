"""Prints the sentences a second that fp32 BERT-base could reach here if it were nothing but matrix products."""

import timeit

import numpy as np

ROWS, HIDDEN, FEED_FORWARD = 512, 768, 3072
FLOP_PER_SENTENCE = 3.4e9

if __name__ == "__main__":
    random = np.random.default_rng(0)
    left, right = (random.random(shape, dtype=np.float32) for shape in ((ROWS, HIDDEN), (HIDDEN, FEED_FORWARD)))
    best = min(timeit.repeat(lambda: left @ right, number=1, repeat=200))
    print(2 * ROWS * HIDDEN * FEED_FORWARD / best / FLOP_PER_SENTENCE)
