"""Scores the `opinex` command, with no flag, on each language's test split, and writes the model card's record."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import typer

from opinex.results.records import Record, json_line
from opinex.types import Example
from recipes.english.trials import rounded
from recipes.multilingual import trials


def extracted(command: str, examples: list[Example]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        texts = Path(folder, "texts.jsonl")
        texts.write_text("".join(json_line({"text": each.text}) for each in examples), encoding="utf-8")
        written = subprocess.check_output([command, "extract", texts, "-o", "-"])
    return [Record.from_dict(json.loads(line)) for line in written.splitlines()]


def figures(command: str, sets: dict[str, list[Example]]) -> dict[str, Any]:
    by_language = {}
    for language, examples in sets.items():
        records = extracted(command, examples)
        by_language[language] = {
            **rounded(trials.aspect_f1(examples, [record.triplets for record in records])),
            "sentences": len(examples),
            "read by": dict(Counter("none" if record.unread else record.model for record in records)),
        }
    scores: list[Any] = [each["f1"] for each in by_language.values()]
    return {"mean": round(mean(scores), 2), "lowest": min(scores), "languages": by_language}


def main(
    record: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    command: Annotated[str, typer.Option(help="The installed command.")] = "opinex",
) -> None:
    scores = {
        "translated hotel reviews": figures(command, trials.translated(data, "test")),
        "native reviews": figures(command, trials.native(data, "test")),
    }
    record.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
