"""Draws how often triplets of each confidence are exactly right, on domains that the bundled model never trained on."""

from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Annotated, NamedTuple

import typer
from jinja2 import Template

from opinex.bundle import Bundle, model_folder
from opinex.labels.datasets import read_split
from opinex.runtime.predictor import Predictor
from opinex.scoring.calibration import outcomes

DATASETS = ("dmaste/book", "dmaste/grocery")
BINS = 10


class Bin(NamedTuple):
    confidence: float
    right: float
    triplets: int


def bins_of(predictor: Predictor, data: Path, dataset: str) -> list[Bin]:
    test, by_bin = read_split(data, dataset, "test"), defaultdict(list)
    for confidence, right in outcomes(test, list(predictor.stream(test))):
        by_bin[min(int(confidence * BINS), BINS - 1)].append((confidence, right))
    return [Bin(*map(mean, zip(*found, strict=True)), len(found)) for _, found in sorted(by_bin.items())]


def main(
    plot: Annotated[Path, typer.Argument(help="The SVG file to write.")],
    data: Annotated[Path, typer.Option(help="Where `opinex data download dmaste` put the sets.")] = Path("data"),
    model: Annotated[str, typer.Option(help="A model folder.")] = "default",
) -> None:
    predictor = Predictor(Bundle.open(model_folder(model)))
    curves = {dataset: bins_of(predictor, data, dataset) for dataset in DATASETS}
    for dataset, bins in curves.items():
        triplets = sum(each.triplets for each in bins)
        gap = sum(abs(each.confidence - each.right) * each.triplets for each in bins) / triplets
        print(f"{dataset}: {triplets:,} triplets, expected calibration error {gap:.3f}")
    template = Template(Path(__file__).with_suffix(".svg").read_text(encoding="utf-8"), autoescape=True)
    plot.write_text(template.render(curves=curves) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
