import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from opinex.bundle import MANIFEST, checksum, model_folder
from opinex.cli import flags
from opinex.cli.results import Tally, records_of
from opinex.cli.terminal import printable, with_progress
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.lines import DEFAULT_ENCODING, STDIN
from opinex.io.output import check_output, is_stream, write_text
from opinex.io.records import json_line
from opinex.io.reviews import Review, Reviews, reviews_of
from opinex.io.tables import Reading, open_table

_WIDTHS = (6, 22, 34, 10)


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
) -> None:
    """Find the triplets in reviews: a table on a terminal, JSON Lines otherwise."""
    if text and file:
        raise OpinexError("Both a file and --text were given. Give one of them, with quotes round the whole text.")
    if not text and not file and sys.stdin.isatty():
        raise OpinexError('There is nothing to read. Give a file, or try --text "The battery dies fast."')
    if resume and not output:
        raise OpinexError("--resume goes on with an output file. Add the -o of the run that was cut off.")
    check_output(output, file, model_folder(model) / MANIFEST)
    reading = Reading(columns or (), encoding or DEFAULT_ENCODING, sheet, text_format)
    tally = Tally()
    with _opened(file or STDIN, text, reading) as source:
        extractor = Extractor(model, threads=threads, min_confidence=min_confidence, style=style)
        if output and not is_stream(output):
            from opinex.io.spool import open_spool

            settings = {
                "model": checksum(model_folder(model) / MANIFEST),
                "style": style,
                "min_confidence": min_confidence,
            }
            with open_spool(output, file, settings, resume=resume) as spool:
                records = chain(spool.replay(source.rows), spool.adding(records_of(source.rows, extractor)))
                for _ in with_progress(tally.counting(records), source.share_read):
                    pass
                spool.publish(source)
        else:
            _stream(tally.counting(records_of(source.rows, extractor)), source, output)
    if not text:
        tally.announce()
    tally.raise_problems()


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
