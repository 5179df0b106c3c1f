"""Parameters, multiply-accumulates and speed of model folders, on the same sentences. Run it on idle cores."""

import time
from pathlib import Path
from typing import Annotated

import typer
from torch.utils.flop_counter import FlopCounterMode

from opinex.bundle import Bundle
from opinex.cli.terminal import markdown_table
from opinex.labels.datasets import read_split
from opinex.runtime.predictor import Predictor
from opinex.text.windows import windows_of
from opinex.training.export.model_folder import read_network
from opinex.types import Example


def figures(bundle: Bundle, sentences: list[Example]) -> list[object]:
    network = read_network(bundle).requires_grad_(False)
    # The counter does not see inside fused attention on a CPU.
    network.encoder.set_attn_implementation("eager")
    with FlopCounterMode(display=False) as counter:
        for sentence in sentences:
            network.scheme.predict(list(windows_of(sentence, network.scheme.tokenizer)), network.run)
    predictor = Predictor(bundle)
    start = time.perf_counter()
    rate = len(list(predictor.stream(sentences))) / (time.perf_counter() - start)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return [bundle.manifest.arch, parameters / 1e6, counter.get_total_flops() / 2e9 / len(sentences), rate]


def main(
    models: Annotated[list[Path], typer.Argument(help="Trained folders: the work depends on what a model finds.")],
    data: Annotated[Path, typer.Option(help="Where `opinex data download aste-v2` put the sets.")] = Path("data"),
    count: Annotated[int, typer.Option(min=1, help="How many of 14lap's dev sentences.")] = 100,
) -> None:
    sentences = read_split(data, "aste-v2/14lap", "dev")[:count]
    header = ["architecture", "parameters, millions", "GMACs a sentence", "sentences a second"]
    print(markdown_table(header, [figures(Bundle.open(folder), sentences) for folder in models]))


if __name__ == "__main__":
    typer.run(main)
