"""The job that takes an export to a report."""

import html
import json
import logging
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opinex.bundle import checksum
from opinex.errors import OpinexError
from opinex.extractor import Model, engine_of
from opinex.files.output import STDOUT, check_output, using_temporary_folder, write_text
from opinex.files.reviews import reviews_of
from opinex.files.sources import Source, file_of, open_source
from opinex.files.tables import Reading, TextFormat
from opinex.progress import Progress, reporting
from opinex.report.analysis import Analysis
from opinex.report.dates import DateOrder
from opinex.report.facets import Choices
from opinex.report.page import Page, recorded_checksum
from opinex.report.summary import summary_of
from opinex.results.api import records_of
from opinex.results.saved import saved_records
from opinex.results.tables import RESULT_TYPES
from opinex.results.tally import Tally, counting
from opinex.text.messages import counted
from opinex.topics.codebook import Codebook
from opinex.topics.topic_file import read_topic_file, topic_file_content
from opinex.types import File

log = logging.getLogger(__name__)


class Report:
    """What `make_report` returns. In a notebook it shows itself as the page.

    Attributes:
        summary: Every figure of the page, as a dictionary that can be written as JSON.
        tally: The counts of rows and triplets, and of the rows that could not be read.
    """

    def __init__(
        self, analysis: Analysis, tally: Tally, inputs: Sequence[Path], text_columns: Sequence[str], *, own_topics: bool
    ) -> None:
        self.summary: dict[str, Any] = summary_of(analysis, text_columns)
        self.tally = tally
        self._page = Page(analysis, self.summary)
        self._grouping = (
            None if own_topics else topic_file_content(analysis.grouping.codebook, analysis.placed, analysis.aspects)
        )
        self._inputs = inputs

    def __repr__(self) -> str:
        counts = counted(self.summary["reviews"], "review"), counted(len(self.summary["topics"]), "topic")
        return f"<opinex.Report on {self.summary['source']}: {', '.join(counts)}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        page = html.escape(self._page.render().encode(errors="replace").decode())
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:48rem;border:0" srcdoc="{page}"></iframe>'

    def save(self, output: File) -> None:
        """Writes the page, and beside it the topic file, unless that was edited or the report has your own topics.

        Args:
            output: The .html file to write. The topic file of report.html is report.topics.csv. With "-" the
                page alone goes to standard output.
        """
        page = Path(output)
        _check_page_name(page, self._inputs)
        if page == STDOUT:
            write_text(page, [self._page.render()])
            return
        topic_file = _topic_file_of(page)
        grouping = None if _was_edited(topic_file, page) else self._grouping
        rendered = self._page.render(zlib.crc32(grouping.encode(errors="replace")) if grouping else None)
        write_text(page, [rendered], backup="if_edited")
        log.info("Wrote %s, with %s.", page, counted(len(self.summary["topics"]), "topic"))
        if grouping:
            write_text(topic_file, [grouping])
            log.info("To regroup them, edit %s and pass it back with `topics=`.", topic_file)
        elif self._grouping:
            log.info("%s may hold your edits, so it was left alone. Pass it with `topics=`, or delete it.", topic_file)


