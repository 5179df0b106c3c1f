"""What can be set for a training run."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_origin

import msgspec
from msgspec import Meta

from opinex.errors import OpinexError
from opinex.files.lines import decoded_lines, open_bytes
from opinex.schemes import DEFAULT_ARCH, SCHEMES
from opinex.schemes.base import Options
from opinex.types import Splitter

_Count = Annotated[int, Meta(ge=1, le=100_000)]
_Rate = Annotated[float, Meta(gt=0, le=1)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class TrainerSettings(msgspec.Struct, frozen=True):
    """The settings that all architectures share; docs/training.md explains each.

    A new setting's default must train as before, since older checkpoints resume under it.
    """

    arch: str = DEFAULT_ARCH
    encoder: str = "intfloat/e5-small-v2"
    name: str | None = None
    splitter: Splitter = "english"
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
    device: str = "cpu"
    threads: Annotated[int, Meta(ge=1, le=1024)] | None = None
    precision: Literal["auto", "fastest", "fp32", "bf16", "int8"] = "auto"
    epochs: _Count = 12
    score_from_epoch: _Count = 1
    average_from_epoch: Annotated[int, Meta(ge=0)] = 0
    batch_size: _Count = 16
    group_by_length: bool = True
    batches_sorted_together: _Count = 32
    encoder_rate: _Rate | None = None
    head_rate: _Rate = 1e-3
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    warmup: _Share = 0.1
    weight_decay: _Share = 0.01
    adam_epsilon: _Rate = 1e-8
    clip: Annotated[float, Meta(ge=0)] = 1.0
    dropout: Annotated[float, Meta(ge=0, lt=1)] | None = None
    soft_labels: bool = False
    adversarial: Annotated[float, Meta(ge=0, le=10)] = 0.0
    adversarial_from_epoch: _Count = 1
    freeze_embeddings: bool = True
    frozen_layers: Annotated[int, Meta(ge=0)] = 0
    tune_thresholds: bool = True
    threshold_smoothing: Annotated[int, Meta(ge=0, le=18)] = 0
    threshold: _Share = 0.0
    calibrate: bool = False
    quantise: bool = False
    checkpoint_seconds: Annotated[float, Meta(ge=0)] = 120

    def __post_init__(self) -> None:
        if self.average_from_epoch > self.epochs:
            raise OpinexError(
                f"The setting average_from_epoch is {self.average_from_epoch}, but the last epoch is {self.epochs}. "
                "Lower it, or train for more epochs."
            )


# A run may go on under other values of these.
_MACHINE_SETTINGS = ("device", "threads", "checkpoint_seconds")


@dataclass(frozen=True)
class Settings:
    trainer: TrainerSettings
    options: Options

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From one flat mapping, whose numbers, truth values and lists may be strings."""
        arch = str(values.get("arch", DEFAULT_ARCH))
        if arch not in SCHEMES:
            raise OpinexError(f"There is no architecture {arch!r}. Choose one of {', '.join(SCHEMES)}.")
        values = {**SCHEMES[arch].trainer_defaults, **values}
        options_type = SCHEMES[arch].options_type
        known = TrainerSettings.__struct_fields__ + options_type.__struct_fields__
        for key in values:
            if key not in known:
                similar = get_close_matches(key, known, n=1)
                fix = f"Did you mean {similar[0]}?" if similar else f"Its settings are {', '.join(sorted(known))}."
                raise OpinexError(f"{arch} has no setting {key!r}. {fix}")
        types = {field.name: field.type for field in msgspec.structs.fields(options_type)}
        own = {key: _listed(value, types[key]) for key, value in values.items() if key in types}
        try:
            return cls(
                msgspec.convert(values, TrainerSettings, strict=False),
                msgspec.convert(own, options_type, strict=False),
            )
        except msgspec.ValidationError as error:
            problem, _, key = str(error).partition(" - at `$.")
            raise OpinexError(f"The setting {key.rstrip('`')} is wrong: {problem}. See docs/training.md.") from None

    def to_dict(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self.trainer), **msgspec.to_builtins(self.options)}

    def recipe(self) -> dict[str, Any]:
        """The settings that decide what is learned."""
        return {key: value for key, value in self.to_dict().items() if key not in _MACHINE_SETTINGS}


def read_config(path: Path) -> dict[str, Any]:
    with open_bytes(path) as file:
        content = "".join(decoded_lines(file, str(path)))
    try:
        return msgspec.json.decode(content, type=dict) if content.lstrip().startswith("{") else tomllib.loads(content)
    except (msgspec.DecodeError, tomllib.TOMLDecodeError) as error:
        raise OpinexError(f"{path} cannot be read: {error}. Write one setting per line, like: epochs = 5") from None


def _listed(value: Any, expected: Any) -> Any:
    """A list may be written as one string, with commas."""
    if isinstance(value, str) and get_origin(expected) is tuple:
        return [part.strip() for part in value.split(",") if part.strip()]
    return value
