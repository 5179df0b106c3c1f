"""Scores a model on everything that the model card reports, and writes the record."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import opinex
from opinex.extractor import engine_of
from opinex.labels.datasets import read_split, split_file
from opinex.schemes import scheme_of
from opinex.scoring.calibration import outcomes
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import score
from opinex.types import KINDS, Example
from recipes.english import findings, trials
from recipes.english.corpus import UNSEEN_SETS
from recipes.english.trials import Figures, Found, Split

_BINS = 10
_MEASURES = ("triplet", "overlap", "complaints", "praise")
# The human-labelled sets that each of the other styles is scored on.
_SETS_OF_STYLE = {"phrase": UNSEEN_SETS, "word": ("asote/rest14",), "term": ("memd/Hotel",)}


def finding_figures(examples: Sequence[Example], found: Found) -> Figures:
    measures = score(examples, found).measures
    figures = {name: trials.rounded(measures[name]) for name in (*_MEASURES, "requests")}
    for kind in KINDS:
        gold = {index for index, example in enumerate(examples) if trials.gives(example.triplets, kind)}
        ours = {index for index, triplets in enumerate(found) if trials.gives(triplets, kind)}
        figures[f"sentences with a {kind} finding"] = trials.rounded(Counts.of(gold, ours))
    return figures


def agreement(data: Path) -> Figures:
    """The second labelling, scored against the first as if it were a model."""
    first = {each[:3]: each.raw for each in findings.real_sentences(data)}
    second = list(findings.real_sentences(data, "labelled-again"))
    figures = finding_figures([first[each[:3]] for each in second], [each.raw.triplets for each in second])
    return {"size": {"sentences": len(second)}, **figures}


def calibration_error(model: str, examples: Sequence[Example], threads: int | None) -> dict[str, float]:
    """The mean gap between confidence and the share of triplets that are right, over ten bins of confidence."""
    engine = engine_of(model, threads, min_confidence=0)
    loosely = scheme_of(engine.bundle).pools(examples[0].style)
    gaps: dict[int, float] = defaultdict(float)
    cases = list(outcomes(examples, list(engine.results(examples)), loosely=loosely))
    for confidence, right in cases:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - right
    return {"percent": round(100 * sum(map(abs, gaps.values())) / len(cases), 2), "of": len(cases)}


def model_figures(model: str, data: Path, split: Split, threads: int | None) -> dict[str, Any]:
    extractor = opinex.load(model, threads=threads)
    sets: dict[str, trials.Tweets | trials.Shoes | trials.ReviewSentences] = {
        "tweets": trials.Tweets(data, split),
        "shoes": trials.Shoes(data, split),
        **{name: trials.ReviewSentences(data, *place) for name, place in trials.REVIEW_SETS[split].items()},
    }
    figures = {name: each.figures(extractor.extract_many(each.texts)) for name, each in sets.items()}
    own = findings.real_split(data, split)
    figures["model-labelled"] = finding_figures(own, extractor.extract_many(example.text for example in own))
    for style, datasets in _SETS_OF_STYLE.items():
        for dataset in datasets:
            scores = opinex.evaluate(split_file(data, dataset, split), model=model, style=style, threads=threads)
            figures[f"{dataset}, style {style}"] = {name: trials.rounded(scores.measures[name]) for name in _MEASURES}
    phrases = [example for dataset in UNSEEN_SETS for example in read_split(data, dataset, split)]
    figures["calibration error"] = {
        "finding": calibration_error(model, own, threads),
        "phrase": calibration_error(model, phrases, threads),
    }
    return {"model": extractor.name, "opinex": opinex.__version__, "split": split, **figures}


def main(
    record: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    model: Annotated[str, typer.Option(help="A model folder.")] = "default",
    split: Annotated[Split, typer.Option(help="Choices are made on dev only.")] = "test",
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    threads: Annotated[int | None, typer.Option(help="[default: all cores]")] = None,
) -> None:
    figures = {**model_figures(model, data, split, threads), "agreement of two labellings": agreement(data)}
    record.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
