"""The job that takes exports through a Ray cluster, to a result file for each."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opinex.errors import OpinexError, requires_extra
from opinex.extractor import engine_of
from opinex.files.output import check_output
from opinex.files.reviews import Review, reviews_of
from opinex.files.tables import Reading, TextFormat, open_table
from opinex.integrations.blocks import Block, Finder, Found, blocks_of
from opinex.integrations.cluster import Pool, connected
from opinex.progress import Progress
from opinex.results.many_files import exports_in, open_finished_files
from opinex.results.records import Record, record_of_line
from opinex.results.spool import Spool, open_spool, spool_path
from opinex.results.tally import Tally, add_to, counting
from opinex.results.topic_placer import TopicPlacer
from opinex.types import File

# In characters. A block is the work that one worker takes at a time, and that is done again if it dies.
_SMALLEST_BLOCK, _LARGEST_BLOCK = 32_000, 500_000
_BLOCKS_PER_WORKER = 16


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
        topics: A topic file, which only this machine needs to have.
        min_confidence: The lowest confidence that is kept.
        resume: Whether to keep the rows that an interrupted run with the same arguments finished.
        progress: A function that is told how many rows are done, as for `extract_file`.

    Returns:
        The counts of rows and triplets, over all the files.
    """
    if workers is not None and workers < 1:
        raise OpinexError(f"`workers=` must be at least 1, not {workers}.")
    engine = engine_of(model, 1, min_confidence, style, language=language, fast=fast)
    reading, topic_file = Reading.of(column, encoding, sheet, format), Path(topics) if topics else None
    placer = TopicPlacer(topic_file, threads=1)
    identity = engine.identity | placer.identity
    folder, tally = Path(output), Tally()
    names = exports_in(Path(source), folder)
    targets = {file: folder / f"{name}.jsonl" for file, name in names.items()}
    for file in names:
        # A wrong column or encoding is better found now than after hours.
        with open_table(file, reading) as table:
            reviews_of(table, reading.columns)

    def count(records: Iterable[Record]) -> None:
        for _ in counting(records, tally, engine.languages):
            if progress:
                progress(tally.rows, None)

    def reviews(file: Path, begun: Spool | None = None) -> Iterator[Review]:
        with open_table(file, reading) as table:
            rows = reviews_of(table, reading.columns).rows
            if begun:
                count(begun.replay(rows))
            yield from rows

    with requires_extra("ray", "A run on Ray"), connected(address):
        pool = Pool(Finder(engine, placer), workers)
        with open_finished_files(folder, {**identity, "reading": repr(reading)}, resume=resume) as finished:
            done = {file for file in names if finished.has(file) and targets[file].exists()}
            begun = {file for file in names if resume and spool_path(targets[file]).exists()}
            size = _block_characters(names.keys() - done, pool.workers)
            # One stream for all of them, so that the workers do not wait at the end of each file.
            untouched = [file for file in names if file not in done and file not in begun]
            answers = pool.map(each for file in untouched for each in blocks_of(reviews(file), names[file], size))
            for file, target in targets.items():
                if file in done:
                    with target.open("rb") as lines:
                        count(map(record_of_line, lines))
                    continue
                target.parent.mkdir(parents=True, exist_ok=True)
                check_output(target, file, topic_file)
                with open_spool(target, file, identity, resume=resume) as spool:
                    own = pool.map(blocks_of(reviews(file, spool), names[file], size)) if file in begun else answers
                    _write_one_file(own, spool, tally, progress)
                finished.add(file)
    return tally


def _block_characters(files: Iterable[Path], workers: int) -> int:
    share = sum(file.stat().st_size for file in files) // (workers * _BLOCKS_PER_WORKER)
    return min(max(share, _SMALLEST_BLOCK), _LARGEST_BLOCK)


def _write_one_file(
    answers: Iterator[tuple[Block, Found]], spool: Spool, tally: Tally, progress: Progress | None
) -> None:
    for block, found in answers:
        spool.add_lines(block.lines(found))
        add_to(tally, found.tally)
        if progress:
            for rows in range(tally.rows - found.tally.rows + 1, tally.rows + 1):
                progress(rows, None)
        if block.failure:
            raise block.failure
        if block.ends_file:
            break
    spool.publish()
