import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import counted, printable
from opinex.errors import OpinexError
from opinex.io.lines import decoded_lines, open_bytes
from opinex.training.api import TrainingResult, TrainingSettings, train_as
from opinex.training.job import ENOUGH_DEV_TRIPLETS


def train(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, in any known format.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model folder to write.")],
    dev: Annotated[
        Path | None,
        Option(help="Labelled file that chooses the epoch and thresholds.  [default: a tenth is held out]"),
    ] = None,
    arch: Annotated[str | None, Option(help="span-pair, com-mrc or sbn.  [default: span-pair]")] = None,
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or folder.  [default: intfloat/e5-small-v2]")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="default|DIR", help="Go on from this model's weights.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the data.")] = None,
    seed: Annotated[int | None, Option(help="[default: 1]")] = None,
    device: flags.Device = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was cut off.")] = False,
    config: Annotated[Path | None, Option(help="A TOML or JSON file of settings.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="One setting; docs/training.md lists them."),
    ] = None,
) -> None:
    """Train a model on labelled files."""
    more = {**(_read_config(config) if config else {}), **dict(map(_assignment, assignments or ()))}
    settings = TrainingSettings(arch=arch, encoder=encoder, epochs=epochs, seed=seed, device=device, more=more)
    result = train_as(flags.command_line(), files, output, dev, start, settings, resume)
    print(printable(f"Wrote {output}. {_verdict(result)}"))


def _verdict(result: TrainingResult) -> str:
    verdict = f"Its triplet F1 on dev is {result.dev_f1:.2f}."
    if result.start_f1 is not None:
        verdict += f" Before tuning it was {result.start_f1:.2f}."
        if result.dev_f1 <= result.start_f1:
            verdict += " Tuning did not help: keep the model that you started from, or label more."
    if result.dev_triplets < ENOUGH_DEV_TRIPLETS:
        verdict += f" Dev has only {counted(result.dev_triplets, 'triplet')}, so take this as a rough sign."
    return verdict


def _read_config(path: Path) -> dict[str, Any]:
    with open_bytes(path) as file:
        content = "".join(decoded_lines(file, str(path)))
    try:
        return msgspec.json.decode(content, type=dict) if content.lstrip().startswith("{") else tomllib.loads(content)
    except (msgspec.DecodeError, tomllib.TOMLDecodeError) as error:
        raise OpinexError(f"{path} cannot be read: {error}. Write one setting per line, like: epochs = 5") from None


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise OpinexError(f"--set {text} has no value. Write it like: --set batch_size=32")
    return key, [style.strip() for style in value.split(",") if style.strip()] if key == "styles" else value
