"""Exports an encoder without the dozens of small operators that work out shapes and masks.

On one sentence its attention is also faster than ONNX Runtime's fused `MultiHeadAttention`.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.training.networks.base import NEVER

# These share BERT's layers, whose attention knows nothing of positions.
_BERT_LIKE = ("bert", "roberta", "xlm-roberta")
# One product serves these three, whose weights lie side by side in this order.
PROJECTIONS = ("query", "key", "value")


def use_lean_layers(encoder: PreTrainedModel, *, masked: bool) -> None:
    """For export only. Unless `masked`, every piece sees all the others. Other kinds of encoder stay as they are."""
    if encoder.config.model_type not in _BERT_LIKE:
        return
    encoder.register_forward_pre_hook(_with_mask_as_bias, with_kwargs=True)
    if encoder.config.model_type == "bert":
        encoder.set_submodule("embeddings", _Embeddings(encoder.embeddings))
    for name, module in list(encoder.named_modules()):
        if name.endswith(".attention.self"):
            encoder.set_submodule(name, _SelfAttention(module, encoder.config.num_attention_heads, masked))


def joined_places(parameter: str) -> list[tuple[str, int]]:
    """The joined parameter that may have taken this one in, and which part of it this one is."""
    return [
        (parameter.replace(f".self.{name}.", ".self.projections."), part)
        for part, name in enumerate(PROJECTIONS)
        if f".self.{name}." in parameter
    ]


def _with_mask_as_bias(_: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """An encoder hands a mask with four axes to its layers as it is."""
    bias = (1 - kwargs["attention_mask"].float()).unsqueeze(1).unsqueeze(1) * NEVER
    return args, {**kwargs, "attention_mask": bias}


class _Embeddings(nn.Module):
    def __init__(self, original: Any) -> None:
        super().__init__()
        self.word_embeddings, self.position_embeddings = original.word_embeddings, original.position_embeddings
        self.token_type_embeddings, self.LayerNorm = original.token_type_embeddings, original.LayerNorm

    def forward(self, input_ids: Tensor, token_type_ids: Tensor | None = None, **_: Any) -> Tensor:
        types = self.token_type_embeddings(input_ids * 0 if token_type_ids is None else token_type_ids)
        positions = self.position_embeddings(torch.arange(input_ids.size(1)))
        normed: Tensor = self.LayerNorm(self.word_embeddings(input_ids) + types + positions)
        return normed


class _SelfAttention(nn.Module):
    def __init__(self, original: Any, heads: int, masked: bool) -> None:
        super().__init__()
        parts, size = [getattr(original, name) for name in PROJECTIONS], original.query.out_features
        self.heads, self.head_size, self.masked = heads, size // heads, masked
        self.projections = nn.Linear(original.query.in_features, len(parts) * size)
        self.projections.weight = nn.Parameter(torch.cat([part.weight for part in parts]))
        self.projections.bias = nn.Parameter(torch.cat([part.bias for part in parts]))

    def forward(self, hidden_states: Tensor, attention_mask: Tensor, **_: Any) -> tuple[Tensor, None]:
        bias = attention_mask if self.masked else None
        return _Attention.apply(self.projections(hidden_states), bias, self.heads, self.head_size), None  # type: ignore[no-untyped-call]


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, projected: Tensor, bias: Tensor | None, heads: int, size: int) -> Tensor:
        query, key, value = projected.unflatten(-1, (-1, size)).transpose(1, 2).split(heads, dim=1)
        return functional.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, projected: Any, bias: Any, heads: int, size: int) -> Any:
        def constant(values: object) -> Any:
            return graph.op("Constant", value_t=torch.tensor(values))

        # In a shape, 0 keeps that axis's length.
        by_head = graph.op("Transpose", graph.op("Reshape", projected, constant([0, 0, -1, size])), perm_i=[0, 2, 1, 3])
        query, key, value = graph.op("Split", by_head, constant([heads] * 3), axis_i=1, outputs=3)
        products = graph.op("MatMul", query, graph.op("Transpose", key, perm_i=[0, 1, 3, 2]))
        scores = graph.op("Mul", products, constant(size**-0.5))
        weights = graph.op("Softmax", scores if bias is None else graph.op("Add", scores, bias), axis_i=-1)
        mixed = graph.op("Transpose", graph.op("MatMul", weights, value), perm_i=[0, 2, 1, 3])
        return graph.op("Reshape", mixed, constant([0, 0, -1]))
