"""The job that takes an export to a report."""

import html
import json
import logging
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opinex.bundle import checksum
from opinex.errors import OpinexError
from opinex.extractor import Model, engine_of
from opinex.files.output import STDOUT, using_temporary_folder, write_text
from opinex.files.sources import Source
from opinex.files.tables import Reading, TextFormat
from opinex.files.tables.names import comparable, listed
from opinex.progress import Progress, reporting
from opinex.report.analysis import Analysis
from opinex.report.boilerplate import Ignored
from opinex.report.comparison import check_comparison, check_sides
from opinex.report.dates import DateOrder
from opinex.report.facets import Choices, Facets
from opinex.report.inputs import open_inputs, sources_of
from opinex.report.outputs import check_outputs, check_page_name, is_same_name, topic_file_of, without_topic_files
from opinex.report.page import Page, recorded_checksum
from opinex.report.summary import summary_of
from opinex.report.tables import SUMMARY_TABLES, FindingTable, topic_rows, write_topic_table
from opinex.results.records import Record
from opinex.results.tally import Tally
from opinex.runtime.engine import Engine
from opinex.text.messages import counted
from opinex.topics.codebook import Codebook
from opinex.topics.topic_file import read_topic_file, topic_file_content
from opinex.types import File, Sentiment

log = logging.getLogger(__name__)


class Report:
    """What `make_report` returns. In a notebook it shows itself as the page.

    Attributes:
        summary: Every figure of the page, as a dictionary that can be written as JSON.
        tally: The counts of rows and triplets, and of the rows that could not be read.
    """

    def __init__(
        self,
        analysis: Analysis,
        summary: dict[str, Any],
        findings: FindingTable,
        tally: Tally,
        inputs: Sequence[Path],
        *,
        own_topics: bool,
    ) -> None:
        self.summary, self.tally, self._findings = summary, tally, findings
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

    def finding_rows(self) -> Iterator[dict[str, Any]]:
        """The table that `table=` writes: a row for each finding, with its `topic` and `subtopic`.

        Returns:
            An iterator of dictionaries, which `pandas.DataFrame` takes as it is. A review without findings has one
            row, with `None` in the place of a finding.
        """
        return self._findings.rows()

    def topic_rows(self) -> list[dict[str, Any]]:
        """The table that `summary=` writes as CSV or XLSX: a row for each topic, with its figures.

        Returns:
            A list of dictionaries, which `pandas.DataFrame` takes as it is.
        """
        return topic_rows(self.summary)

    def save(self, output: File) -> None:
        """Writes the page, and beside it the topic file, unless that was edited or the report has your own topics.

        Args:
            output: The .html file to write. The topic file of report.html is report.topics.csv. With "-" the
                page alone goes to standard output.
        """
        page = Path(output)
        check_page_name(page, self._inputs)
        if page == STDOUT:
            write_text(page, [self._page.render()])
            return
        topic_file = topic_file_of(page)
        is_input = any(is_same_name(topic_file, each) for each in self._inputs)
        grouping = None if is_input or _was_edited(topic_file, page) else self._grouping
        rendered = self._page.render(zlib.crc32(grouping.encode(errors="replace")) if grouping else None)
        write_text(page, [rendered], backup="if_edited")
        log.info("Wrote %s, with %s.", page, counted(len(self.summary["topics"]), "topic"))
        if grouping:
            write_text(topic_file, [grouping])
            log.info("To regroup them, edit %s and pass it back with `topics=`.", topic_file)
        elif self._grouping:
            log.info("%s may hold your edits, so it was left alone. Pass it with `topics=`, or delete it.", topic_file)


