"""The public face of the trainer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import fspath
from pathlib import Path
from typing import Any

from opinex.bundle import Bundle, model_folder
from opinex.errors import requires_extra
from opinex.files.sources import paths_of
from opinex.labels.reading import read_labelled
from opinex.runtime.engine import check_style
from opinex.training.job import ENOUGH_DEV_TRIPLETS, Job
from opinex.training.settings import Settings, read_config
from opinex.types import Example, File


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The settings of a run. `None` leaves the default.

    Attributes:
        arch: The architecture: "span-pair", "com-mrc" or "sbn".
        encoder: A Hugging Face name or folder.
        epochs: The number of passes over the data.
        seed: The random seed.
        device: The torch device, such as "cuda".
        more: Any of the other settings, by name. The attributes above win over them.
        config: A TOML or JSON file of settings. `more` wins over it.
    """

    arch: str | None = None
    encoder: str | None = None
    epochs: int | None = None
    seed: int | None = None
    device: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)
    config: File | None = None


@dataclass(frozen=True, kw_only=True)
class TrainingResult:
    """What came of a run.

    Attributes:
        folder: The model folder.
        dev_f1: The new model's triplet F1 on dev, in percent.
        start_f1: That of the model that training started from, if there was one.
        dev_triplets: How many labelled triplets these scores rest on.
        gain_interval: The 95 % interval of `dev_f1` minus `start_f1`, from a paired bootstrap.
    """

    folder: Path
    dev_f1: float
    start_f1: float | None
    dev_triplets: int
    gain_interval: tuple[float, float] | None = None

    @property
    def helped(self) -> bool | None:
        """Whether tuning raised the score, or `None` where the dev set cannot show it either way."""
        if not self.gain_interval or self.dev_triplets < ENOUGH_DEV_TRIPLETS:
            return None
        low, high = self.gain_interval
        return True if low > 0 else False if high <= 0 else None


def train(
    files: File | Iterable[File],
    output: File,
    *,
    dev: File | None = None,
    start_from: File | None = None,
    style: str | None = None,
    settings: TrainingSettings | None = None,
    resume: bool = False,
    command: str = "opinex.training.train",
) -> TrainingResult:
    """Trains on labelled files and writes a model folder, as `opinex train` does.

    Args:
        files: One or more label files, in any known format.
        output: The model folder to write.
        dev: The labels that choose the epoch and the thresholds. By default a tenth of the texts is held out.
        start_from: "default" (the English model), "fast", "multilingual" or a model folder, to go on from its weights.
        style: The labelling style that all the labels are in. By default each file keeps the style of its format,
            and labels that name none go to the model's default style.
        settings: The architecture, the encoder and the other settings.
        resume: Whether to go on with a run that was interrupted.
        command: What the run record names as the command that made the model.

    Returns:
        The folder and its scores on dev.
    """
    paths, values = paths_of(files), _values_of(settings or TrainingSettings())
    examples = [example for path in paths for example in _read_in_style(path, style)]
    dev_examples = _read_in_style(Path(dev), style) if dev else None
    start = Bundle.open(model_folder(fspath(start_from))) if start_from else None
    if style and not start and hasattr(Settings.of(values).options, "styles"):
        values.setdefault("styles", [style])
    job = Job(examples, dev_examples, values, [path.name for path in paths], command, start)
    if style:
        check_style(style, job.styles(), start.manifest.name if start else Path(output).name)
    with requires_extra("train", "opinex train"):
        from opinex.training.trainer import run_job

    record = run_job(job, Path(output), resume=resume)
    return TrainingResult(
        folder=Path(output),
        dev_f1=record["dev_f1"],
        start_f1=record.get("start_f1"),
        dev_triplets=record["dev_triplets"],
        gain_interval=record.get("gain_interval"),
    )


def _values_of(settings: TrainingSettings) -> dict[str, Any]:
    named = {key: value for key, value in vars(settings).items() if key not in ("more", "config") and value is not None}
    return {**(read_config(Path(settings.config)) if settings.config else {}), **settings.more, **named}


def _read_in_style(path: Path, style: str | None) -> list[Example]:
    return [replace(example, style=style or example.style) for example in read_labelled(path)]
