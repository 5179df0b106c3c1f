import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import markdown_table, shown_progress
from opinex.evaluation import api
from opinex.scoring.counts import Counts
from opinex.text.messages import printable

_FIGURES = ("precision", "recall", "f1", "correct", "predicted", "gold")


def evaluate(
    gold: Annotated[Path, Argument(help="A labelled file, in any known format.")],
    model: flags.Model = None,
    fast: flags.Fast = False,
    predictions: Annotated[
        Path | None,
        Option(help="Score this file instead of a model: labelled, extract's records or a run record."),
    ] = None,
    against: Annotated[Path | None, Option(help="Other predictions, to compare with by a paired bootstrap.")] = None,
    style: flags.Style = None,
    language: flags.Language = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
    errors: Annotated[Path | None, Option(help="Write the mistakes, by kind, to this .html file.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print unrounded figures as JSON.")] = False,
) -> None:
    """Score a model, or a file of predictions, against gold labels."""
    with shown_progress() as progress:
        evaluation = api.evaluate(
            gold,
            model=model,
            fast=fast,
            predictions=predictions,
            against=against,
            style=style,
            language=language,
            min_confidence=min_confidence,
            threads=threads,
            errors=errors,
            progress=progress,
        )
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2))
    else:
        _print_tables(evaluation)


def _print_tables(evaluation: api.Evaluation) -> None:
    def show(title: str, groups: Mapping[str, Counts]) -> None:
        rows = ([name, *(getattr(counts, figure) for figure in _FIGURES)] for name, counts in groups.items())
        print(markdown_table([title, *_FIGURES], rows), end="\n\n")

    show("measure", evaluation.measures)
    for name, groups in evaluation.breakdowns.items():
        show(name.replace("_", " "), groups)
    if against := evaluation.against:
        print(
            f"Triplet F1 minus that of --against: {against.difference:+.2f} (95 % interval {against.low:+.2f} "
            f"to {against.high:+.2f}, p = {against.p_value:.4f}, {against.resamples:,} resamples)"
        )
    print(printable(f"{evaluation.texts:,} texts; {evaluation.signature}"))
