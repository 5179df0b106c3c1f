import json
import re
import tempfile
import zlib
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from opinex.bundle import checksum
from opinex.cli import flags
from opinex.cli.results import Tally, records_of
from opinex.cli.terminal import counted, say, with_progress
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.lines import DEFAULT_ENCODING
from opinex.io.output import check_output, write_text
from opinex.io.reviews import reviews_of
from opinex.io.tables import Reading, open_table

_PAGE_HEAD_BYTES = 1000


def report(
    file: Annotated[Path, Argument(help="An export, as for extract, or what extract wrote; - is standard input.")],
    output: Annotated[Path, Option("-o", "--output", help="The .html file to write.")],
    by: Annotated[str | None, Option(metavar="COLUMN", help="Compare products or places.")] = None,
    date: Annotated[str | None, Option(metavar="COLUMN", help="Draw trends.  [default: a column called date]")] = None,
    rating: Annotated[
        str | None, Option(metavar="COLUMN", help="Relate complaints to ratings.  [default: a column called rating]")
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Option(help="For dates like 03/04/2024.")] = None,
    topics: Annotated[Path | None, Option(help="An edited topic file, or your own categories.")] = None,
    summary: Annotated[Path | None, Option(help="Also write the figures to this JSON file.")] = None,
    any_language: Annotated[bool, Option("--any-language", help="Keep rows that are plainly not English.")] = False,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    style: flags.Style = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
) -> None:
    """Write one HTML page on what people praise and complain about."""
    from opinex.io.saved_results import saved_records
    from opinex.report.analysis import Analysis
    from opinex.report.facets import Choices
    from opinex.report.page import render_page
    from opinex.report.topic_file import read_topic_file, topic_file_content

    check_output(output, file, topics)
    check_output(summary, file, topics, output)
    if output.suffix.lower() not in (".html", ".htm"):
        raise OpinexError(f"The report is a web page, and {output} is not named as one. End the name in .html.")
    chosen = read_topic_file(topics) if topics else {}
    reading = Reading(columns or (), encoding or DEFAULT_ENCODING, sheet, text_format)
    tally = Tally()
    with open_table(file, reading) as opened, tempfile.TemporaryFile() as store:
        table, records = saved_records(opened, min_confidence)
        if records is None:
            reviews = reviews_of(table, reading.columns)
            extractor = Extractor(model, threads=threads, min_confidence=min_confidence, style=style)
            records = records_of(reviews.rows, extractor)
        elif model or style:
            raise OpinexError(f"{table.name} already holds a model's results. Leave out --model and --style.")
        counting = with_progress(tally.counting(records), table.share_read)
        choices = Choices(by, date, rating, date_order, any_language)
        analysis = Analysis(counting, store, Path(table.name).name, choices, chosen)
        figures = analysis.summary()
        grouping = topic_file_content(analysis.topic_of, analysis.aspects)
        topic_file = output.with_suffix(".topics.csv")
        write_grouping = not topics and not _was_edited(topic_file, output)
        page = render_page(analysis, figures, zlib.crc32(grouping.encode(errors="replace")) if write_grouping else None)
    write_text(output, [page])
    if summary:
        write_text(summary, [json.dumps(figures, indent=1), "\n"])
    tally.announce()
    say(f"Wrote {output}, with {counted(len(figures['topics']), 'topic')}.")
    if write_grouping:
        write_text(topic_file, [grouping])
        say(f"To regroup them, edit {topic_file} and pass it back with --topics.")
    elif not topics:
        say(f"{topic_file} may hold your edits, so it was left alone. Pass it with --topics, or delete it.")
    tally.raise_problems()


def _was_edited(topic_file: Path, page: Path) -> bool:
    """The page keeps the checksum of the topic file that was written with it."""
    if not topic_file.exists():
        return False
    if not page.is_file():
        return True
    with page.open("rb") as file:
        recorded = re.search(rb'name="opinex-topic-file" content="(\d+)"', file.read(_PAGE_HEAD_BYTES))
    return not recorded or int(recorded[1]) != checksum(topic_file)
