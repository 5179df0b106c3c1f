"""`extract --ray`: a result file for each input file."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from opinex.cli.results import Tally
from opinex.cli.terminal import each_message_once, with_progress
from opinex.errors import needing
from opinex.extractor import Extractor
from opinex.integrations.cluster import Answers, connected
from opinex.io.folders import exports_in, open_progress
from opinex.io.output import check_output
from opinex.io.reviews import reviews_of
from opinex.io.spool import open_spool
from opinex.io.tables import Reading, open_table


@each_message_once()
def extract_on_ray(
    source: Path,
    output: Path,
    reading: Reading,
    extractor: Extractor,
    settings: dict[str, Any],
    *,
    address: str | None,
    workers: int | None,
    resume: bool,
) -> Tally:
    names = exports_in(source, output)
    targets = {file: output / f"{name}.jsonl" for file, name in names.items()}
    for file in names:
        # A wrong column or encoding is better found now than after hours.
        with open_table(file, reading) as table:
            reviews_of(table, reading.columns)
    tally = Tally()

    def records_of(file: Path, answers: Answers) -> Iterator[dict[str, Any]]:
        target = targets[file]
        target.parent.mkdir(parents=True, exist_ok=True)
        check_output(target, file)
        with open_table(file, reading) as table, open_spool(target, file, settings, resume=resume) as spool:
            reviews = reviews_of(table, reading.columns)
            new = (
                {"file": names[file], **review.record(extractor.name, answers.for_review(file, review))}
                for review in reviews.rows
            )
            yield from chain(spool.replay(reviews.rows), spool.adding(new))
            spool.publish(reviews)

    with (
        needing("ray", "--ray"),
        connected(address),
        open_progress(output, {**settings, "reading": repr(reading)}, resume=resume) as progress,
    ):
        done = {file for file in names if progress.has(file) and targets[file].exists()}
        answers = Answers([file for file in names if file not in done], reading, extractor, workers)

        def all_records() -> Iterator[dict[str, Any]]:
            for file in names:
                if file in done:
                    with targets[file].open("rb") as finished:
                        yield from map(json.loads, finished)
                else:
                    yield from records_of(file, answers)
                    progress.add(file)

        for _ in with_progress(tally.counting(all_records()), None):
            pass
    return tally
