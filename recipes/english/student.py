"""The two stages of the student, which is the model that ships."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from opinex.bundle import Bundle
from opinex.training.job import Job
from opinex.types import Example
from recipes.english.corpus import STYLES, Corpus, sources_of
from recipes.english.findings import STYLE

NAME = "en-reviews-3"
_SETTINGS = {
    "styles": STYLES,
    "precision": "fastest",
    "epochs": 1,
    "batch_size": 48,
    "batches_sorted_together": 256,
    "encoder_rate": 1.8e-4,
    "head_rate": 6e-4,
    "warmup": 0.04,
    "dropout": 0.05,
    "soft_labels": True,
    "quantise": True,
}
_FIRST_PASSES = {"finding": 2.0, "phrase": 1.0, "word": 0.5, "term": 0.4}
_SECOND_PASSES = {"finding": 2.0, "phrase": 1.2, "word": 0.6, "term": 0.4}
# Chosen on dev for hearing complaints without inventing them, which exact F1 does not weigh. Before calibration.
THRESHOLDS = {STYLE: 0.5}


def passes_over(corpus: Corpus, passes: Mapping[str, float], first_turn: int, rounds: int) -> list[Example]:
    """Each style's labelled sentences so many times; a fraction is a sample."""
    sentences = []
    for style, count in passes.items():
        whole, fraction = divmod(count, 1)
        for turn, share in enumerate([1.0] * int(whole) + [fraction], first_turn):
            one = corpus.one_pass(style, turn, rounds) if share else []
            sentences += one[: round(share * len(one))]
    return sentences


def first_job(corpus: Corpus, start: Bundle, command: str) -> Job:
    """From the earlier bundled model, on the labelled sentences alone."""
    train = passes_over(corpus, _FIRST_PASSES, first_turn=0, rounds=1)
    return Job(
        train, corpus.dev(STYLES[:2]), {**_SETTINGS, "name": "first-student"}, sources_of(STYLES), command, start
    )


def second_job(corpus: Corpus, taught: Sequence[Example], first: Bundle, command: str) -> Job:
    """From the first student, with the second round of labels and the teacher's sentences too."""
    train = [*passes_over(corpus, _SECOND_PASSES, first_turn=2, rounds=2), *corpus.retyped(taught, turn=0)]
    # Not in int8, so that the shipped model's weights are rounded only once more.
    settings = {**_SETTINGS, "name": NAME, "quantise": False, "pooled_styles": [STYLE], "encoder_rate": 1.5e-4}
    return Job(train, corpus.dev([STYLE])[::4], settings, [], command, first)


def shipping_job(corpus: Corpus, second: Job) -> Job:
    """The second student again, for rounding it to int8 and calibrating each style on all of its dev texts."""
    return replace(second, dev=corpus.dev(), settings={**second.settings, "calibrate": True})
