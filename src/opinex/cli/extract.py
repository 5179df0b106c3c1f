import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from opinex.bundle import MANIFEST, checksum, model_folder
from opinex.cli import flags
from opinex.cli.results import Tally, records_of
from opinex.cli.terminal import printable, with_progress
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.lines import DEFAULT_ENCODING, STDIN, is_regular_file
from opinex.io.output import check_output, is_stream, write_text
from opinex.io.records import json_line
from opinex.io.reviews import Review, Reviews, reviews_of
from opinex.io.tables import Reading, open_table

_WIDTHS = (6, 22, 34, 10)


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
        Option("-o", "--output", help="A .jsonl file, or .csv, .tsv, .xlsx or .parquet with a row per triplet."),
    ] = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    style: flags.Style = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was cut off; needs -o.")] = False,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray. FILE may then be a folder, and -o names a folder."),
    ] = None,
) -> None:
    """Find the triplets in reviews: a table on a terminal, JSON Lines otherwise."""
    if text and file:
        raise OpinexError("Both a file and --text were given. Give one of them, with quotes round the whole text.")
    if not text and not file and sys.stdin.isatty():
        raise OpinexError('There is nothing to read. Give a file, or try --text "The battery dies fast."')
    if resume and not output:
        raise OpinexError("--resume goes on with an output file. Add the -o of the run that was cut off.")
    reading = Reading(columns or (), encoding or DEFAULT_ENCODING, sheet, text_format)
    extractor = Extractor(model, threads=threads if ray is None else 1, min_confidence=min_confidence, style=style)
    manifest = model_folder(model) / MANIFEST
    settings = {"model": checksum(manifest), "style": style, "min_confidence": min_confidence}
    if ray is None:
        check_output(output, file, manifest)
        with _opened(file or STDIN, text, reading) as source:
            tally = _extract_here(source, extractor, file, output, settings, resume=resume)
    elif file and output:
        from opinex.cli.extract_on_ray import extract_on_ray

        tally = extract_on_ray(
            file, output, reading, extractor, settings, address=ray or None, workers=threads, resume=resume
        )
    else:
        raise OpinexError("--ray needs a file or folder to read, and -o with a folder to write.")
    if not text:
        tally.announce()
    tally.raise_problems()


def _extract_here(
    source: Reviews,
    extractor: Extractor,
    file: Path | None,
    output: Path | None,
    settings: dict[str, Any],
    *,
    resume: bool,
) -> Tally:
    tally = Tally()
    if output and not is_stream(output):
        from opinex.io.spool import open_spool

        with open_spool(output, file, settings, resume=resume) as spool:
            records = chain(spool.replay(source.rows), spool.adding(records_of(source.rows, extractor)))
            for _ in with_progress(tally.counting(records), source.share_read):
                pass
            spool.publish(source)
    else:
        piped = not is_regular_file(file or STDIN)
        _stream(tally.counting(records_of(source.rows, extractor, source_may_wait=piped)), source, output)
    return tally


@contextmanager
def _opened(file: Path, texts: list[str] | None, reading: Reading) -> Iterator[Reviews]:
    if texts:
        yield Reviews(Review(row, text) for row, text in enumerate(texts, 1))
    else:
        with open_table(file, reading) as table:
            yield reviews_of(table, reading.columns)


def _stream(records: Iterable[dict[str, Any]], source: Reviews, output: Path | None) -> None:
    if output:
        write_text(output, map(json_line, records))
        return
    lines = _table_lines(records) if sys.stdout.isatty() else map(json_line, with_progress(records, source.share_read))
    for line in lines:
        print(line, end="", flush=True)


def _table_lines(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    def line(*cells: object) -> str:
        padded = (f"{printable(str(cell)):{width}}" for cell, width in zip(cells, (*_WIDTHS, 1), strict=False))
        return " ".join(padded).rstrip() + "\n"

    yield line("row", "aspect", "opinion", "sentiment", "confidence")
    for record in records:
        for triplet in record["triplets"]:
            aspect = triplet["aspect"]["text"] if triplet["aspect"] else "(implicit)"
            yield line(
                record["row"],
                aspect,
                triplet["opinion"]["text"],
                triplet["sentiment"],
                f"{triplet['confidence']:.2f}",
            )
        if not record["triplets"]:
            yield line(record["row"], f"(error: {record['error']})" if "error" in record else "(no opinion found)")
