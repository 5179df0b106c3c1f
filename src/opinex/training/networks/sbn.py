"""SBN's span decoders and its two directions."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.schemes.base import ASPECT, OPINION, Arrays
from opinex.schemes.sbn import DIRECTIONS, MAX_DISTANCE, Sbn
from opinex.training.networks.base import Network, Stage
from opinex.training.networks.pooling import at, range_max, range_mean
from opinex.training.networks.separation import separation_loss

_DROPOUT = 0.1
_HEAD_SIZE = 64
_WIDTH_SCALE, _DISTANCE_SCALE = 0.2, 0.5
# Eq. 11 is an unbounded exponential.
_MAX_EXPONENT = 4.0


class FeedForward(nn.Module):
    """The paper's FFNN, which in the authors' code is BERT's feed-forward sub-layer."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(size, 4 * size), nn.GELU(), nn.Linear(4 * size, size), nn.Dropout(_DROPOUT)
        )
        self.norm = nn.LayerNorm(size)

    def forward(self, values: Tensor) -> Tensor:
        normed: Tensor = self.norm(values + self.layers(values))
        return normed


class ReleasedPairing(nn.Module):
    """Cross-attention with the trigger as its only key. Its weight is then 1, so only the value path is built."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.value, self.output = nn.Linear(size, size), nn.Linear(size, size)
        self.dropout = nn.Dropout(_DROPOUT)
        self.norm = nn.LayerNorm(size)
        self.feed_forward = FeedForward(size)
        self.heads = size // _HEAD_SIZE if size % _HEAD_SIZE == 0 else 1

    def forward(self, candidates: Tensor, triggers: Tensor, trigger_of_pair: Tensor) -> Tensor:
        values = self.value(triggers)
        if self.training:
            # Dropping the one attention weight drops a whole head, for each candidate anew.
            weights = functional.dropout(values.new_ones(len(candidates), self.heads, 1), _DROPOUT)
            attended = self.output((values[trigger_of_pair].unflatten(1, (self.heads, -1)) * weights).flatten(1))
        else:
            attended = self.output(values)[trigger_of_pair]
        paired: Tensor = self.feed_forward(self.norm(candidates + self.dropout(attended)))
        return paired


class Direction(nn.Module):
    def __init__(self, size: int, scheme: Sbn) -> None:
        super().__init__()
        self.pairing = ReleasedPairing(size) if scheme.options.form == "released" else None
        self.distances = nn.Embedding(2 * MAX_DISTANCE + 1, size) if scheme.options.position_features else None
        self.classifier = _rare_class_classifier(size, 4)


def _rare_class_classifier(size: int, classes: int) -> nn.Linear:
    """Nearly every span is of class 0; starting there saves the first steps."""
    classifier = nn.Linear(size, classes)
    with torch.no_grad():
        classifier.bias[0] = 4.0
    return classifier


class SbnNetwork(Network[Sbn]):
    def __init__(self, encoder: PreTrainedModel, scheme: Sbn) -> None:
        super().__init__(encoder, scheme)
        size, options = self.hidden_size, scheme.options
        self.dropout = nn.Dropout(_DROPOUT)
        self.endpoints = nn.Linear(2 * size, size) if options.pooling == "endpoints" else None
        self.widths = nn.Embedding(options.max_span_words, size) if options.position_features else None
        self.decoders = nn.ModuleList(FeedForward(size) for _ in DIRECTIONS)
        self.validity = nn.ModuleList(_rare_class_classifier(size, 2) for _ in DIRECTIONS)
        self.directions = nn.ModuleDict({DIRECTIONS[role]: Direction(size, scheme) for role in scheme.trigger_roles})

    def spans(
        self, input_ids: Tensor, attention_mask: Tensor, span_pieces: Tensor, scored: Tensor
    ) -> tuple[Tensor, ...]:
        """g of every span (eq. 3); and by role, u (eq. 7, 10) and the validity logits of the scored ones."""
        hidden = self.dropout(self.encode(input_ids, attention_mask))
        base = span_pieces[:, 0] * hidden.size(1)
        first, last = base + span_pieces[:, 1], base + span_pieces[:, 2]
        if self.endpoints:
            pooled = self.endpoints(torch.cat([at(hidden, first), at(hidden, last)], dim=-1))
        else:
            pooled = (range_max if self.scheme.options.pooling == "max" else range_mean)(hidden, first, last)
        chosen = pooled[scored]
        if self.widths:
            chosen = chosen + _WIDTH_SCALE * self.widths(span_pieces[:, 3][scored])
        with self.fast_arithmetic():
            vectors = [decoder(chosen).float() for decoder in self.decoders]
        logits = [classifier(each) for classifier, each in zip(self.validity, vectors, strict=True)]
        return pooled, torch.stack(vectors), torch.stack(logits)

    def aspect_to_opinion(self, pooled: Tensor, vectors: Tensor, triggers: Tensor, pairs: Tensor) -> tuple[Tensor]:
        return (self._pair_logits(ASPECT, pooled, vectors, triggers, pairs),)

    def opinion_to_aspect(self, pooled: Tensor, vectors: Tensor, triggers: Tensor, pairs: Tensor) -> tuple[Tensor]:
        return (self._pair_logits(OPINION, pooled, vectors, triggers, pairs),)

    def _pair_logits(self, role: int, pooled: Tensor, vectors: Tensor, triggers: Tensor, pairs: Tensor) -> Tensor:
        direction = self.directions[DIRECTIONS[role]]
        assert isinstance(direction, Direction)
        trigger, candidate = pairs[:, 0], pairs[:, 1]
        # The authors' code stays with the trigger's decoder; the paper turns to the other one.
        candidates = vectors[role if direction.pairing else 1 - role][candidate]
        if direction.distances:
            candidates = candidates + _DISTANCE_SCALE * direction.distances(pairs[:, 2])
        if direction.pairing:
            with self.fast_arithmetic():
                paired = direction.pairing(candidates, vectors[role][triggers], trigger).float()
        else:
            given = pooled[triggers][trigger]
            paired = candidates + (candidates - given).clamp(max=_MAX_EXPONENT).exp() * given
        logits: Tensor = direction.classifier(paired)
        return logits

    def loss(self, batch: Arrays, stage: Stage) -> Tensor:
        """Eq. 21, per sentence."""
        given = self.tensors(batch)
        names = ("input_ids", "attention_mask", "span_pieces", "scored")
        pooled, vectors, validity = stage("spans", **{name: given[name] for name in names})
        losses = []
        for role in self.scheme.trigger_roles:
            valid, triggers, pairs, classes = (
                given[f"{DIRECTIONS[role]}/{name}"] for name in ("valid", "triggers", "pairs", "classes")
            )
            (logits,) = stage(
                DIRECTIONS[role], pooled=pooled[given["scored"]], vectors=vectors, triggers=triggers, pairs=pairs
            )
            losses.append(functional.cross_entropy(validity[role], valid, reduction="sum"))
            losses.append(functional.cross_entropy(logits, classes, reduction="sum"))
        options = self.scheme.options
        if options.separation != "none":
            losses.append(options.separation_weight * separation_loss(pooled, given["neighbours"], options.separation))
        return torch.stack(losses).sum() / len(given["input_ids"])
