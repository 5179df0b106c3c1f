"""Pools ranges of positions. `first` and `last` count through the whole batch, row after row."""

import torch
from torch import Tensor
from torch.nn import functional

from opinex.text.windows import WINDOW_PIECES

_RANGE_LEVELS = WINDOW_PIECES.bit_length()


def ahead(values: Tensor, steps: int) -> Tensor:
    """At each position of axis 1, the value `steps` further on; past the end, zeros."""
    return functional.pad(values, (0, 0, 0, steps))[:, steps:]


def each_ahead(values: Tensor, count: int) -> list[Tensor]:
    """`ahead` by 0 to `count - 1` steps, padded once."""
    padded = functional.pad(values, (0, 0, 0, count))
    return [padded[:, steps : steps - count] for steps in range(count)]


def at(values: Tensor, positions: Tensor) -> Tensor:
    return values.reshape(-1, values.size(-1)).index_select(0, positions)


def range_mean(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    totals = values.cumsum(dim=1)
    return (at(totals, last) - at(totals - values, first)) / (last - first + 1).unsqueeze(-1)


def range_max(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """The maximum over each range, as that of two blocks of 2^level positions that cover it."""
    # An exported graph must serve the longest range that there can be.
    levels = _RANGE_LEVELS if torch.jit.is_tracing() else int((last - first + 1).max()).bit_length()  # type: ignore[attr-defined, no-untyped-call]
    blocks = [values]
    level, block_size = torch.zeros_like(first), torch.ones_like(first)
    for power in range(1, levels):
        blocks.append(torch.maximum(blocks[-1], ahead(blocks[-1], 2 ** (power - 1))))
        fits = (last - first + 1 >= 2**power).long()
        level, block_size = level + fits, block_size * (1 + fits)
    table, base = torch.stack(blocks), level * values.size(0) * values.size(1)
    return torch.maximum(at(table, base + first), at(table, base + last - block_size + 1))
