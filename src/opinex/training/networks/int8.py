"""Training with the encoder's matrix products in int8, which a processor with VNNI does four times as fast as fp32.

Weights, sums and the optimiser stay in fp32. Each row or column of a factor is rounded on a scale of its own, much
as in SwitchBack (Wortsman et al. 2023).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor, nn

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _fused(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Step by step, the rounding would take longer than the product."""
    return torch.compile(function, dynamic=True)


@_fused
def _rounded_rows(values: Tensor, column_factors: Tensor) -> tuple[Tensor, Tensor]:
    values = values * column_factors
    scales = values.abs().amax(1, keepdim=True).clamp(min=1e-30) / 127
    return (values * scales.reciprocal()).round().to(torch.int8), scales


@_fused
def _column_peaks(values: Tensor, row_factors: Tensor) -> Tensor:
    return (values * row_factors).abs().amax(0)


@_fused
def _rounded(values: Tensor, row_factors: Tensor, column_factors: Tensor) -> Tensor:
    return (values * row_factors * column_factors).round().to(torch.int8)


@_fused
def _scaled(sums: Tensor, row_scales: Tensor, column_scales: Tensor, bias: Tensor) -> Tensor:
    return sums * row_scales * column_scales + bias


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        inputs, weight, bias = inputs.detach(), weight.detach(), bias.detach()
        # A few features are far larger than the rest. The weights take on half of that (Xiao et al. 2023).
        spread = _column_peaks(inputs, inputs.new_ones(len(inputs), 1)).clamp(min=1e-4).sqrt()
        rows, row_scales = _rounded_rows(inputs, spread.reciprocal())
        units, unit_scales = _rounded_rows(weight, spread)
        ctx.save_for_backward(rows, row_scales, units, unit_scales.view(-1), spread)
        return _scaled(torch._int_mm(rows, units.T), row_scales, unit_scales.view(-1), bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
        rows, row_scales, units, unit_scales, spread = ctx.saved_tensors
        gradient, no_bias = gradient.contiguous(), torch.zeros_like(spread)
        of_inputs = of_weight = of_bias = None
        if ctx.needs_input_grad[0]:
            rounded, scales = _rounded_rows(gradient, unit_scales)
            of_inputs = _scaled(torch._int_mm(rounded, units), scales, spread.reciprocal(), no_bias)
        if ctx.needs_input_grad[1]:
            scales = _column_peaks(gradient, row_scales).clamp(min=1e-30) / 127
            rounded = _rounded(gradient, row_scales, scales.reciprocal())
            of_weight = _scaled(torch._int_mm(rounded.T, rows), scales.unsqueeze(1), spread, no_bias)
            of_bias = gradient.sum(0)
        return of_inputs, of_weight, of_bias


def _through(layer: nn.Linear, inputs: Tensor) -> Tensor:
    bias = layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias
    outputs: Tensor = _Linear.apply(inputs.reshape(-1, layer.in_features), layer.weight, bias)  # type: ignore[no-untyped-call]
    return outputs.view(*inputs.shape[:-1], -1)


@contextmanager
def int8_products(encoder: nn.Module) -> Iterator[None]:
    layers = [layer for layer in encoder.modules() if type(layer) is nn.Linear]
    for layer in layers:
        vars(layer)["forward"] = partial(_through, layer)
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward
