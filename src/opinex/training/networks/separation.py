"""SBN's similar-span separation loss (eq. 4-6), with a gradient."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

# Two spans can pool to the same vector, and eq. 6 divides by their distance.
_MIN_DISTANCE = 1e-6


def _symmetric_kl(one: Tensor, other: Tensor) -> Tensor:
    log_p, log_q = one.log_softmax(dim=-1), other.log_softmax(dim=-1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum(dim=-1)


def _jensen_shannon(one: Tensor, other: Tensor) -> Tensor:
    log_p, log_q = one.log_softmax(dim=-1), other.log_softmax(dim=-1)
    log_mean = torch.logaddexp(log_p, log_q) - torch.log(torch.tensor(2.0))
    return (log_p.exp() * (log_p - log_mean) + log_q.exp() * (log_q - log_mean)).sum(dim=-1) / 2


DISTANCES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "kl": _symmetric_kl,
    "js": _jensen_shannon,
    "euclidean": lambda one, other: torch.linalg.vector_norm(one - other, dim=-1),
    "cosine": lambda one, other: 1 - functional.cosine_similarity(one, other, dim=-1),
}


def separation_loss(pooled: Tensor, neighbours: Tensor, measure: str) -> Tensor:
    """Eq. 6's sum over all spans, estimated from the anchors in `neighbours`: rows of (anchor, neighbour)."""
    anchors, of_anchor = neighbours[:, 0].unique(return_inverse=True)
    distances = DISTANCES[measure](pooled[neighbours[:, 0]], pooled[neighbours[:, 1]])
    totals = pooled.new_zeros(len(anchors)).index_add(0, of_anchor, distances)
    return torch.log1p(2 / totals.clamp(min=_MIN_DISTANCE)).sum() * len(pooled) / max(len(anchors), 1)
