"""The job that picks sentences for a person to label."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from opinex.errors import OpinexError
from opinex.extractor import Model, engine_of
from opinex.files.output import check_output, is_stream
from opinex.files.reviews import Review, reviews_of
from opinex.files.sources import Source, file_of, open_source, paths_of
from opinex.files.tables import Reading, TextFormat
from opinex.labels.reading import read_labelled
from opinex.labels.selection import MAX_POOL, most_informative, sentence_pool, uncertainty
from opinex.labels.writing import Origin, check_label_name, write_labels
from opinex.progress import Progress, reporting
from opinex.results.records import Record, record_of
from opinex.results.tally import Tally, counting
from opinex.scoring.threshold import confident
from opinex.types import Example, File

log = logging.getLogger(__name__)


def suggest_labels(
    source: Source,
    output: File,
    *,
    count: int = 200,
    skip: File | Iterable[File] = (),
    column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    format: TextFormat | None = None,
    model: Model = None,
    fast: bool = False,
    style: str | None = None,
    language: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Picks the sentences most worth labelling and writes them with the model's guesses, as `opinex suggest` does.

    Args:
        source: A file's name, a DataFrame or a list, as for `extract_file`.
        output: A new .xlsx or .csv file, a .json file for Label Studio, or a .jsonl file. It must not exist yet.
        count: How many sentences to pick, up to 10,000.
        skip: Label files whose sentences are not picked again.
        column: The text column, or several.
        encoding: The file's encoding. By default it is detected.
        sheet: The sheet of a workbook.
        format: How to read a text file whose name does not say.
        model: A model folder or a loaded `Extractor`.
        fast: Whether to read English with the fast model, as for `load`.
        style: The labelling style of the guesses.
        language: The language of every text. By default each sentence goes to the model for its own.
        threads: How many cores to use.
        progress: A function that is told how many sentences the model has read, as for `extract_file`.

    Returns:
        The counts of the export's rows. `triplets` and `with_triplets` count the guesses that were written.

    Example:
        >>> opinex.suggest_labels(["The lift was out of order all week.", "Lovely view."], "to-label.csv", count=1).rows
        2
    """
    if not 1 <= count <= MAX_POOL:
        raise OpinexError(f"`count=` must be from 1 to {MAX_POOL:,}, not {count}.")
    target = Path(output)
    check_output(target, file_of(source))
    check_label_name(target)
    if target.exists() and not is_stream(target):
        raise OpinexError(f"{target} exists, and may hold your labels. Give `output=` a new name.")
    labelled = _sentences_in(paths_of(skip))
    engine = engine_of(model, threads, style=style, language=language, fast=fast)
    reading, tally = Reading.of(column, encoding, sheet, format), Tally()

    def identified(review: Review) -> Record:
        code = engine.routing.verdict(review.text).language
        return replace(record_of(review, engine.name, ()), language=code, unread=engine.routing.leaves_unread(code))

    def is_readable(sentence: str) -> bool:
        return engine.routing.verdict(sentence).language in readable

    readable = {None, *engine.languages}
    with open_source(source, reading) as table:
        records = counting(map(identified, reviews_of(table, reading.columns).rows), tally, engine.languages)
        row_of = sentence_pool(((each.row, each.text) for each in records if not each.unread), wanted=is_readable)
    sentences = [sentence for sentence in row_of if sentence not in labelled]
    if not sentences:
        raise OpinexError(
            f"{table.name} has no sentence left to label in a language that the model reads. Check `column=`."
        )

    candidates = list(reporting(engine.results(map(Example, sentences), threshold=0), progress))
    chosen = most_informative(sentences, list(map(uncertainty, candidates)), count)
    picked = [candidates[index] for index in chosen]
    guesses = [
        Example(
            each.text,
            tuple(confident(each, engine.threshold(model=each.model))),
            style=style if each.model == engine.name else None,
        )
        for each in picked
    ]
    write_labels(target, guesses, [Origin(row_of[each.text], each.model, each.language) for each in picked])
    if style and target.suffix.lower() != ".jsonl":
        log.info("This file cannot name its style, so give `style=%r` when you train or evaluate with it.", style)
    tally.with_triplets = sum(bool(each.triplets) for each in guesses)
    tally.triplets = sum(len(each.triplets) for each in guesses)
    return tally


def _sentences_in(files: Iterable[Path]) -> set[str]:
    pools = (sentence_pool(enumerate(example.text for example in read_labelled(file))) for file in files)
    return {sentence for pool in pools for sentence in pool}
