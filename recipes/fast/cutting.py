"""Cuts the student out of the default model: some of its layers, each with its most used feed-forward units."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from opinex.text.windows import Window
from opinex.training.networks.dropout import use_quick_dropout
from opinex.training.networks.span_pair import SpanPairNetwork


def cut_from(teacher: SpanPairNetwork, layers: Sequence[int], units: int, sample: Sequence[Window]) -> SpanPairNetwork:
    """`layers` count from 1. The `sample` shows which units matter."""
    student = copy.deepcopy(teacher, {id(teacher.scheme): teacher.scheme})
    encoder: Any = student.encoder
    activity = _activity(student, sample)
    encoder.encoder.layer = nn.ModuleList(encoder.encoder.layer[number - 1] for number in layers)
    for layer in encoder.encoder.layer:
        _narrow(layer.intermediate.dense, layer.output.dense, activity[layer.intermediate], units)
    encoder.config.num_hidden_layers, encoder.config.intermediate_size = len(layers), units
    encoder.set_attn_implementation("eager")
    use_quick_dropout(student, 0.0)
    return student.requires_grad_(True)


def _activity(network: SpanPairNetwork, sample: Sequence[Window]) -> dict[nn.Module, Tensor]:
    """For each layer's feed-forward units, their values by piece."""
    seen = defaultdict(list)
    encoder: Any = network.encoder
    hooks = [
        layer.intermediate.register_forward_hook(lambda units, _, values: seen[units].append(values[0]))
        for layer in encoder.encoder.layer
    ]
    for window in sample:
        encoder(network.tensors(network.scheme.inputs([window]))["input_ids"])
    for hook in hooks:
        hook.remove()
    return {units: torch.cat(values) for units, values in seen.items()}


def _narrow(into: nn.Linear, out_of: nn.Linear, activity: Tensor, units: int) -> None:
    """Keeps the units that move the output most. The mean of the others goes into the bias."""
    order = (activity.std(dim=0) * out_of.weight.norm(dim=0)).argsort(descending=True)
    kept, dropped = order[:units], order[units:]
    out_of.bias = nn.Parameter(out_of.bias + out_of.weight[:, dropped] @ activity.mean(dim=0)[dropped])
    out_of.weight = nn.Parameter(out_of.weight[:, kept].contiguous())
    into.weight, into.bias = nn.Parameter(into.weight[kept]), nn.Parameter(into.bias[kept])
    into.out_features = out_of.in_features = units
