import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from opinex.cli import flags
from opinex.cli.terminal import announce, each_message_once, end_with_problems, padded, shown_progress
from opinex.errors import OpinexError
from opinex.files.lines import STDIN
from opinex.files.output import STDOUT
from opinex.results.api import extract_file, extract_records, languages_read
from opinex.results.records import Record, record_line
from opinex.results.tally import Tally, counting

_WIDTHS = (6, 22, 34, 10, 10, 1)


class OptionalRayAddress(TyperCommand):
    """Typer has no option whose value may be left out, so a bare --ray gets an empty one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        def is_bare(before: str, argument: str, after: str) -> bool:
            if argument != "--ray" or before == "--text":
                return False
            return after.startswith("-") or (after not in ("auto", "local") and Path(after).exists())

        neighbours = zip(["", *args], args, [*args[1:], "-"], strict=False)
        return super().parse_args(ctx, ["--ray=" if is_bare(*each) else each[1] for each in neighbours])


def extract(
    file: flags.Export = None,
    text: Annotated[list[str] | None, Option(help="A text to read instead of a file. Can be repeated.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            help="A .jsonl file, or .csv, .tsv, .xlsx or .parquet with a row per triplet; - is standard output.",
        ),
    ] = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    fast: flags.Fast = False,
    style: flags.Style = None,
    language: flags.Language = None,
    topics: flags.Topics = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was cut off; needs -o.")] = False,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray; -o then names a folder, which gets a file for each export."),
    ] = None,
) -> None:
    """Find the triplets in reviews: a table on a terminal, JSON Lines otherwise."""
    if text and file:
        raise OpinexError("Both a file and --text were given. Give one of them, with quotes round the whole text.")
    if not text and not file and sys.stdin.isatty():
        raise OpinexError('There is nothing to read. Give a file, or try --text "The battery dies fast."')
    output = None if output == STDOUT else output
    if resume and not output:
        raise OpinexError("--resume goes on with an output file. Add the -o of the run that was cut off.")
    source = text or file or STDIN
    options: dict[str, Any] = {
        "column": None if text else columns,
        "encoding": encoding,
        "sheet": sheet,
        "format": text_format,
        "model": model,
        "fast": fast,
        "style": style,
        "language": language,
        "topics": topics,
        "min_confidence": min_confidence,
    }
    if ray is not None:
        if not (file and output):
            raise OpinexError("--ray needs a file or folder to read, and -o with a folder to write.")
        from opinex.integrations.ray_files import extract_files

        with each_message_once(), shown_progress() as progress:
            tally = extract_files(
                file, output, address=ray or None, workers=threads, resume=resume, progress=progress, **options
            )
    elif output:
        with shown_progress() as progress:
            tally = extract_file(source, output, threads=threads, resume=resume, progress=progress, **options)
    else:
        # A table on the terminal shows by itself how far the run is.
        tally, as_table = Tally(), sys.stdout.isatty()
        with nullcontext() if as_table else shown_progress() as shown:
            found = extract_records(source, threads=threads, progress=shown, **options)
            records = counting(found, tally, languages_read(model, language))
            for line in _table_lines(records, with_topics=bool(topics)) if as_table else map(record_line, records):
                print(line, end="", flush=True)
    if not text:
        announce(tally)
    end_with_problems(tally)


def _table_lines(records: Iterable[Record], *, with_topics: bool) -> Iterator[str]:
    def line(*cells: object) -> str:
        return " ".join(padded(str(cell), width) for cell, width in zip(cells, _WIDTHS, strict=False)).rstrip() + "\n"

    for number, record in enumerate(records):
        # Only now, so that a file which is refused prints no heading.
        if not number:
            yield line("row", "aspect", "opinion", "sentiment", "confidence", "topic" * with_topics)
        for triplet in record.triplets:
            aspect = triplet.aspect.text if triplet.aspect else "(implicit)"
            topic = " / ".join(filter(None, [triplet.topic, triplet.subtopic]))
            yield line(record.row, aspect, triplet.opinion.text, triplet.kind, f"{triplet.confidence:.2f}", topic)
        if record.unread:
            yield line(record.row, f"(no model reads the language {record.language})")
        elif not record.triplets:
            yield line(record.row, f"(error: {record.error})" if record.error else "(no opinion found)")
