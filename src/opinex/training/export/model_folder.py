"""Writes a network as a model folder, and reads one back into torch."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array

from opinex import bundle as files
from opinex.bundle import Bundle, Manifest
from opinex.files.clutter import without_clutter
from opinex.schemes import scheme_of
from opinex.schemes.base import Arrays, Scheme
from opinex.text.windows import Window
from opinex.training.export.graphs import TRANSPOSED, export_graphs
from opinex.training.export.lean_layers import PROJECTIONS, joined_places
from opinex.training.networks import network_for
from opinex.training.networks.base import Network
from opinex.training.networks.encoders import encoder_from_config
from opinex.training.settings import TrainerSettings


class _StoredWeight(msgspec.Struct, omit_defaults=True):
    """Where a torch parameter lies in the graphs. A quantised one is (tensor - zero_point) * scale.

    `part` says which of a joined tensor's projections it is.
    """

    graph: str
    tensor: str
    transposed: bool = False
    scale: str | None = None
    zero_point: str | None = None
    part: int | None = None


def export_sample(scheme: Scheme[Any], windows: Sequence[Window]) -> Arrays:
    """A batch with gold, to reach every stage, and with padding, so that no mask is traced away."""
    labelled = max((window for window in windows if scheme.learnable(window)), key=lambda window: window.piece_count)
    one_word = Window(labelled.words[:1], labelled.pieces[:1], range(1))
    random = np.random.default_rng(0)
    return scheme.batch([scheme.items(window, random)[0] for window in (labelled, one_word)], random)


def write_folder(
    network: Network[Any], sample: Arrays, settings: TrainerSettings, training_data: list[str], folder: Path
) -> Bundle:
    """A working model folder whose threshold and dev scores are still to be filled in."""
    folder.mkdir()
    export_graphs(network, sample, folder, quantise=settings.quantise)
    config = {key: value for key, value in network.encoder.config.to_dict().items() if not key.startswith("_")}
    weight_map = msgspec.json.encode(_map_weights(network, folder))
    (folder / files.TOKENIZER).write_bytes(network.scheme.tokenizer.definition.encode())
    (folder / files.ENCODER_CONFIG).write_bytes(json.dumps(config, indent=2).encode())
    (folder / files.WEIGHT_MAP).write_bytes(weight_map)
    manifest = Manifest(
        format_version=files.FORMAT_VERSION,
        name=settings.name or settings.arch,
        arch=settings.arch,
        encoder=settings.encoder,
        options=msgspec.to_builtins(network.scheme.options),
        splitter=network.scheme.tokenizer.splitter,
        threshold=0.5,
        quantised=settings.quantise,
        training_data=training_data,
        dev_scores={},
        checksums={path.name: files.checksum(path) for path in without_clutter(folder.iterdir())},
    )
    bundle = Bundle(folder, manifest)
    bundle.save_manifest()
    return bundle


def _map_weights(network: Network[Any], folder: Path) -> dict[str, _StoredWeight]:
    graph_of = {
        tensor.name: path.name
        for path in without_clutter(folder.glob("*.onnx"))
        for tensor in onnx.load(path).graph.initializer
    }
    stored = {}
    for name, _ in network.named_parameters():
        for (place, part), transposed in product([(name, None), *joined_places(name)], (False, True)):
            tensor = f"network.{place}{TRANSPOSED if transposed else ''}"
            if tensor in graph_of:
                stored[name] = _StoredWeight(graph_of[tensor], tensor, transposed, part=part)
            elif (rounded := f"{tensor}_quantized") in graph_of:
                zero_point = f"{tensor}_zero_point" if f"{tensor}_zero_point" in graph_of else None
                scale = f"{tensor}_scale"
                stored[name] = _StoredWeight(graph_of[rounded], rounded, transposed, scale, zero_point, part)
    return stored


def read_network(bundle: Bundle) -> Network[Any]:
    scheme = scheme_of(bundle)
    network = network_for(encoder_from_config(bundle.text(files.ENCODER_CONFIG)), scheme)
    stored = msgspec.json.decode(bundle.text(files.WEIGHT_MAP), type=dict[str, _StoredWeight])
    graphs = {
        graph: {tensor.name: tensor for tensor in onnx.load(bundle.path(graph)).graph.initializer}
        for graph in {weight.graph for weight in stored.values()}
    }
    # The map leaves out only what no stage reads, such as the type embeddings of an encoder that has none.
    for name, weight in stored.items():
        tensors = graphs[weight.graph]
        rounded = bundle.word_table() if weight.tensor == files.SHARED_TENSOR else to_array(tensors[weight.tensor])
        values = rounded.astype(np.float32)
        if weight.zero_point:
            values -= to_array(tensors[weight.zero_point])
        if weight.scale:
            values *= to_array(tensors[weight.scale])
        if weight.part is not None:
            values = np.split(values, len(PROJECTIONS), axis=-1)[weight.part]
        with torch.no_grad():
            network.get_parameter(name).copy_(torch.from_numpy(values.T if weight.transposed else values))
    return network.eval()
