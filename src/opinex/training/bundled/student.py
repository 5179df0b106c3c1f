"""What the student learns from, and how: the labelled sets as a beginner, and then the teacher's labels."""

from collections.abc import Sequence
from random import Random

from opinex.bundle import Bundle
from opinex.training.bundled import composed, corpus
from opinex.training.bundled.corpus import STYLES, normalised, without_scored
from opinex.training.bundled.teacher import Teacher
from opinex.training.bundled.typed import carelessly_typed, half_as_typed
from opinex.training.job import Job
from opinex.types import Example

ENCODER = "intfloat/e5-small-v2"
_BEGINNERS_SETTINGS = {"name": "en-reviews-1", "styles": STYLES, "batch_size": 32, "quantise": True}
_SETTINGS = {
    "name": "en-reviews-2",
    "styles": STYLES,
    "precision": "fastest",
    "epochs": 1,
    "batch_size": 32,
    "batches_sorted_together": 256,
    "encoder_rate": 1.5e-4,
    "head_rate": 6e-4,
    "warmup": 0.04,
    # It meets hardly any sentence twice, so there is nothing to overfit.
    "dropout": 0,
    "soft_labels": True,
    "calibrate": True,
}
# Exact F1 on dev is flat from 0.2 to 0.3, and on real exports the higher cuts lose many true opinions.
SHIPPED_SETTINGS = {"tune_thresholds": False, "threshold": 0.2}
_COMPOSED_SENTENCES = 12_000


def for_the_teacher(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> list[Example]:
    """The distinct sentences that have no labels in the first style."""
    sentences = {normalised(sentence.text): sentence for sentence in (*unlabelled, *labelled)}
    return half_as_typed([sentence for key, sentence in sentences.items() if key and sentence.style != STYLES[0]])


def lessons(
    labelled: Sequence[Example], unlabelled: Sequence[Example], teacher: Teacher, scored: set[str]
) -> list[Example]:
    random = Random(0)
    taught = teacher.label(for_the_teacher(labelled, unlabelled))
    probed = teacher.label(composed.probes(word for sentence in unlabelled for word in sentence.text.split()))
    phrases = [sentence for sentence in labelled if sentence.style == STYLES[0]]
    in_first_style = [*taught, *half_as_typed(phrases, turn=1)]
    random.shuffle(in_first_style)
    sentences = [
        *half_as_typed([sentence for sentence in labelled if sentence.style != STYLES[0]], turn=1),
        *carelessly_typed(in_first_style, random),
        *composed.composed(composed.harvest(taught, probed), _COMPOSED_SENTENCES, random),
    ]
    return without_scored(sentences, scored)


def beginner_job(labelled: Sequence[Example], dev: Sequence[Example], encoder: str, epochs: int, command: str) -> Job:
    settings = {**_BEGINNERS_SETTINGS, "encoder": encoder, "epochs": epochs}
    return Job(half_as_typed(labelled), dev, settings, [f"{name} train" for name in corpus.BEGINNERS_SETS], command)


def student_job(train: Sequence[Example], dev: Sequence[Example], beginner: Bundle, command: str) -> Job:
    sources = [
        *(f"{name} train" for name in corpus.TRAINING_SETS if name not in corpus.BEGINNERS_SETS),
        *(f"unlabelled/{name}, model-labelled" for name in corpus.UNLABELLED_FILES),
        "invented sentences, model-labelled",
    ]
    return Job(train, dev, _SETTINGS, sources, command, beginner)
