"""Scores a model on the English sets of the performance page: `python -m benchmarks.english_scores RECORD`.

It is for the multilingual model, which lacks two of the styles that `recipes.english.measure` also scores.
"""

import json
from pathlib import Path
from typing import Annotated

import typer

import opinex
from recipes.english import trials


def main(
    record: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    model: Annotated[str, typer.Option(help="A model folder.")] = "multilingual",
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
) -> None:
    extractor = opinex.load(model)
    sets = {
        "tweets": trials.Tweets(data, "test"),
        "hotels": trials.ReviewSentences(data, *trials.REVIEW_SETS["test"]["hotels"]),
    }
    figures = {name: each.figures(extractor.extract_many(each.texts)) for name, each in sets.items()}
    whole = {"model": extractor.name, "opinex": opinex.__version__, "split": "test", **figures}
    record.write_text(json.dumps(whole, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
