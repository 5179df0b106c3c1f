"""The public face of the trainer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from opinex.bundle import Bundle, model_folder
from opinex.errors import needing
from opinex.io.labelled import read_labelled
from opinex.training.job import Job

_File = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """What `opinex train` has flags for; `None` leaves the default. `more` holds what it takes through --set."""

    arch: str | None = None
    encoder: str | None = None
    epochs: int | None = None
    seed: int | None = None
    device: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class TrainingResult:
    """Triplet F1 on dev, in percent. `start_f1` is that of the model that training started from, if any."""

    folder: Path
    dev_f1: float
    start_f1: float | None
    dev_triplets: int


def train(
    files: _File | Iterable[_File],
    output: _File,
    *,
    dev: _File | None = None,
    start_from: _File | None = None,
    settings: TrainingSettings | None = None,
    resume: bool = False,
) -> TrainingResult:
    """Trains on labelled files and writes a model folder. `start_from` is "default" or a model folder."""
    return train_as("opinex.training.train", files, output, dev, start_from, settings or TrainingSettings(), resume)


def train_as(
    command: str,
    files: _File | Iterable[_File],
    output: _File,
    dev: _File | None,
    start_from: _File | None,
    settings: TrainingSettings,
    resume: bool,
) -> TrainingResult:
    """`train`, with the command that the run record is to name."""
    paths = [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
    examples = [example for path in paths for example in read_labelled(path)]
    dev_examples = read_labelled(Path(dev)) if dev else None
    start = Bundle.open(model_folder(fspath(start_from))) if start_from else None
    named = {key: value for key, value in vars(settings).items() if key != "more" and value is not None}
    with needing("train", "opinex train"):
        from opinex.training.trainer import run_job

    job = Job(examples, dev_examples, {**settings.more, **named}, [path.name for path in paths], command, start)
    record = run_job(job, Path(output), resume=resume)
    return TrainingResult(
        folder=Path(output),
        dev_f1=record["dev_f1"],
        start_f1=record.get("start_f1"),
        dev_triplets=record["dev_triplets"],
    )
