"""How hard each distance of SBN's separation loss pulls on the encoder at the first step, beside the task's loss."""

from pathlib import Path
from statistics import mean
from typing import Annotated

import numpy as np
import torch
import typer

from opinex.cli.terminal import markdown_table
from opinex.experiments.catalogue import SMALL_ENCODER
from opinex.labels.datasets import read_split
from opinex.schemes.sbn import Sbn, SbnOptions
from opinex.training.loop.batches import epoch_batches, training_windows
from opinex.training.networks.encoders import load_encoder
from opinex.training.networks.sbn import SbnNetwork
from opinex.training.networks.separation import DISTANCES, separation_loss
from opinex.training.settings import TrainerSettings

BATCHES = 5


def gradient_norm(loss: torch.Tensor, network: SbnNetwork) -> float:
    gradients = torch.autograd.grad(loss, [*network.encoder.encoder.parameters()], retain_graph=True)  # type: ignore[union-attr]
    return float(torch.stack([each.norm() for each in gradients]).norm())


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download aste-v2` put the sets.")] = Path("data"),
    encoder: str = SMALL_ENCODER,
) -> None:
    torch.manual_seed(1)
    layers, tokenizer = load_encoder(encoder)
    scheme = Sbn(SbnOptions(separation="none"), tokenizer)
    network, random = SbnNetwork(layers, scheme).train(), np.random.default_rng(1)
    windows = training_windows(read_split(data, "aste-v2/14lap", "train"), scheme).windows
    ratios: dict[str, list[float]] = {name: [] for name in DISTANCES}
    for items in epoch_batches(windows, scheme, TrainerSettings(), 1)[:BATCHES]:
        batch = scheme.batch(items, random)
        given, task = network.tensors(batch), gradient_norm(network.loss(batch, network.stage), network)
        pooled, *_ = network.spans(*(given[name] for name in ("input_ids", "attention_mask", "span_pieces", "scored")))
        for name, own in ratios.items():
            own.append(gradient_norm(separation_loss(pooled, given["neighbours"], name) / len(items), network) / task)
    rows = [[name, f"{mean(own):.3g}", f"{mean(own) / mean(ratios['kl']):.3g}"] for name, own in ratios.items()]
    print(markdown_table(["distance", "its gradient over the task's", "over KL's"], rows))


if __name__ == "__main__":
    typer.run(main)
