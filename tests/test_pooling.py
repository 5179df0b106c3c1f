"""Export pools ranges in another way than training does."""

import pytest
import torch

from opinex.text.windows import WINDOW_PIECES
from opinex.training.networks.pooling import range_max


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("length", [1, 2, 5, 17, WINDOW_PIECES + 1])
def test_a_graph_traced_on_a_short_range_finds_the_maximum_of_every_range(length):
    traced = torch.jit.trace(range_max, (torch.ones(1, 3, 4), torch.tensor([0]), torch.tensor([1])))
    values = torch.randn(2, length, 4, generator=torch.Generator().manual_seed(length))
    first, last = torch.triu_indices(length, length).repeat(1, 2)
    rows = torch.arange(2).repeat_interleave(len(first) // 2)
    expected = [values[row, start : end + 1].amax(0) for row, start, end in zip(rows, first, last, strict=True)]
    assert torch.equal(traced(values, rows * length + first, rows * length + last), torch.stack(expected))
