"""Writes the student as a bundled folder, in int8 and without a word table of its own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opinex.bundle import RUN_RECORD, Bundle
from opinex.text.windows import Window
from opinex.training.export.model_folder import export_sample, write_folder
from opinex.training.loop.validation import set_thresholds
from opinex.training.loop.workspace import Workspace
from opinex.training.networks.span_pair import SpanPairNetwork
from opinex.training.settings import TrainerSettings
from opinex.types import Example
from recipes.english.findings import STYLE
from recipes.sharing import share_words

# Chosen on dev, to hear about as many complaints as the default model does. Before calibration.
THRESHOLDS = {STYLE: 0.41}


def write_model(
    student: SpanPairNetwork,
    teacher: Bundle,
    windows: Sequence[Window],
    dev: Sequence[Example],
    record: dict[str, Any],
    output: Path,
) -> float:
    """Returns its triplet F1 on dev, over all styles."""
    settings = TrainerSettings(encoder=teacher.manifest.encoder, name=output.name, quantise=True, calibrate=True)
    sample, workspace = export_sample(student.scheme, windows), Workspace(output)
    with workspace.claimed():
        bundle = write_folder(student, sample, settings, teacher.manifest.training_data, workspace.model)
        share_words(bundle, "spans.onnx", teacher.folder)
        set_thresholds(bundle, dev, settings, {}, THRESHOLDS)
        scores = bundle.manifest.dev_scores["triplet"]
        record = {**record, "dev_f1": scores["f1"], "dev_triplets": scores["gold"]}
        (bundle.folder / RUN_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        workspace.publish()
    return scores["f1"]
