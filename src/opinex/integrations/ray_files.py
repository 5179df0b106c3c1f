"""The job that takes exports through a Ray cluster, to a result file for each."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from opinex.errors import requires_extra
from opinex.extractor import engine_of
from opinex.files.output import check_output
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, TextFormat, open_table
from opinex.integrations.cluster import Answers, connected
from opinex.progress import Progress, reporting
from opinex.results.many_files import exports_in, open_finished_files
from opinex.results.records import Record, marked_if_unsuited, record_of_line, record_of_result
from opinex.results.spool import open_spool
from opinex.results.tally import Tally, counting
from opinex.results.topic_placer import TopicPlacer
from opinex.types import File


def extract_files(
    source: File,
    output: File,
    *,
    address: str | None = None,
    workers: int | None = None,
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: str | Path | None = None,
    style: str | None = None,
    language: str | None = None,
    fast: bool = False,
    topics: File | None = None,
    min_confidence: float | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Tally:
    """Finds the triplets in a file or a folder of exports on Ray, as `opinex extract --ray` does.

    Args:
        source: An export, or a folder of them, on this machine.
        output: The folder that gets a JSON Lines file for each export.
        address: The cluster. By default it is the one that this program is connected to or that RAY_ADDRESS names,
            or else a new one on this machine.
        workers: How many workers to use. The default is one for each core of the cluster.
        column: The text column, or several.
        encoding: The files' encoding. By default it is detected for each.
        sheet: The sheet of each workbook.
        format: How to read a text file whose name does not say.
        model: A model folder, which only this machine needs to have.
        style: The labelling style.
        language: The language of every text.
        fast: Whether to read English with the fast model, as for `load`.
        topics: A topic file. This machine sorts the triplets by it.
        min_confidence: The lowest confidence that is kept.
        resume: Whether to keep the rows that an interrupted run with the same arguments finished.
        progress: A function that is told how many rows are done, as for `extract_file`.

    Returns:
        The counts of rows and triplets, over all the files.
    """
    engine = engine_of(model, 1, min_confidence, style, language=language, fast=fast)
    reading, topic_file = Reading.of(column, encoding, sheet, format), Path(topics) if topics else None
    placer = TopicPlacer(topic_file, threads=None)
    identity = engine.identity | placer.identity
    folder, tally = Path(output), Tally()
    names = exports_in(Path(source), folder)
    targets = {file: folder / f"{name}.jsonl" for file, name in names.items()}
    for file in names:
        # A wrong column or encoding is better found now than after hours.
        with open_table(file, reading) as table:
            reviews_of(table, reading.columns)

    def records_of(file: Path, answers: Answers) -> Iterator[Record]:
        target = targets[file]
        target.parent.mkdir(parents=True, exist_ok=True)
        check_output(target, file, topic_file)
        with open_table(file, reading) as table, open_spool(target, file, identity, resume=resume) as spool:
            reviews = reviews_of(table, reading.columns)
            new = (record_of_result(each, answers.for_review(file, each), names[file]) for each in reviews.rows)
            new = (marked_if_unsuited(each, engine.languages) for each in new)
            yield from chain(spool.replay(reviews.rows), spool.adding(placer.placed(new)))
            spool.publish(reviews)

    with (
        requires_extra("ray", "A run on Ray"),
        connected(address),
        open_finished_files(folder, {**identity, "reading": repr(reading)}, resume=resume) as finished,
    ):
        done = {file for file in names if finished.has(file) and targets[file].exists()}
        answers = Answers([file for file in names if file not in done], reading, engine, workers)

        def all_records() -> Iterator[Record]:
            for file in names:
                if file in done:
                    with targets[file].open("rb") as lines:
                        yield from map(record_of_line, lines)
                else:
                    yield from records_of(file, answers)
                    finished.add(file)

        deque(reporting(counting(all_records(), tally, engine.languages), progress), maxlen=0)
    return tally
