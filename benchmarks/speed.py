"""The speed of the whole `opinex extract` process, start-up included. Run it on idle cores."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from opinex.io.datasets import read_split
from opinex.runtime.workers import usable_cores

EXTRACT = [sys.executable, "-m", "opinex", "extract"]


def benchmark_sentences(data: Path) -> list[str]:
    """The distinct sentences of 14res, 14lap and 16res; 15res is a part of 16res."""
    splits = [(f"aste-v2/{name}", split) for name in ("14res", "14lap", "16res") for split in ("train", "dev", "test")]
    return list(dict.fromkeys(example.text for split in splits for example in read_split(data, *split)))


def timed(arguments: list[str]) -> tuple[float, float, int]:
    """Seconds to the first record and to the end, and the number of records."""
    start = time.perf_counter()
    with subprocess.Popen([*EXTRACT, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        arrivals = [time.perf_counter() - start for _ in process.stdout or ()]
    if process.returncode:
        raise SystemExit(f"extract failed with status {process.returncode}")
    return arrivals[0], time.perf_counter() - start, len(arrivals)


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download aste-v2` put the sets.")] = Path("data"),
    repeats: Annotated[int, typer.Option(min=1, help="The median of this many runs is shown.")] = 3,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sentences.txt")
        file.write_text("\n".join(benchmark_sentences(data)), encoding="utf-8")
        firsts, totals, counts = zip(*(timed([str(file)]) for _ in range(repeats)), strict=True)
    print(f"{counts[0]:,} sentences on {usable_cores()} cores: {counts[0] / median(totals):.0f} a second")
    print(f"first result after {median(firsts):.2f} s")


if __name__ == "__main__":
    typer.run(main)
