"""The stages of the multilingual model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opinex.bundle import MULTILINGUAL, Bundle
from opinex.training.job import Job
from opinex.types import Example
from recipes.english.corpus import sources_of
from recipes.english.findings import STYLE, real_split
from recipes.multilingual.corpus import NATIVE_SETS, STYLES, Corpus

_SETTINGS = {
    "styles": STYLES,
    "pooled_styles": [STYLE],
    "splitter": "any-script",
    # Without spaces a word is a piece, so an opinion has more of them.
    "max_span_words": 14,
    "precision": "fastest",
    "epochs": 1,
    "batch_size": 32,
    "batches_sorted_together": 256,
    "encoder_rate": 2e-4,
    "head_rate": 1e-3,
    "warmup": 0.04,
    "dropout": 0.05,
    "soft_labels": True,
}
_LATER_SETTINGS = {**_SETTINGS, "batch_size": 48, "frozen_layers": 2, "encoder_rate": 2e-4, "head_rate": 6e-4}
_ENGLISH_SECOND, _ENGLISH_THIRD = 2_500, 9_000
# Chosen on M-ABSA's and the native sets' dev sentences. Before calibration.
THRESHOLDS = {STYLE: 0.4}


def first_job(corpus: Corpus, encoder: Path, command: str) -> Job:
    """From the bare encoder, mostly on English, which has the most labels."""
    train = [*corpus.english(turn=0), *corpus.native(turn=0), *corpus.written(round=1)]
    settings = {**_SETTINGS, "name": "first-student", "encoder": str(encoder)}
    sources = [*sources_of([STYLE]), *(f"{name} train" for name in NATIVE_SETS)]
    return Job(train, real_split(corpus.data, "dev")[::3], settings, sources, command)


def second_job(corpus: Corpus, first: Bundle, command: str) -> Job:
    """On the project's own sentences in the other languages."""
    train = [*corpus.own(), *corpus.english(turn=1)[:_ENGLISH_SECOND]]
    settings = {**_LATER_SETTINGS, "name": "second-student"}
    sources = [f"{name} train, model-labelled" for name in (*NATIVE_SETS, "m-absa/hotels", "m-absa/courses")]
    return Job(train, corpus.dev()[::2], settings, [*sources, "invented sentences, model-labelled"], command, first)


def third_job(corpus: Corpus, completed: Sequence[Example], second: Bundle, command: str) -> Job:
    """On those again, and on M-ABSA's sentences with the opinions that the second student found."""
    train = [*corpus.own(), *completed, *corpus.english(turn=2)[:_ENGLISH_THIRD], *corpus.native(turn=1)[::2]]
    settings = {**_LATER_SETTINGS, "name": MULTILINGUAL.name}
    return Job(train, corpus.dev()[::2], settings, ["m-absa/hotels train", "m-absa/courses train"], command, second)


def shipping_job(corpus: Corpus, third: Job) -> Job:
    """The third student again, for rounding it to int8 and calibrating it."""
    return replace(third, dev=corpus.dev(), settings={**third.settings, "calibrate": True})
