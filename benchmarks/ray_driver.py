"""The most rows a second that the process which drives a run on Ray can read, send, take back and write."""

import csv
import json
import os
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import pyarrow
import typer
from pyarrow import parquet

from opinex.cli.terminal import markdown_table, shown_progress
from opinex.extractor import engine_of
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, open_table
from opinex.integrations import ray_files
from opinex.integrations.blocks import Finder, Found, Texts
from opinex.integrations.cluster import connected
from opinex.results.tally import Tally, add_to
from opinex.results.topic_placer import TopicPlacer

Rows = list[dict[str, Any]]
TEXT = "review"


class Prepared:
    """Stands in for the workers' job, with the lines that it made of each text beforehand."""

    def __init__(self, finder: Finder, texts: Iterable[str]) -> None:
        self._found = {text: finder(Texts("export", [(0, text, None)])) for text in texts}

    def __call__(self, texts: Texts) -> Found:
        found = Found([], [], Tally())
        for row, text, _ in texts.rows:
            (before,), (after,), tally = self._found[text]
            found.before.append(before.replace(b'"row": 0', b'"row": %d' % row, 1))
            # A copy, since pickle would send a repeated object only once.
            found.after.append(bytes(bytearray(after)))
            add_to(found.tally, tally)
        return found


def write_csv(rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_json_lines(rows: Rows, path: Path) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def write_parquet(rows: Rows, path: Path) -> None:
    # A dictionary would store each repeated review once, which no real file allows.
    parquet.write_table(pyarrow.Table.from_pylist(rows), path, use_dictionary=False)


WRITERS = {"csv": write_csv, "jsonl": write_json_lines, "parquet": write_parquet}


def evenly_spread(export: Path, count: int) -> Rows:
    with open_table(export, Reading()) as table:
        rows = [{**each.fields, TEXT: each.text} for each in reviews_of(table, ()).rows if not each.error]
    return rows[:: max(len(rows) // count, 1)][:count]


def measured(rows: Rows, suffix: str) -> tuple[int, float]:
    """Rows a processor second of this process, with all its threads, and the triplets of a row."""
    with tempfile.TemporaryDirectory() as folder, shown_progress() as progress:
        WRITERS[suffix](rows, source := Path(folder, f"export.{suffix}"))
        start = time.process_time()
        tally = ray_files.extract_files(source, Path(folder, "results"), progress=progress)
        seconds = time.process_time() - start
    if (tally.rows, tally.failed) != (len(rows), 0):
        raise SystemExit(f"Of {len(rows)} rows, the run gave {tally}.")
    return round(tally.rows / seconds), round(tally.triplets / tally.rows, 1)


def main(
    exports: Annotated[list[Path], typer.Argument(help="Files of real reviews.")],
    rows: Annotated[int, typer.Option(help="The rows of each timed run.")] = 30_000,
    reviews: Annotated[int, typer.Option(help="How many reviews of each export are repeated to fill them.")] = 50,
    address: Annotated[str, typer.Option(help="The cluster. By default a new one starts here.")] = "local",
    record: Annotated[Path | None, typer.Option(help="A JSON file to write the figures to.")] = None,
) -> None:
    """Times `extract_files` without loading the model and starting Ray. Waiting is not counted."""
    if address == "local":
        # Keeps Ray on loopback.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    samples = {export.name: evenly_spread(export, reviews) for export in exports}
    engine, texts = engine_of(None), {row[TEXT] for sample in samples.values() for row in sample}
    prepared = Prepared(Finder(engine, TopicPlacer(None, 1)), texts)
    figures = []
    with (
        connected(address),
        patch.object(ray_files, "engine_of", return_value=engine),
        patch.object(ray_files, "Finder", return_value=prepared),
        # The blocks of a run over millions of rows. A file as small as these would be cut finer.
        patch.object(ray_files, "_SMALLEST_BLOCK", ray_files._LARGEST_BLOCK),
    ):
        for name, sample in samples.items():
            # What is imported at the first use would count as the rows' time.
            for suffix in () if figures else WRITERS:
                measured(sample, suffix)
            runs = {suffix: measured(list(islice(cycle(sample), rows)), suffix) for suffix in WRITERS}
            figures.append(
                {
                    "export": name,
                    "columns": len(sample[0]),
                    "characters_a_review": round(sum(len(row[TEXT]) for row in sample) / len(sample)),
                    "triplets_a_review": runs["csv"][1],
                    **{f"{suffix}_rows_a_second": rate for suffix, (rate, _) in runs.items()},
                }
            )
    print(
        markdown_table([key.replace("_", " ") for key in figures[0]], [[*map(str, each.values())] for each in figures])
    )
    if record:
        whole = {"rows": rows, "distinct_reviews": reviews, "exports": figures}
        record.write_text(json.dumps(whole, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
