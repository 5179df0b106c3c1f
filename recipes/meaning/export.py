"""Writes the meaning model as a bundled folder."""

import copy
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from opinex.bundle import FORMAT_VERSION, Bundle, Manifest
from opinex.topics.meaning import NAMES, STAGE
from opinex.training.export.graphs import make_exportable, write_graph
from recipes.meaning.network import MeaningNetwork
from recipes.multilingual.words import ENCODER, use_shipped_words


class _OneText(nn.Module):
    def __init__(self, network: MeaningNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: Tensor) -> tuple[Tensor]:
        hidden = self.network.encoder(input_ids=input_ids, attention_mask=torch.ones_like(input_ids))[0]
        return (self.network.head(hidden.mean(dim=1)),)


def write_model(network: MeaningNetwork, names: Sequence[str], sources: Sequence[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    module, graph = _OneText(copy.deepcopy(network)).eval(), f"{STAGE}.onnx"
    make_exportable(module, module.network.encoder, masked=False)
    inputs = {"input_ids": torch.tensor([network.tokenizer.encode("a short text").ids])}
    write_graph(module, inputs, module(**inputs), folder / graph, quantise=True)
    (folder / NAMES).write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        name=folder.name,
        arch=STAGE,
        encoder=ENCODER,
        options={"layers": network.encoder.config.num_hidden_layers},
        threshold=0,
        quantised=True,
        training_data=list(sources),
        dev_scores={},
        checksums=dict.fromkeys((graph, NAMES), 0),
    )
    use_shipped_words(Bundle(folder, manifest), graph)
