"""Peak memory of `opinex extract` on a file and on one with ten times its rows."""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from processes import WARM_UP, compile_package, run, text_file
from recording import Record, RecordOption

FORMATS = (("csv", "csv"), ("jsonl", "xlsx"), ("parquet", "parquet"))
# In a process of its own, since a child's peak memory starts from its parent's.
TO_PARQUET = (
    "import sys, pyarrow.json, pyarrow.parquet as p; p.write_table(pyarrow.json.read_json(sys.argv[1]), sys.argv[2])"
)


def peak_megabytes(*arguments: object) -> float:
    return run(*arguments).megabytes


def invented_rows(count: int, text_every: int) -> Iterator[dict[str, str]]:
    for number in range(count):
        text = "" if number % text_every else f"Lamp {number} is bright."
        yield {"id": str(number), "review": text, "note": f"{number} " * 80}


def write_inputs(folder: Path, count: int, text_every: int) -> None:
    with (folder / "in.csv").open("w", newline="") as table, (folder / "in.jsonl").open("w") as lines:
        writer = csv.DictWriter(table, ["id", "review", "note"])
        writer.writeheader()
        for row in invented_rows(count, text_every):
            writer.writerow(row)
            print(json.dumps(row), file=lines)
    subprocess.run([sys.executable, "-c", TO_PARQUET, folder / "in.jsonl", folder / "in.parquet"], check=True)


def main(
    rows: Annotated[int, typer.Option(min=10, help="The rows of the larger file.")] = 100_000,
    text_every: Annotated[int, typer.Option(min=1, help="Only every nth invented row has a text, to save time.")] = 50,
    record_file: RecordOption = None,
) -> None:
    record, runs = Record(record_file, text_every=text_every), []
    compile_package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run("extract", text_file(folder / "warm-up.txt", WARM_UP))
        for count in (rows // 10, rows):
            write_inputs(folder, count, text_every)
            for source, target in FORMATS:
                output = folder / f"out-{count}.{target}"
                peak = peak_megabytes("extract", folder / f"in.{source}", "--column", "review", "-o", output)
                runs.append({"rows": count, "in": source, "out": target, "megabytes": round(peak)})
                print(runs[-1], flush=True)
                record.update(runs=runs)


if __name__ == "__main__":
    typer.run(main)
