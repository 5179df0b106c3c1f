"""AdamW with its rate schedule."""

import math
import re
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

from opinex.training.networks.base import Network
from opinex.training.settings import TrainerSettings

_SMALL_HIDDEN_SIZE = 384


class Optimiser:
    def __init__(self, network: Network[Any], settings: TrainerSettings, total_steps: int) -> None:
        self._settings, self._total_steps = settings, total_steps
        _freeze(network.encoder, settings)
        encoder_rate = settings.encoder_rate or (2e-4 if network.hidden_size <= _SMALL_HIDDEN_SIZE else 5e-5)
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            if parameter.requires_grad:
                rate = encoder_rate if name.startswith("encoder.") else settings.head_rate
                decay = settings.weight_decay if parameter.dim() > 1 else 0.0
                groups.setdefault((rate, decay), []).append(parameter)
        self._parameters = [parameter for group in groups.values() for parameter in group]
        self.adam = torch.optim.AdamW(
            [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
            eps=settings.adam_epsilon,
            fused=True,
        )

    def step(self, loss: Tensor, step: int) -> None:
        loss.backward()
        if self._settings.clip:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._settings.clip)
        for group in self.adam.param_groups:
            group["lr"] = group["peak"] * rate_share(self._settings, step, self._total_steps)
        self.adam.step()
        self.adam.zero_grad()


def _freeze(encoder: PreTrainedModel, settings: TrainerSettings) -> None:
    if settings.freeze_embeddings:
        encoder.get_input_embeddings().requires_grad_(False)
    if settings.frozen_layers:
        for name, parameter in encoder.named_parameters():
            layer = re.search(r"\blayers?\.(\d+)\.", name)
            if name.startswith("embeddings.") or (layer and int(layer[1]) < settings.frozen_layers):
                parameter.requires_grad_(False)


def rate_share(settings: TrainerSettings, step: int, total_steps: int) -> float:
    """The share of the peak rate at a step, counted from 0."""
    warmup_steps = int(settings.warmup * total_steps)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    done = (step - warmup_steps) / (total_steps - warmup_steps)
    return {"linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2, "constant": 1.0}[settings.schedule]
