"""A torch network to ONNX graphs whose weights keep their torch names."""

import copy
import io
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from opinex.schemes.base import Arrays
from opinex.training.export.blocks import loop_by_block
from opinex.training.export.lean_layers import use_lean_layers
from opinex.training.networks.base import Network

TRANSPOSED = "_transposed"
_OPSET = 17
# Narrow layers are the classifiers and small tables: rounding them saves nothing and costs the most.
_MIN_QUANTISED_SIDE = 32


class _MatMulLinear(nn.Module):
    """A linear layer that holds its weight as ONNX wants it, so that export need not fold and rename it."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight_transposed = nn.Parameter(linear.weight.detach().T.contiguous())
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        product = values @ self.weight_transposed
        return product if self.bias is None else product + self.bias


class _OneStage(nn.Module):
    def __init__(self, network: Network[Any], stage: str, inputs: list[str]) -> None:
        super().__init__()
        self.network, self.stage, self.inputs = network, stage, inputs

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return self.network.stage(self.stage, **dict(zip(self.inputs, tensors, strict=True)))


def export_graphs(network: Network[Any], sample: Arrays, folder: Path, *, quantise: bool) -> None:
    """Writes `<stage>.onnx` for each stage, traced on what a training batch hands it."""
    network = copy.deepcopy(network, {id(network.scheme): network.scheme}).cpu().eval()
    network.precision = "fp32"
    network.encoder.set_attn_implementation("eager")
    calls: dict[str, tuple[dict[str, Tensor], tuple[Tensor, ...]]] = {}

    def watched(stage: str, **inputs: Tensor) -> tuple[Tensor, ...]:
        calls[stage] = inputs, network.stage(stage, **inputs)
        return calls[stage][1]

    with torch.no_grad():
        network.loss(sample, watched)
    # In int8 each sentence is a batch of its own, so there is no padding to mask.
    make_exportable(network, network.encoder, masked=network.masks_words or not quantise)
    for stage in network.scheme.stages:
        inputs, outputs = calls[stage]
        module = _OneStage(network, stage, list(inputs))
        write_graph(module, inputs, outputs, folder / f"{stage}.onnx", quantise=quantise)


def make_exportable(network: nn.Module, encoder: PreTrainedModel, *, masked: bool) -> None:
    """Changes the network in place, after which it cannot be trained."""
    use_lean_layers(encoder, masked=masked)
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, _MatMulLinear(child))


def write_graph(
    module: nn.Module,
    inputs: dict[str, Tensor],
    outputs: tuple[Tensor, ...],
    path: Path,
    *,
    quantise: bool,
) -> None:
    graph = _trace(module, inputs, outputs)
    if quantise:
        graph = _quantised(graph, path)
        loop_by_block(graph.graph)
    onnx.save(graph, path)


def _trace(module: nn.Module, inputs: dict[str, Tensor], outputs: tuple[Tensor, ...]) -> onnx.ModelProto:
    named_outputs = {f"output_{index}": output for index, output in enumerate(outputs)}
    buffer: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,
            dynamo=False,
            opset_version=_OPSET,
            input_names=list(inputs),
            output_names=list(named_outputs),
            dynamic_axes={name: list(range(tensor.dim())) for name, tensor in (inputs | named_outputs).items()},
            # Together these keep the exporter from folding, merging and renaming weights.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(buffer.getvalue())
    real_inputs = [value for value in model.graph.input if value.name in inputs]
    del model.graph.input[:]
    model.graph.input.extend(real_inputs)
    return model


def _quantised(model: onnx.ModelProto, scratch: Path) -> onnx.ModelProto:
    from onnxruntime.quantization import quantize_dynamic

    large = {w.name for w in model.graph.initializer if len(w.dims) == 2 and min(w.dims) >= _MIN_QUANTISED_SIDE}
    nodes = [
        node.name
        for node in model.graph.node
        if (node.op_type == "MatMul" and node.input[1] in large)
        or (node.op_type == "Gather" and node.input[0] in large and ".encoder." in node.input[0])
    ]
    if not nodes:
        return model
    # It advises a pre-processing step that would rename the weights.
    logging.disable(logging.WARNING)
    try:
        # reduce_range: 8 full bits overflow on processors without VNNI.
        quantize_dynamic(
            model,
            scratch,
            ["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            nodes_to_quantize=nodes,
            extra_options={"WeightSymmetric": True, "DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    finally:
        logging.disable(logging.NOTSET)
    return _without_weight_zero_points(onnx.load(scratch))


def _without_weight_zero_points(model: onnx.ModelProto) -> onnx.ModelProto:
    """They are all 0, yet ONNX Runtime spends a tenth of a product's time on them."""
    unused = {node.input.pop() for node in model.graph.node if node.op_type == "MatMulInteger"}
    for tensor in [tensor for tensor in model.graph.initializer if tensor.name in unused]:
        model.graph.initializer.remove(tensor)
    return model
