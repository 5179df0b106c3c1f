"""The stages of the multilingual model."""

from pathlib import Path

from opinex.training.job import Job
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


def first_job(corpus: Corpus, encoder: Path, command: str) -> Job:
    """From the bare encoder, mostly on English, which has the most labels."""
    train = [*corpus.english(turn=0), *corpus.native(turn=0), *corpus.written(round=1)]
    settings = {**_SETTINGS, "name": "first-student", "encoder": str(encoder)}
    sources = [f"{name} train" for name in NATIVE_SETS]
    return Job(train, real_split(corpus.data, "dev")[::3], settings, sources, command)
