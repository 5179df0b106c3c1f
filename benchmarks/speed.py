"""The speed of the whole `opinex extract` process, start-up included, beside its yardsticks. Run it on idle cores."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import typer
from memory import wait_for_peak_megabytes

from opinex.bundle import BUNDLED, read_manifest
from opinex.cli.terminal import markdown_table
from opinex.labels.datasets import read_split
from opinex.runtime.workers import usable_cores

EXTRACT = [sys.executable, "-m", "opinex", "extract"]
YARDSTICKS = Path(__file__).parent / "yardsticks"
LENGTHS = (10_000, 100_000, 1_000_000)
# An fp32 model on BERT-base would take minutes over all the sentences.
SAMPLE_STEP = 20
# Each of these would hold a yardstick below what the machine can do.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


class Timing(NamedTuple):
    first_result: float
    seconds: float
    records: int
    megabytes: float


def benchmark_sentences(data: Path) -> list[str]:
    """The distinct sentences of 14res, 14lap and 16res; 15res is a part of 16res."""
    splits = [(f"aste-v2/{name}", split) for name in ("14res", "14lap", "16res") for split in ("train", "dev", "test")]
    return list(dict.fromkeys(example.text for split in splits for example in read_split(data, *split)))


def timed(*arguments: object) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen([*EXTRACT, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    arrivals = [time.perf_counter() - start for _ in process.stdout or ()]
    megabytes = wait_for_peak_megabytes(process, f"extract {' '.join(map(str, arguments))}")
    return Timing(arrivals[0], time.perf_counter() - start, len(arrivals), megabytes)


def extract_rate(*arguments: object) -> float:
    timing = timed(*arguments)
    return timing.records / timing.seconds


def yardstick(script: str, *arguments: Path, python: str | Path = sys.executable) -> float:
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    return float(subprocess.check_output([python, YARDSTICKS / script, *arguments], env=environment).split()[-1])


def compare(file: Path, others: dict[str, Callable[[], float]], repeats: int) -> dict[str, object]:
    """Takes turns, so that a slow minute falls on all alike."""
    ours, rates = [], defaultdict(list)
    for _ in range(repeats):
        ours.append(timed(file))
        for name, measure in others.items():
            rates[name].append(measure())
    first_result, seconds, records, megabytes = map(median, zip(*ours, strict=True))
    rate = records / seconds
    rows = [[name, f"{median(each):.1f}", rate / median(each)] for name, each in rates.items()]
    print(f"{records:,.0f} sentences on {usable_cores()} cores")
    print(f"first result after {first_result:.2f} s; at most {megabytes:.0f} MB\n")
    print(markdown_table(["", "sentences a second", "extract's rate over it"], [["extract", f"{rate:.1f}", ""], *rows]))
    medians = {"extract": rate, **{name: median(each) for name, each in rates.items()}}
    return {
        "sentences": round(records),
        "cores": usable_cores(),
        "repeats": repeats,
        "seconds to the first result": round(first_result, 2),
        "megabytes": round(megabytes),
        "sentences a second": {name: round(each, 1) for name, each in medians.items()},
    }


def one_long_text(sentences: list[str], folder: Path) -> list[list[object]]:
    text, file, rows = " ".join(sentences), folder / "long.jsonl", []
    for length in LENGTHS:
        file.write_text(json.dumps({"text": (text * (length // len(text) + 1))[:length]}), encoding="utf-8")
        timing = timed(file, "--column", "text")
        rows.append([f"{length:,}", round(timing.seconds, 1), f"{timing.megabytes:.0f}"])
    print(f"\n{markdown_table(['characters in one text', 'seconds', 'MB'], rows)}")
    return rows


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download aste-v2` put the sets.")] = Path("data"),
    model: Annotated[list[Path] | None, typer.Option(help="A model folder to time too. Can be repeated.")] = None,
    pyabsa: Annotated[Path | None, typer.Option(help="The Python of an environment with pyabsa==2.4.2.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="The median of this many runs is shown.")] = 3,
    record: Annotated[Path | None, typer.Option(help="Also write the figures to this JSON file.")] = None,
) -> None:
    sentences = benchmark_sentences(data)
    with tempfile.TemporaryDirectory() as folder:
        file, sample = Path(folder, "sentences.txt"), Path(folder, "sample.txt")
        file.write_text("\n".join(sentences), encoding="utf-8")
        sample.write_text("\n".join(sentences[::SAMPLE_STEP]), encoding="utf-8")
        others: dict[str, Callable[[], float]] = {
            "extract --threads 1": partial(extract_rate, file, "--threads", 1),
            "its bare encoder": partial(yardstick, "bare_encoder.py", file),
            "fp32 BERT-base's ceiling": partial(yardstick, "bert_ceiling.py"),
        }
        for path in model or ():
            manifest = read_manifest(path)
            texts = file if manifest.quantised else sample
            others[f"{manifest.arch}, {path.name}"] = partial(extract_rate, texts, "--model", path)
        if pyabsa:
            others["PyABSA's network"] = partial(yardstick, "pyabsa_network.py", python=pyabsa)
        figures = compare(file, others, repeats)
        figures["one long text: characters, seconds, megabytes"] = one_long_text(sentences, Path(folder))
    if record:
        record.write_text(json.dumps({"model": read_manifest(BUNDLED).name, **figures}, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
