from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import end_with_problems, shown_progress
from opinex.labels.selection import MAX_POOL
from opinex.labels.suggest import suggest_labels


def suggest(
    file: Annotated[Path, Argument(help="An export, as for extract.")],
    count: Annotated[int, Option("-n", min=1, max=MAX_POOL, help="How many sentences.")] = 200,
    output: Annotated[
        Path, Option("-o", "--output", help="A new .xlsx or .csv file, or .json for Label Studio.")
    ] = Path("to-label.xlsx"),
    skip: Annotated[list[Path] | None, Option(help="Labels that you already have. Can be repeated.")] = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    fast: flags.Fast = False,
    style: flags.Style = None,
    language: flags.Language = None,
    threads: flags.Threads = None,
) -> None:
    """Pick the sentences most worth labelling, and fill in the model's guesses."""
    with shown_progress() as progress:
        tally = suggest_labels(
            file,
            output,
            count=count,
            skip=skip or (),
            column=columns,
            encoding=encoding,
            sheet=sheet,
            format=text_format,
            model=model,
            fast=fast,
            style=style,
            language=language,
            threads=threads,
            progress=progress,
        )
    end_with_problems(tally)