def make_report(
    source: Source | Iterable[File],
    output: File | None = None,
    *,
    by: str | None = None,
    date: str | None = None,
    rating: str | None = None,
    date_order: DateOrder | None = None,
    topics: File | None = None,
    compare: Sequence[str | int] | None = None,
    pros: str | Sequence[str] | None = None,
    cons: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    summary: File | None = None,
    table: File | None = None,
    language: str | None = None,
    any_language: bool = False,
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: Model = None,
    fast: bool = False,
    style: str | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Works out what people praise, complain about and ask for, as `opinex report` does.

    Args:
        source: A file's name, a DataFrame or a list, as for `extract_file`. If it holds saved results, those are
            used and no model runs. For several files, give a list of `pathlib.Path`s or a pattern such as
            "2026-*.csv"; a list of strings is a list of texts. A row that two files have counts once.
        output: An .html file to save the page to at once, or "-" for standard output. Its name is checked before
            any work is done.
        by: A column whose groups, such as products or places, are compared. Like `date` and `rating`, it is
            given by its name, its survey question or its dotted path. Where the input has no such column,
            "language" groups the reviews by their language.
        date: The column that trends are drawn by. By default it is one whose name says so, such as "Timestamp".
        rating: The column that complaints are related to. By default it is one such as "rating" or "stars".
        date_order: "dmy" or "mdy", where dates such as 03/04/2024 leave it open.
        topics: An edited topic file, or your own categories.
        compare: Two groups of `by`, or two periods such as "2026", "2026-01", "2026-Q1" or "2026-01..2026-05".
        pros: A column, or several, that holds only praise. It is read beside those of `column`.
        cons: A column, or several, that holds only complaints.
        ignore: A phrase, or several, to leave out, such as a site's badge.
        summary: A file to write the figures to, or "-" for standard output. It is JSON, but a name that ends in
            .csv or .xlsx gives a table of the topics.
        table: A .csv, .tsv, .xlsx or .parquet file to write a row per finding to, with its topic.
        language: The language of all texts, as for `load`. By default each text's is identified.
        any_language: Whether to keep the rows in languages that no loaded model is made for.
        column: The text column, or several.
        encoding: The file's encoding. By default it is detected.
        sheet: The sheet of a workbook.
        format: How to read a text file whose name does not say.
        model: A model folder or a loaded `Extractor`.
        fast: Whether to read English with the fast model, as for `load`.
        style: The labelling style.
        min_confidence: The lowest confidence that is kept.
        threads: How many cores to use.
        progress: A function that is told how far the job is, as for `extract_file`.

    Returns:
        The report, which can be saved or shown in a notebook.

    Example:
        >>> report = opinex.make_report(["The battery dies fast.", "Terrible battery.", "Great sound."])
        >>> [(entry["topic"], entry["reviews"]) for entry in report.summary["fix_first"]]
        [('battery', 2)]
        >>> report.save("report.html")
    """
    if date_order not in (None, "dmy", "mdy"):
        raise OpinexError(f"`date_order=` must be dmy or mdy, not {date_order!r}.")
    page, figures, findings_file, topic_file = (
        Path(each) if each else None for each in (output, summary, table, topics)
    )
    sources = sources_of(source)
    paths = [each for each in (*sources, topic_file) if isinstance(each, Path)]
    check_outputs(page, figures, findings_file, paths, with_topic_file=not topic_file)
    given = read_topic_file(topic_file) if topic_file else Codebook()
    sides, ignored, compared = _sides(pros, cons), Ignored(_listed(ignore)), _listed(compare)
    reading, tally = Reading.of([*_listed(column), *sides], encoding, sheet, format), Tally()
    with (
        using_temporary_folder(),
        open_inputs(without_topic_files(sources, topic_file), reading, sides, min_confidence) as inputs,
        tempfile.TemporaryFile() as store,
        tempfile.TemporaryFile() as spool,
    ):
        engine = None
        if not all(part.saved for part in inputs.parts):
            engine = engine_of(
                model, threads, min_confidence, style, language=language, any_language=any_language, fast=fast
            )
            if sides and not column:
                log.info("Reading only %s; `column=` adds another column.", listed(list(sides)))
        elif model or fast or style or language:
            raise OpinexError(
                f"{inputs.name} already holds a model's results. "
                "Leave out `model=`, `fast=True`, `style=` and `language=`."
            )
        first_fields = [fields for own in inputs.first_fields() for fields in own]
        facets = Facets(Choices(by, date, rating, date_order), first_fields, inputs.name, inputs.questions)
        if compare is not None:
            check_comparison(compared, facets)
            if engine:
                rows = inputs.read_ahead(spool)
                check_sides(compared, facets, _with_languages(rows, engine, ignored) if facets.by_language else rows)
        findings = FindingTable(inputs.header())
        records = inputs.records(engine, ignored, tally, any_language=any_language)
        records = reporting(findings.keeping(records), progress, inputs.share_read)
        analysis = Analysis(records, store, facets, given, ignored, threads)
        inputs.warn_of_missing(facets.columns.values())
        findings.placements = analysis.placements
        summed_up = summary_of(analysis, inputs, compared, engine.name if engine else None)
        report = Report(
            analysis, summed_up, findings, tally, [each.absolute() for each in paths], own_topics=bool(topics)
        )
    if (misread := report.summary["not_english"] - tally.unread) > 0:
        log.warning(
            "The report leaves out %s whose language the model is not made for; `any_language=True` keeps them.",
            counted(misread, "row"),
        )
    _mention_boilerplate(ignored, report.summary["shared_opening"])
    if page:
        report.save(page)
    if figures and figures.suffix.lower() in SUMMARY_TABLES:
        write_topic_table(report.summary, figures)
    elif figures:
        write_text(figures, [json.dumps(report.summary, indent=1), "\n"], backup="if_edited")
    if findings_file:
        findings.write(findings_file)
    return report


def _with_languages(rows: Iterable[Record], engine: Engine, ignored: Ignored) -> Iterator[Record]:
    for row in rows:
        yield replace(row, language=row.language or engine.routing.verdict(ignored.hidden(row.text)).language)


def _listed(values: str | Sequence[str | int] | None) -> list[str]:
    return [values] if isinstance(values, str) else list(map(str, values or ()))


def _sides(pros: str | Sequence[str] | None, cons: str | Sequence[str] | None) -> dict[str, Sentiment]:
    sides: dict[str, Sentiment] = dict.fromkeys(_listed(pros), "positive")
    for name in _listed(cons):
        if comparable(name) in map(comparable, _listed(pros)):
            raise OpinexError(f"The column {name!r} cannot hold both `pros=` and `cons=`. Give it to one of them.")
        sides[name] = "negative"
    return sides


def _mention_boilerplate(ignored: Ignored, opening: dict[str, Any] | None) -> None:
    if ignored.never_found:
        log.warning("No review has %s, so `ignore=` left nothing out for it.", listed(ignored.never_found))
    if opening:
        log.info(
            "%s begin with %r. If those are not the reviewers' own words, leave them out with `ignore=`.",
            counted(opening["reviews"], "review"),
            opening["phrase"],
        )


def _was_edited(topic_file: Path, page: Path) -> bool:
    """The page keeps the checksum of the topic file that was written with it."""
    return topic_file.exists() and (not page.is_file() or recorded_checksum(page) != checksum(topic_file))
