"""Peak memory of `opinex extract` at 10,000 and 100,000 rows."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

ROWS = (10_000, 100_000)
FORMATS = (("csv", "csv"), ("jsonl", "xlsx"), ("parquet", "parquet"))
# In a process of its own, since a child's peak memory starts from its parent's.
TO_PARQUET = (
    "import sys, pyarrow.json, pyarrow.parquet as p; p.write_table(pyarrow.json.read_json(sys.argv[1]), sys.argv[2])"
)


def wait_for_peak_megabytes(process: subprocess.Popen[bytes], name: str) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"opinex {name} failed")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def peak_megabytes(*arguments: object) -> float:
    process = subprocess.Popen([sys.executable, "-m", "opinex", *map(str, arguments)], stderr=subprocess.DEVNULL)
    return wait_for_peak_megabytes(process, str(arguments[0]))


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
    text_every: Annotated[int, typer.Option(min=1, help="Only every nth invented row has a text, to save time.")] = 10,
) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in ROWS:
            write_inputs(folder, count, text_every)
            for source, target in FORMATS:
                peak = peak_megabytes(
                    "extract", folder / f"in.{source}", "--column", "review", "-o", folder / f"out.{target}"
                )
                print(f"{count:,} rows, {source} to {target}: {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
