from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from opinex import training
from opinex.cli import flags
from opinex.cli.terminal import say
from opinex.cli.wildcards import expanded
from opinex.errors import OpinexError
from opinex.schemes import DEFAULT_ARCH, SCHEMES
from opinex.text.messages import counted, printable
from opinex.training.job import ENOUGH_DEV_TRIPLETS


def train(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, in any known format.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model folder to write.")],
    dev: Annotated[
        Path | None,
        Option(help="Labelled file that chooses the epoch and thresholds.  [default: a tenth is held out]"),
    ] = None,
    arch: Annotated[str | None, Option(help=f"One of {', '.join(SCHEMES)}.  [default: {DEFAULT_ARCH}]")] = None,
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or folder.  [default: intfloat/e5-small-v2]")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="default|fast|multilingual|DIR", help="Go on from this model's weights.")
    ] = None,
    style: Annotated[
        str | None, Option(help="The labelling style that the labels are in.  [default: their own, or the model's]")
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
    more = dict(map(_assignment, assignments or ()))
    settings = training.TrainingSettings(
        arch=arch, encoder=encoder, epochs=epochs, seed=seed, device=device, more=more, config=config
    )
    try:
        result = training.train(
            expanded(files),
            output,
            dev=dev,
            start_from=start,
            style=style,
            settings=settings,
            resume=resume,
            command=flags.command_line(),
        )
    except KeyboardInterrupt:
        say("Interrupted. To go on from the last checkpoint, run this again with --resume.")
        raise
    print(printable(f"Wrote {output}. {verdict(result)}"))


def verdict(result: training.TrainingResult) -> str:
    sentences = [f"Its triplet F1 on dev is {result.dev_f1:.2f}."]
    if result.start_f1 is not None:
        sentences.append(f"Before tuning it was {result.start_f1:.2f}.")
    if result.dev_triplets < ENOUGH_DEV_TRIPLETS:
        sentences.append(f"Dev has only {counted(result.dev_triplets, 'triplet')}, so take this as a rough sign.")
    elif result.helped is False:
        sentences.append("Tuning did not help: keep the model that you started from, or label more.")
    elif result.helped is None and result.start_f1 is not None:
        sentences.append("That difference could be chance; more dev labels would tell.")
    return " ".join(sentences)


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise OpinexError(f"--set {text} has no value. Write it like: --set batch_size=32")
    return key, value
