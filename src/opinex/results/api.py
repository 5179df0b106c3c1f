"""The jobs that take an export to its records, and to a file of them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import chain
from pathlib import Path

from opinex.bundle import MANIFEST, model_folder, names_a_model, read_manifest
from opinex.extractor import Model, engine_of
from opinex.files.lines import is_regular_file
from opinex.files.output import check_output, is_stream, write_text
from opinex.files.reviews import Review, reviews_of
from opinex.files.sources import Source, file_of, open_source
from opinex.files.tables import Reading, TextFormat
from opinex.progress import Progress, reporting
from opinex.results.records import Record, marked_if_unsuited, record_line, record_of_result
from opinex.results.tally import Tally, counting
from opinex.results.topic_placer import TopicPlacer
from opinex.runtime.engine import Engine
from opinex.runtime.routing import Routing
from opinex.types import Example, File


def extract_file(
    source: Source,
    output: File,
    *,
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: Model = None,
    fast: bool = False,
    style: str | None = None,
    language: str | None = None,
    topics: File | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Tally:
    """Finds the triplets in an export and writes them to a file, as `opinex extract -o` does.

    An earlier output stays whole until the new one is complete. A row that cannot be read does not stop the job:
    it is written with its `error` and counted in `failed`.

    Args:
        source: The name of a CSV, TSV, XLSX, Parquet, JSON, JSON Lines or text file, or of a zip archive or a
            folder of them. It can also be a pandas DataFrame, a list of texts or a list of dictionaries.
        output: A .jsonl or .jsonl.gz file, or a .csv, .tsv, .xlsx or .parquet file with a row per triplet.
            "-" is standard output. An earlier file that someone typed or edited is kept as NAME.bak.
        column: The text column, or several whose texts are joined. Give its name, its survey question or a
            dotted path into nested JSON. By default it is found by its name and content.
        encoding: The file's encoding, such as "cp1252". By default it is detected, but a pipe is taken for UTF-8.
        sheet: The sheet of a workbook, by name or by number from 1.
        format: "csv", "json" or "text", for a text file whose name does not say.
        model: A model folder, or an `Extractor` that is already loaded. By default each text goes to the bundled
            model for its language.
        fast: Whether to read English with the fast model, as for `load`.
        style: The labelling style, as for `load`.
        language: The language of every text, as for `load`.
        topics: A topic file, as for `make_report`. Each triplet then gets its `topic`.
        min_confidence: The lowest confidence that is kept, as for `load`.
        threads: How many cores to use. The default is all of them.
        resume: Whether to keep the rows that an interrupted run with the same arguments finished.
        progress: A function that is called after each row, with the number of rows done and the share of the
            input that has been read, or `None` if that is unknown.

    Returns:
        The counts of rows and triplets.

    Example:
        >>> opinex.extract_file(["The soup was cold.", "We came on Monday."], "triplets.xlsx").with_triplets
        1
    """
    from opinex.results.spool import open_spool

    target, tally = Path(output), Tally()
    engine = engine_of(model, threads, min_confidence, style, language=language, fast=fast)
    topic_file = Path(topics) if topics else None
    check_output(target, file_of(source), engine.bundle.folder / MANIFEST, topic_file)
    reading, placer = Reading.of(column, encoding, sheet, format), TopicPlacer(topic_file, engine.threads)
    if is_stream(target):
        streamed = _records(source, reading, engine, placer, progress)
        write_text(target, map(record_line, counting(streamed, tally, engine.languages)))
        return tally
    with open_source(source, reading) as table:
        reviews = reviews_of(table, reading.columns)
        with open_spool(target, file_of(source), engine.identity | placer.identity, resume=resume) as spool:
            records = chain(spool.replay(reviews.rows), spool.adding(placer.placed(records_of(reviews.rows, engine))))
            deque(reporting(counting(records, tally, engine.languages), progress, reviews.share_read), maxlen=0)
            spool.publish(reviews, placer.columns)
    return tally


def extract_records(
    source: Source,
    *,
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: Model = None,
    fast: bool = False,
    style: str | None = None,
    language: str | None = None,
    topics: File | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Record]:
    """Finds the triplets in an export and hands them over row by row, in flat memory.

    Args:
        source: A file's name, a DataFrame or a list, as for `extract_file`.
        column: The text column, or several.
        encoding: The file's encoding. By default it is detected.
        sheet: The sheet of a workbook.
        format: How to read a text file whose name does not say.
        model: A model folder or a loaded `Extractor`.
        fast: Whether to read English with the fast model, as for `load`.
        style: The labelling style.
        language: The language of every text.
        topics: A topic file, by which each triplet gets its `topic`.
        min_confidence: The lowest confidence that is kept.
        threads: How many cores to use.
        progress: A function that is told how far the job is, as for `extract_file`.

    Returns:
        An iterator with one record for every row, in order.

    Example:
        >>> [record.fields for record in opinex.extract_records([{"review": "Lovely view.", "stars": 5}])]
        [{'stars': 5}]
    """
    engine = engine_of(model, threads, min_confidence, style, language=language, fast=fast)
    placer = TopicPlacer(Path(topics) if topics else None, engine.threads)
    return _records(source, Reading.of(column, encoding, sheet, format), engine, placer, progress)


def languages_read(model: str | Path | None, language: str | None) -> frozenset[str]:
    """What `counting` needs to know of a run of `extract_records`."""
    return Routing(names_a_model(model), language).languages(read_manifest(model_folder(model)))


def _records(
    source: Source, reading: Reading, engine: Engine, placer: TopicPlacer, progress: Progress | None
) -> Iterator[Record]:
    file = file_of(source)
    may_wait = not (is_regular_file(file) or file.is_dir() if file else isinstance(source, Sized))
    with open_source(source, reading) as table:
        records = records_of(reviews_of(table, reading.columns).rows, engine, source_may_wait=may_wait)
        yield from reporting(placer.placed(records, source_may_wait=may_wait), progress, table.share_read)


def records_of(reviews: Iterable[Review], engine: Engine, *, source_may_wait: bool = False) -> Iterator[Record]:
    waiting: deque[Review] = deque()
    languages = engine.languages

    def examples() -> Iterator[Example]:
        for review in reviews:
            waiting.append(review)
            yield Example(review.text)

    for result in engine.results(examples(), source_may_wait=source_may_wait):
        yield marked_if_unsuited(record_of_result(waiting.popleft(), result), languages)