def make_report(
    source: Source,
    output: File | None = None,
    *,
    by: str | None = None,
    date: str | None = None,
    rating: str | None = None,
    date_order: DateOrder | None = None,
    topics: File | None = None,
    summary: File | None = None,
    any_language: bool = False,
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: Model = None,
    style: str | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Works out what people praise, complain about and ask for, as `opinex report` does.

    Args:
        source: A file's name, a DataFrame or a list, as for `extract_file`. If it holds saved results, those are
            used and no model runs.
        output: An .html file to save the page to at once, or "-" for standard output. Its name is checked before
            any work is done.
        by: A column whose groups, such as products or places, are compared. Like `date` and `rating`, it is
            given by its name, its survey question or its dotted path.
        date: The column that trends are drawn by. By default it is one whose name says so, such as "Timestamp".
        rating: The column that complaints are related to. By default it is one such as "rating" or "stars".
        date_order: "dmy" or "mdy", where dates such as 03/04/2024 leave it open.
        topics: An edited topic file, which decides how aspects are grouped.
        summary: A file to write the figures to, as JSON, or "-" for standard output.
        any_language: Whether to keep the rows that are plainly not in English.
        column: The text column, or several.
        encoding: The file's encoding. By default it is detected.
        sheet: The sheet of a workbook.
        format: How to read a text file whose name does not say.
        model: A model folder or a loaded `Extractor`.
        style: The labelling style.
        min_confidence: The lowest confidence that is kept.
        threads: How many cores to use.
        progress: A function that is told how far the job is, as for `extract_file`.

    Returns:
        The report, which can be saved or shown in a notebook.

    Example:
        >>> report = opinex.make_report(["The battery dies fast.", "Terrible battery.", "Great sound."])
        >>> [(topic["name"], topic["negative"]) for topic in report.summary["topics"]]
        [('battery', 2), ('sound', 0)]
        >>> report.save("report.html")
    """
    if date_order not in (None, "dmy", "mdy"):
        raise OpinexError(f"`date_order=` must be dmy or mdy, not {date_order!r}.")
    page, figures, topic_file = (Path(each) if each else None for each in (output, summary, topics))
    inputs = [path for path in (file_of(source), topic_file) if path]
    if page:
        _check_page_name(page, inputs)
    check_output(figures, *inputs, page)
    if page == figures == STDOUT:
        raise OpinexError("The page and the summary cannot both go to standard output. Give `summary=` a file's name.")
    if page and page != STDOUT and figures and not topic_file:
        _check_summary_name(figures, page)
    chosen = read_topic_file(topic_file) if topic_file else Codebook()
    reading, tally = Reading.of(column, encoding, sheet, format), Tally()
    with open_source(source, reading) as opened, using_temporary_folder(), tempfile.TemporaryFile() as store:
        table, saved = saved_records(opened, min_confidence)
        if saved is None:
            reviews = reviews_of(table, reading.columns)
            _refuse_joined_results(reviews.columns, table.name)
            text_columns = reviews.text_columns
            records = records_of(reviews.rows, engine_of(model, threads, min_confidence, style))
        elif model or style:
            raise OpinexError(f"{table.name} already holds a model's results. Leave out `model=` and `style=`.")
        else:
            records, text_columns = saved.records, [saved.text_column]
        records = reporting(counting(records, tally), progress, table.share_read)
        choices = Choices(by, date, rating, date_order, any_language)
        analysis = Analysis(records, store, Path(table.name).name, choices, chosen, table.questions, threads)
        report = Report(analysis, tally, [path.absolute() for path in inputs], text_columns, own_topics=bool(topics))
    if page:
        report.save(page)
    if figures:
        write_text(figures, [json.dumps(report.summary, indent=1), "\n"], backup="if_edited")
    return report


def _refuse_joined_results(columns: Sequence[str], name: str) -> None:
    """Tables of results have a row per triplet, so as an export they would count a review several times."""
    if {"file", "row", *RESULT_TYPES} <= set(columns):
        raise OpinexError(f"{name} holds tables of results. Give one of them, or save the results as JSON Lines.")


def _check_page_name(page: Path, inputs: Sequence[Path]) -> None:
    check_output(page, *inputs)
    if page != STDOUT and page.suffix.lower() not in (".html", ".htm"):
        raise OpinexError(f"The report is a web page, and {page} is not named as one. End the name in .html.")


def _topic_file_of(page: Path) -> Path:
    return page.with_suffix(".topics.csv")


def _check_summary_name(summary: Path, page: Path) -> None:
    # Windows and macOS take names that differ only in case for one file.
    if str(summary.resolve()).casefold() == str(_topic_file_of(page).resolve()).casefold():
        raise OpinexError(f"{summary} is where the topic file of {page} goes. Give `summary=` another name.")


def _was_edited(topic_file: Path, page: Path) -> bool:
    """The page keeps the checksum of the topic file that was written with it."""
    return topic_file.exists() and (not page.is_file() or recorded_checksum(page) != checksum(topic_file))
