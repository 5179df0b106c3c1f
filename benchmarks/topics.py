"""What the topic step adds to the time of extraction, and a report's peak memory on 100,000 reviews."""

import json
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer
from memory import peak_megabytes

import opinex
from opinex.results.records import record_line
from opinex.topics.codebook import Codebook
from opinex.topics.findings import findings_of
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample

MANY_ROWS = 100_000


def main(
    export: Annotated[Path, typer.Argument(help="A file of real reviews.")],
    record: Annotated[Path | None, typer.Option(help="A JSON file to write the figures to.")] = None,
) -> None:
    """Times are processor seconds on one thread, with each step's loading of its model."""
    start = time.process_time()
    records = list({each.text: each for each in opinex.extract_records(export, threads=1)}.values())
    extracted = time.process_time()
    findings, sample = [each for own in records for each in findings_of(own.text, own.triplets)], Sample()
    sample.add(findings)
    Grouping(sample.findings, Codebook(), Meaning(threads=1)).place(findings)
    figures = {
        "export": export.name,
        "reviews": len(records),
        "findings": len(findings),
        "extraction_seconds": round(extracted - start, 1),
        "topic_seconds": round(time.process_time() - extracted, 1),
    }
    print(figures, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "results.jsonl")
        with saved.open("w", encoding="utf-8") as file:
            repeated = enumerate(islice(cycle(records), MANY_ROWS), 1)
            file.writelines(record_line(replace(each, row=row)) for row, each in repeated)
        figures["megabytes_for_100000"] = round(peak_megabytes("report", saved, "-o", Path(folder, "report.html")))
    print(figures)
    if record:
        record.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
