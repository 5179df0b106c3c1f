"""What fine-tuning the bundled model gains on MEMD's hotel reviews, and whether `suggest` beats a random choice.

The labels pass through a spreadsheet, as a user's would. Finished runs are kept in the result file and skipped.
"""

import json
import random
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

import typer
from memory import peak_megabytes

import opinex
from opinex.cli.terminal import markdown_table
from opinex.labels.datasets import read_split
from opinex.labels.selection import most_informative, uncertainty
from opinex.labels.writing import Origin, write_labels
from opinex.scoring.threshold import f1_at
from opinex.types import Example

DATASET = "memd/Hotel"
CURVE = (50, 100, 300, 1000)
COMPARED_SIZE, COMPARED_SEEDS = 100, (1, 2, 3)


def score_on(model: Path | None, test: list[Example], threads: int | None, style: str | None = None) -> float:
    extractor = opinex.load(model, threads=threads, style=style)
    return f1_at(0, test, extractor.extract_many(example.text for example in test))


def tune(labels: list[Example], test: list[Example], seed: int, threads: int | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        sheet, model = Path(name, "labels.csv"), Path(name, "model")
        write_labels(sheet, labels, [Origin(row, "gold") for row in range(len(labels))])
        start = time.perf_counter()
        limit = ["--set", f"threads={threads}"] if threads else []
        megabytes = peak_megabytes("train", sheet, "--from", "default", "-o", model, "--seed", seed, *limit)
        return {"seconds": time.perf_counter() - start, "megabytes": megabytes, "f1": score_on(model, test, threads)}


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download memd` put the sets.")] = Path("data"),
    results: Annotated[Path, typer.Option(help="The result file.")] = Path("benchmarks/fine_tuning.json"),
    threads: Annotated[int | None, typer.Option(help="[default: all cores]")] = None,
) -> None:
    test = read_split(data, DATASET, "test")
    scored = {example.text for example in test}
    pool = list({each.text: each for each in read_split(data, DATASET, "train") if each.text not in scored}.values())
    done: dict[str, Any] = json.loads(results.read_text()) if results.exists() else {}
    # The bundled model learned the style `term` from other parts of MEMD.
    for name, style in (("start", None), ("start, in the style term", "term")):
        done[name] = {"f1": score_on(None, test, threads, style)}

    texts = [example.text for example in pool]
    doubts = list(map(uncertainty, opinex.load(min_confidence=0, threads=threads).stream(texts)))
    suggested = [pool[index] for index in most_informative(texts, doubts, COMPARED_SIZE)]
    runs = [("random", size, 1) for size in CURVE]
    runs += [(choice, COMPARED_SIZE, seed) for choice in ("random", "suggested") for seed in COMPARED_SEEDS]
    for choice, size, seed in runs:
        if (name := f"{size} {choice}, seed {seed}") not in done:
            labels = suggested if choice == "suggested" else random.Random(seed).sample(pool, len(pool))[:size]
            done[name] = tune(labels, test, seed, threads)
        results.write_text(json.dumps(done, indent=1) + "\n")
    columns = ("f1", "seconds", "megabytes")
    print(
        markdown_table(
            ["labels", *columns], ([name, *(run.get(key, "") for key in columns)] for name, run in done.items())
        )
    )


if __name__ == "__main__":
    typer.run(main)
