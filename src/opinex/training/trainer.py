"""One training run of any architecture, from labelled examples to a model folder."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from opinex.bundle import RUN_RECORD, Bundle, Cutoff
from opinex.errors import OpinexError
from opinex.schemes import SCHEMES
from opinex.schemes.base import Scheme
from opinex.scoring.significance import paired_bootstrap
from opinex.scoring.threshold import f1_at
from opinex.training.export.model_folder import export_sample, read_network, write_folder
from opinex.training.job import Job
from opinex.training.loop import hardware
from opinex.training.loop.batches import training_windows
from opinex.training.loop.epochs import CHECKPOINT, Loop
from opinex.training.loop.identity import Identity
from opinex.training.loop.validation import folder_predictions, set_thresholds
from opinex.training.loop.workspace import Workspace
from opinex.training.networks import network_for
from opinex.training.networks.base import Network
from opinex.training.networks.dropout import use_quick_dropout
from opinex.training.networks.encoders import load_encoder
from opinex.training.settings import Settings
from opinex.types import Example, Triplet
from opinex.version import __version__

log = logging.getLogger(__name__)

_FEW_SENTENCES = 500
_RESAMPLES = 2000
_DEV_KEYS = ("dev_f1", "dev_triplets", "start_f1", "gain_interval")
_RECORDED_LIBRARIES = ("torch", "transformers", "onnxruntime")


def run_job(job: Job, output: Path, *, resume: bool = False) -> dict[str, Any]:
    """Trains, writes the model folder and returns the run record."""
    train, dev, settings = setup = job.setup(output.resolve().name)
    trainer = settings.trainer
    device = hardware.device_named(trainer.device)
    workspace = Workspace(output)
    with workspace.claimed():
        if workspace.has(CHECKPOINT) and not resume:
            raise OpinexError(
                f"{workspace.folder} holds an unfinished run. "
                "Add `resume=True` to go on with it, or delete that folder."
            )
        if trainer.threads:
            torch.set_num_threads(trainer.threads)
        network = _new_network(job, settings).to(device)
        windows, gold, unlearnable = training_windows(train, network.scheme, soft_labels=trainer.soft_labels)
        _report_gold(len(windows), gold, unlearnable)
        if not job.start and len(windows) < _FEW_SENTENCES:
            log.warning(
                "So few sentences seldom make a useful model from scratch; `start_from='default'` needs far fewer."
            )
        before = folder_predictions(job.start, dev, trainer) if job.start else None

        loop = Loop(network, windows, dev, trainer, workspace, Identity(job, setup), job.observer)
        if workspace.has(CHECKPOINT):
            loop.restore()
        progress = loop.run()

        log.info("Exporting epoch %d and scoring it on dev.", progress.best_epoch)
        sources = [*(job.start.manifest.training_data if job.start else ()), *job.sources]
        bundle = write_folder(network, export_sample(network.scheme, windows), trainer, sources, workspace.model)
        after = set_thresholds(bundle, dev, trainer, _inherited_cutoffs(job.start, network.scheme), {})
        dev_scores = bundle.manifest.dev_scores["triplet"]
        record = {
            "arch": trainer.arch,
            "encoder": trainer.encoder,
            "seed": trainer.seed,
            "epochs": trainer.epochs,
            "command": job.command,
            "hardware": progress.hardware_used(),
            "dev_f1": dev_scores["f1"],
            **(_comparison(dev, before, after) if before else {}),
            "dev_triplets": dev_scores["gold"],
            "best_epoch": progress.best_epoch,
            "thresholds": {
                "confidence": bundle.manifest.threshold,
                **{key: bundle.manifest.options[key] for key in network.scheme.threshold_grid()[0]},
            },
            "training_seconds": round(progress.seconds),
            "training_sentences": len(windows),
            "training_triplets": gold,
            "unlearnable_triplets": unlearnable,
            "versions": {"opinex": __version__, **{name: version(name) for name in _RECORDED_LIBRARIES}},
            "settings": settings.recipe(),
            "history": progress.history,
        }
        _write_record(record, workspace)
        workspace.publish()
    return record


def write_quantised(original: Path, job: Job, output: Path, thresholds: Mapping[str, float]) -> float:
    """An int8 copy of a model that `job` trained, with thresholds of its own. Returns its F1 on dev.

    `thresholds` fixes those of some styles, and dev chooses the others.
    """
    source = Bundle.open(original)
    train, dev, resolved = replace(job, settings={**job.settings, "quantise": True}).setup(output.resolve().name)
    settings = resolved.trainer
    network = read_network(source)
    sample = export_sample(network.scheme, training_windows(train[:_FEW_SENTENCES], network.scheme).windows)
    workspace = Workspace(output)
    with workspace.claimed():
        bundle = write_folder(
            network, sample, settings, list(dict.fromkeys(source.manifest.training_data)), workspace.model
        )
        set_thresholds(bundle, dev, settings, {}, thresholds)
        scores = bundle.manifest.dev_scores["triplet"]
        record = json.loads((original / RUN_RECORD).read_bytes())
        own = {**record["thresholds"], "confidence": bundle.manifest.threshold}
        changes = {"dev_f1": scores["f1"], "dev_triplets": scores["gold"], "thresholds": own}
        # The scores from before rounding may be on other dev texts, so they stand apart.
        changes["before_rounding"] = {key: record.pop(key) for key in _DEV_KEYS if key in record}
        _write_record({**record, **changes, "settings": resolved.recipe()}, workspace)
        workspace.publish()
    return scores["f1"]


def _inherited_cutoffs(start: Bundle | None, scheme: Scheme[Any]) -> dict[str, Cutoff]:
    return {style: start.manifest.cutoff(style) for style in scheme.styles} if start else {}


def _comparison(dev: Sequence[Example], before: list[list[Triplet]], after: list[list[Triplet]]) -> dict[str, Any]:
    gain = paired_bootstrap(dev, after, before, _RESAMPLES)
    return {"start_f1": f1_at(0, dev, before), "gain_interval": (gain.low, gain.high)}


def _write_record(record: dict[str, Any], workspace: Workspace) -> None:
    (workspace.model / RUN_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _new_network(job: Job, settings: Settings) -> Network[Any]:
    arch = settings.trainer.arch
    earlier = read_network(job.start) if job.start else None
    if earlier:
        encoder, tokenizer = earlier.encoder, earlier.scheme.tokenizer
    else:
        encoder, tokenizer = load_encoder(settings.trainer.encoder, settings.trainer.splitter)
    torch.manual_seed(settings.trainer.seed)
    network = network_for(encoder, SCHEMES[arch](settings.options, tokenizer))
    if earlier:
        try:
            network.take_weights(earlier.state_dict())
        except RuntimeError:
            raise OpinexError(
                "These settings change the shape of the model in `start_from=`. Leave them out."
            ) from None
    use_quick_dropout(network, settings.trainer.dropout)
    if settings.trainer.device == "cpu":
        # With dropout, torch's fused attention falls back to a slower fp32 path there.
        network.encoder.set_attn_implementation("eager")
    return network


def _report_gold(sentences: int, gold: int, unlearnable: int) -> None:
    if gold == unlearnable:
        raise OpinexError(
            f"Of the {gold} training triplets there is none that these settings can represent. Check the labels."
        )
    log.info("Training on %d sentences with %d triplets.", sentences, gold)
    if unlearnable:
        log.warning(
            "%d of %d training triplets cannot be represented and are not learned; docs/training.md lists the causes.",
            unlearnable,
            gold,
        )
