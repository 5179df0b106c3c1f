"""Adversarial training by the fast gradient method (Miyato et al. 2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def adversarial_loss(loss_of_batch: Callable[[], Tensor], embeddings: nn.Module, strength: float) -> Tensor:
    """Adds the batch's own gradient, and returns its loss with the word vectors pushed the worst way.

    Each sentence is pushed by `strength` times the mean length of a word vector.
    """
    seen: list[Tensor] = []

    def watch(_module: nn.Module, _inputs: object, vectors: Tensor) -> Tensor:
        vectors.requires_grad_().retain_grad()
        seen.append(vectors)
        return vectors

    def push(_module: nn.Module, _inputs: object, vectors: Tensor) -> Tensor:
        clean = seen.pop(0)
        if clean.grad is None:
            return vectors
        direction = nn.functional.normalize(clean.grad.flatten(1), dim=1).view_as(vectors)
        length: Tensor = clean.detach().norm(dim=-1).mean()
        return vectors + direction * strength * length

    with embeddings.register_forward_hook(watch):
        torch.autograd.backward(loss_of_batch())
    with embeddings.register_forward_hook(push):
        return loss_of_batch()
