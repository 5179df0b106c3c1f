"""Exports self-attention without the dozens of small operators that work out shapes and masks.

On one sentence this is also faster than ONNX Runtime's fused `MultiHeadAttention`.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.training.networks.base import NEVER

# These share BERT's layers, whose attention knows nothing of positions.
_BERT_LIKE = ("bert", "roberta", "xlm-roberta")


def use_lean_attention(encoder: PreTrainedModel) -> None:
    """For export only. Other kinds of encoder stay as they are."""
    if encoder.config.model_type not in _BERT_LIKE:
        return
    encoder.register_forward_pre_hook(_with_mask_as_bias, with_kwargs=True)
    for name, module in list(encoder.named_modules()):
        if name.endswith(".attention.self"):
            encoder.set_submodule(name, _SelfAttention(module, encoder.config.num_attention_heads))


def _with_mask_as_bias(_: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """An encoder hands a mask with four axes to its layers as it is."""
    bias = (1 - kwargs["attention_mask"].float()).unsqueeze(1).unsqueeze(1) * NEVER
    return args, {**kwargs, "attention_mask": bias}


class _SelfAttention(nn.Module):
    def __init__(self, original: Any, heads: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.heads = original.query, original.key, original.value, heads

    def forward(self, hidden_states: Tensor, attention_mask: Tensor, **_: Any) -> tuple[Tensor, None]:
        query, key, value = (project(hidden_states) for project in (self.query, self.key, self.value))
        head_size = self.query.bias.numel() // self.heads
        return _Attention.apply(query, key, value, attention_mask, self.heads, int(head_size)), None  # type: ignore[no-untyped-call]


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, bias: Tensor, heads: int, size: int) -> Tensor:
        query, key, value = (each.unflatten(-1, (heads, size)).transpose(1, 2) for each in (query, key, value))
        return functional.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, bias: Any, heads: int, size: int) -> Any:
        def constant(values: object) -> Any:
            return graph.op("Constant", value_t=torch.tensor(values))

        def by_head(values: Any, order: list[int]) -> Any:
            # In a shape, 0 keeps that axis's length.
            return graph.op("Transpose", graph.op("Reshape", values, constant([0, 0, heads, -1])), perm_i=order)

        products = graph.op("MatMul", by_head(query, [0, 2, 1, 3]), by_head(key, [0, 2, 3, 1]))
        scores = graph.op("Add", graph.op("Mul", products, constant(size**-0.5)), bias)
        mixed = graph.op("MatMul", graph.op("Softmax", scores, axis_i=-1), by_head(value, [0, 2, 1, 3]))
        return graph.op("Reshape", graph.op("Transpose", mixed, perm_i=[0, 2, 1, 3]), constant([0, 0, -1]))
