from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import announce, end_with_problems, shown_progress


def report(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Exports, as for extract, or what extract wrote; - is standard input."),
    ],
    output: Annotated[Path, Option("-o", "--output", help="The .html file to write; - is standard output.")],
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="Compare products, places or languages. A COLUMN is a name, survey question or dotted path.",
        ),
    ] = None,
    date: Annotated[
        str | None, Option(metavar="COLUMN", help="Draw trends.  [default: a column such as date or Timestamp]")
    ] = None,
    rating: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Relate complaints to ratings.  [default: a column such as rating or stars]"),
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Option(help="For dates like 03/04/2024.")] = None,
    topics: Annotated[Path | None, Option(help="An edited topic file, or your own categories.")] = None,
    compare: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Two groups of --by, or two periods: 2026, 2026-01, 2026-Q1 or FROM..TO."),
    ] = None,
    pros: Annotated[list[str] | None, Option(metavar="COLUMN", help="A column that holds only praise.")] = None,
    cons: Annotated[list[str] | None, Option(metavar="COLUMN", help="A column that holds only complaints.")] = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="PHRASE", help="Leave out a badge or other boilerplate. Repeat it for several."),
    ] = None,
    summary: Annotated[
        Path | None, Option(help="Also write the figures: as JSON, or as a table of topics to a .csv or .xlsx file.")
    ] = None,
    table: Annotated[
        Path | None, Option(help="Also write a row per finding, with its topic: .csv, .tsv, .xlsx or .parquet.")
    ] = None,
    language: flags.Language = None,
    any_language: Annotated[
        bool, Option("--any-language", help="Keep the rows in languages that no loaded model is made for.")
    ] = False,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    fast: flags.Fast = False,
    style: flags.Style = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
) -> None:
    """Write one HTML page on what to fix first, and on what people praise, complain about and ask for."""
    from opinex.report.api import make_report

    with shown_progress() as progress:
        made = make_report(
            files,
            output,
            by=by,
            date=date,
            rating=rating,
            date_order=date_order,
            topics=topics,
            compare=compare,
            pros=pros,
            cons=cons,
            ignore=ignore,
            summary=summary,
            table=table,
            language=language,
            any_language=any_language,
            column=columns,
            encoding=encoding,
            sheet=sheet,
            format=text_format,
            model=model,
            fast=fast,
            style=style,
            min_confidence=min_confidence,
            threads=threads,
            progress=progress,
        )
    announce(made.tally)
    end_with_problems(made.tally)
