"""What every architecture's torch half provides."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from opinex.schemes.base import Array, Arrays, Scheme
from opinex.training.networks.int8 import int8_products

SchemeT = TypeVar("SchemeT", bound=Scheme[Any])
Tensors = Mapping[str, Tensor]
Stage = Callable[..., tuple[Tensor, ...]]
"""Calls a named stage with named tensors."""

# Far below any real value, yet finite, so that no gradient becomes NaN.
NEVER = -1e4


class Network(nn.Module, Generic[SchemeT]):
    """An encoder and its heads. Each of the scheme's stages is a method that returns a tuple of tensors."""

    masks_words: ClassVar[bool] = False
    """Whether its attention mask hides more than padding."""

    def __init__(self, encoder: PreTrainedModel, scheme: SchemeT) -> None:
        super().__init__()
        self.encoder = encoder
        self.scheme = scheme
        self.hidden_size: int = encoder.config.hidden_size
        self.precision = "fp32"

    def loss(self, batch: Arrays, stage: Stage) -> Tensor:
        """The loss of a batch. It goes through `stage`, and through all of them, for export to watch."""
        raise NotImplementedError

    def take_weights(self, earlier: Tensors) -> None:
        """Starts from another model of this architecture. Raises `RuntimeError` if its shape does not fit."""
        self.load_state_dict(earlier)

    @property
    def device(self) -> torch.device:
        return self.encoder.device

    def tensors(self, arrays: Arrays) -> Tensors:
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def stage(self, name: str, **inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self, name)(**inputs))

    def run(self, name: str, arrays: Arrays) -> list[Array]:
        """The schemes' `Run`, on torch."""
        with torch.inference_mode():
            return [output.cpu().numpy() for output in self.stage(name, **self.tensors(arrays))]

    def fast_arithmetic(self) -> AbstractContextManager[object]:
        if self.precision == "int8":
            return int8_products(self.encoder)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == "bf16")

    def encode(self, input_ids: Tensor, attention_mask: Tensor, **more: Tensor) -> Tensor:
        with self.fast_arithmetic():
            hidden: Tensor = self.encoder(input_ids=input_ids, attention_mask=attention_mask, **more)[0]
        return hidden.float()
