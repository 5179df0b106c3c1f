"""Pools ranges of positions. `first` and `last` count through the whole batch, row after row."""

import torch
from torch import Tensor
from torch.nn import functional

from opinex.text.windows import WINDOW_PIECES

# By a range's length less one, the level of the smallest blocks of which four cover it.
_LEVEL_OF_EXTENT = torch.tensor([max(extent.bit_length() - 1, 0) // 2 for extent in range(WINDOW_PIECES + 1)])
_PART_STEPS = torch.tensor([[part * 4**level for part in range(4)] for level in range(int(_LEVEL_OF_EXTENT[-1]) + 1)])


def _ahead(values: Tensor, steps: int) -> Tensor:
    """At each position of axis 1, the value `steps` further on; past the end, zeros."""
    return functional.pad(values, (0, 0, 0, steps))[:, steps:]


def each_ahead(values: Tensor, count: int) -> list[Tensor]:
    """`_ahead` by 0 to `count - 1` steps, padded once."""
    padded = functional.pad(values, (0, 0) * (values.dim() - 2) + (0, count))
    return [padded[:, steps : steps - count] for steps in range(count)]


def at(values: Tensor, positions: Tensor, size: int | None = None) -> Tensor:
    """With a `size`, positions count vectors of that size, which may be parts of the values' own."""
    return functional.embedding(positions, values.reshape(-1, size or int(values.size(-1))))


def range_mean(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    totals = values.cumsum(dim=1)
    return (at(totals, last) - at(totals - values, first)) / (last - first + 1).unsqueeze(-1)


def range_max(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """The maximum over each range, as that of two blocks of 2^level positions that cover it."""
    if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return _range_max_in_few_operators(values, first, last)
    blocks = [values]
    level, block_size = torch.zeros_like(first), torch.ones_like(first)
    for power in range(1, int((last - first + 1).max()).bit_length()):
        blocks.append(torch.maximum(blocks[-1], _ahead(blocks[-1], 2 ** (power - 1))))
        fits = (last - first + 1 >= 2**power).long()
        level, block_size = level + fits, block_size * (1 + fits)
    table, base = torch.stack(blocks), level * values.size(0) * values.size(1)
    return torch.maximum(at(table, base + first), at(table, base + last - block_size + 1))


def _range_max_in_few_operators(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """For export, where a graph must serve the longest range there can be. Four blocks of 4^level cover each."""
    blocks = [values.reshape(-1, int(values.size(-1)))]
    count = blocks[0].size(0)
    parts = (torch.arange(count).unsqueeze(1) + _PART_STEPS[:-1].unsqueeze(1)).clamp(max=count - 1)
    for level in range(len(_PART_STEPS) - 1):
        blocks.append(blocks[-1][parts[level]].amax(dim=1))
    levels = _LEVEL_OF_EXTENT[last - first]
    steps = _PART_STEPS[levels]
    starts = torch.minimum(first.unsqueeze(1) + steps, last.unsqueeze(1) + 1 - steps[:, 1:2])
    return torch.cat(blocks)[starts + (levels * count).unsqueeze(1)].amax(dim=1)
