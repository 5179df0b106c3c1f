import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Option

from opinex.bundle import Bundle, model_folder
from opinex.cli import flags
from opinex.cli.terminal import needing, printable
from opinex.errors import OpinexError
from opinex.io.labelled import read_labelled
from opinex.io.lines import decoded_lines, open_bytes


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
    named = {"arch": arch, "encoder": encoder, "epochs": epochs, "seed": seed, "device": device}
    settings = {
        **(_read_config(config) if config else {}),
        **dict(map(_assignment, assignments or ())),
        **{key: value for key, value in named.items() if value is not None},
    }
    examples = [example for file in files for example in read_labelled(file)]
    dev_examples = read_labelled(dev) if dev else None
    start_bundle = Bundle.open(model_folder(start)) if start else None
    with needing("train", "opinex train"):
        from opinex.training.trainer import Job, run_job

    job = Job(examples, dev_examples, settings, [file.name for file in files], flags.command_line(), start_bundle)
    record = run_job(job, output, resume=resume)
    print(printable(f"Wrote {output}. Its triplet F1 on dev is {record['dev_f1']:.2f} (epoch {record['best_epoch']})."))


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
