"""The running mean of a network's weights."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import Tensor, nn


class WeightAverage:
    """It covers only the weights that learn, and lies in main memory, of which there is more than of a GPU's."""

    def __init__(self, network: nn.Module) -> None:
        self._weights = {name: each.detach() for name, each in network.named_parameters() if each.requires_grad}
        self.means: dict[str, Tensor] = {}

    def add(self, count: int) -> None:
        """Takes in the present weights, as the last of `count` sets."""
        for name, weight in self._weights.items():
            if count == 1:
                self.means[name] = weight.to("cpu", copy=True)
            else:
                self.means[name].lerp_(weight.cpu(), 1 / count)

    @contextmanager
    def in_network(self) -> Iterator[None]:
        """Puts the means in the place of the weights for a while. Before the first `add`, it changes nothing."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, mean in self.means.items():
            self.means[name] = self._weights[name].to("cpu", copy=True)
            self._weights[name].copy_(mean)
