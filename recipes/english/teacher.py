"""The teacher's training, and its labels for other sentences."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from opinex.bundle import Bundle
from opinex.files.output import write_text
from opinex.labels.json_lines import example_of_record, label_record
from opinex.results.records import json_line
from opinex.training.export.model_folder import read_network
from opinex.training.job import Job
from opinex.training.loop import hardware
from opinex.training.loop.validation import predict_in_torch
from opinex.training.networks.base import Network
from opinex.types import Example, Triplet
from recipes.english.corpus import Corpus, sources_of
from recipes.teaching import keep_weights_in_bf16

log = logging.getLogger("opinex.recipes")

# It learns five sentences a second on a core, so it reads only so many of each style, once.
SENTENCES_OF_STYLE = {"finding": 5_000, "phrase": 10_000}
_SETTINGS = {
    "name": "teacher",
    "encoder": "answerdotai/ModernBERT-large",
    "styles": list(SENTENCES_OF_STYLE),
    "precision": "fastest",
    "epochs": 1,
    "batch_size": 24,
    "batches_sorted_together": 256,
    "encoder_rate": 1e-4,
    "warmup": 0.06,
    "dropout": 0,
    "frozen_layers": 14,
    "quantise": True,
    "checkpoint_seconds": 600,
}
# The teacher is ahead of the student only in this style, so that is what it teaches, on text of many domains.
_TAUGHT_STYLE = "phrase"
_TAUGHT_SENTENCES = {
    "unlabelled/restaurants.txt": 2560,
    "oats/courses/train.txt": 2048,
    "oats/hotels/train.txt": 512,
    "unlabelled/amazon-home.txt": 2560,
    "unlabelled/amazon-electronics.txt": 1024,
    "unlabelled/amazon-fashion.txt": 512,
}
SENTENCES_PER_FILE = 1024
_BATCH_WINDOWS = 48


def teacher_job(corpus: Corpus, command: str) -> Job:
    styles = list(SENTENCES_OF_STYLE)
    train = [
        each for style, count in SENTENCES_OF_STYLE.items() for each in corpus.one_pass(style, 0, rounds=1)[:count]
    ]
    return Job(train, corpus.dev(styles)[::2], _SETTINGS, sources_of(styles), command)


def sentences_to_teach(corpus: Corpus) -> list[Example]:
    return [
        replace(sentence, style=_TAUGHT_STYLE)
        for file, count in _TAUGHT_SENTENCES.items()
        for sentence in islice(chain.from_iterable(corpus.reviews(file)), count)
    ]


def averaged(*opinions: Example) -> Example:
    """One sentence with the mean of several models' probabilities, which scores higher on dev than either's."""
    sums: dict[Triplet, float] = defaultdict(float)
    for triplet in chain.from_iterable(each.triplets for each in opinions):
        sums[replace(triplet, confidence=1.0)] += triplet.confidence
    means = tuple(replace(triplet, confidence=round(total / len(opinions), 4)) for triplet, total in sums.items())
    return replace(opinions[0], triplets=means)


class Teacher:
    """Labels sentences, each in its style, with every reading that it finds possible, each with its probability."""

    def __init__(self, folder: Path, cache: Path, device: str = "cpu") -> None:
        self._bundle, self._cache, self._device = Bundle.open(folder), cache, hardware.device_named(device)
        cache.mkdir(exist_ok=True)

    def label(self, sentences: Sequence[Example]) -> list[Example]:
        labelled = []
        for start in range(0, len(sentences), SENTENCES_PER_FILE):
            part = [replace(each, triplets=()) for each in sentences[start:][:SENTENCES_PER_FILE]]
            identity = ascii((self._bundle.manifest.checksums, part))
            file = self._cache / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.jsonl"
            if not file.exists():
                log.info("%s has labelled %d of %d sentences.", self._bundle.manifest.name, start, len(sentences))
                records = (
                    {**label_record(sentence), "triplets": [triplet.to_dict() for triplet in found]}
                    for sentence, found in zip(part, predict_in_torch(self._network, part, _BATCH_WINDOWS), strict=True)
                )
                write_text(file, map(json_line, records))
            labelled += [example_of_record(json.loads(line)) for line in file.read_bytes().splitlines()]
        return labelled

    @cached_property
    def _network(self) -> Network[Any]:
        network = read_network(self._bundle).to(self._device)
        network.scheme = network.scheme.varied(remove_conflicts=False)
        network.precision = hardware.precision_for("fastest", self._device)
        if network.precision == "bf16":
            keep_weights_in_bf16(network.encoder)
        return network
