"""The teacher's training, and its labels for other sentences."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from opinex.bundle import Bundle
from opinex.io.output import write_text
from opinex.io.records import example_of_record, json_line, label_record
from opinex.training import hardware
from opinex.training.bundled.corpus import STYLES, TRAINING_SETS
from opinex.training.bundled.typed import half_as_typed
from opinex.training.folders import read_network
from opinex.training.job import Job
from opinex.training.networks.base import Network
from opinex.training.validation import predict_in_torch
from opinex.types import Example

log = logging.getLogger(__name__)

_SETTINGS = {
    "name": "teacher",
    "encoder": "FacebookAI/roberta-base",
    "styles": STYLES,
    "precision": "fastest",
    "epochs": 1,
    "batch_size": 32,
    "batches_sorted_together": 256,
    "encoder_rate": 7e-5,
    "warmup": 0.06,
    "frozen_layers": 3,
}
# The teacher is only ever asked for the first style, so it reads those sentences more often than the rest.
_PASSES_OVER_FIRST_STYLE = 3
SENTENCES_PER_FILE = 4096
_BATCH_WINDOWS = 96


def teacher_job(labelled: Sequence[Example], dev: Sequence[Example], command: str) -> Job:
    phrases = [sentence for sentence in labelled if sentence.style == STYLES[0]]
    train = half_as_typed(labelled)
    for turn in range(1, _PASSES_OVER_FIRST_STYLE):
        train += half_as_typed(phrases, turn)
    return Job(train, dev, _SETTINGS, [f"{dataset} train" for dataset in TRAINING_SETS], command)


class Teacher:
    """Labels sentences with every reading that it finds possible, each with its probability."""

    def __init__(self, folder: Path, cache: Path, device: str = "cpu") -> None:
        self._bundle, self._cache, self._device = Bundle.open(folder), cache, hardware.device_named(device)
        cache.mkdir(exist_ok=True)

    def label(self, sentences: Sequence[Example]) -> list[Example]:
        labelled = []
        for start in range(0, len(sentences), SENTENCES_PER_FILE):
            part = [replace(each, triplets=(), style=STYLES[0]) for each in sentences[start:][:SENTENCES_PER_FILE]]
            identity = ascii((self._bundle.manifest.checksums, part))
            file = self._cache / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.jsonl"
            if not file.exists():
                log.info("The teacher has labelled %d of %d sentences.", start, len(sentences))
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
        for layer in network.encoder.modules():
            # Autocast would convert these anew for every batch.
            if network.precision == "bf16" and isinstance(layer, torch.nn.Linear):
                layer.bfloat16()
        return network
