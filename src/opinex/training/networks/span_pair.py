"""span-pair's span scorer and pair classifier."""

from collections.abc import Mapping
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.schemes.base import Arrays, sentiment_class
from opinex.schemes.span_pair import SpanPair
from opinex.training.networks.base import Network, Stage
from opinex.training.networks.pooling import at, each_ahead, range_max, range_mean

_MAX_DISTANCE = 16
# Start, end and mean for the aspect; the same for the opinion; and the words between them.
_PAIR_FEATURES = 7
_NEW_CLASS_HANDICAP = 2.0


class SpanPairNetwork(Network[SpanPair]):
    def __init__(self, encoder: PreTrainedModel, scheme: SpanPair) -> None:
        super().__init__(encoder, scheme)
        size = scheme.options.head_size
        self.dropout = nn.Dropout(0.1)
        self.span_features = nn.Linear(self.hidden_size, 3 * size)
        self.widths = nn.Parameter(torch.randn(scheme.options.max_span_words, size) * 0.1)
        self.span_classifier = nn.Linear(size, 2)
        # About one span in a hundred is a term; starting there saves the first steps.
        nn.init.constant_(self.span_classifier.bias, -4.0)
        self.pair_features = nn.Linear(self.hidden_size, _PAIR_FEATURES * size)
        # The last row is for the implicit aspect.
        self.distances = nn.Parameter(torch.randn(2 * _MAX_DISTANCE + 2, size) * 0.2)
        self.pair_mixer = nn.Linear(4 * size, size)
        self.pair_classifier = nn.Linear(size, scheme.classes)

    def take_weights(self, earlier: Mapping[str, Tensor]) -> None:
        """A model that did not know requests gets a class for them, which starts as a less likely complaint."""
        weight, bias = earlier["pair_classifier.weight"], earlier["pair_classifier.bias"]
        if len(bias) < self.scheme.classes:
            negative = [sentiment_class("negative")]
            weight = torch.cat([weight, weight[negative]])
            bias = torch.cat([bias, bias[negative] - _NEW_CLASS_HANDICAP])
        super().take_weights({**earlier, "pair_classifier.weight": weight, "pair_classifier.bias": bias})

    def spans(self, input_ids: Tensor, attention_mask: Tensor, slot_pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Each slot's features for the pair stage, and each span's aspect and opinion logits."""
        hidden = self.encode(input_ids, attention_mask)
        slots = self.dropout(hidden.gather(1, slot_pieces.unsqueeze(-1).expand(-1, -1, self.hidden_size)))
        size = self.scheme.options.head_size
        start, end, inside = self.span_features(slots).split(size, dim=-1)
        ends, insides = (each_ahead(values, self.scheme.options.max_span_words) for values in (end, inside))
        pooled = accumulate(insides, torch.maximum)
        by_width = [last + inner for last, inner in zip(ends, pooled, strict=True)]
        spans = torch.stack(by_width, dim=2) + start.unsqueeze(2) + self.widths
        return self.pair_features(slots), self.span_classifier(functional.gelu(spans))

    def pairs(self, features: Tensor, pairs: Tensor) -> tuple[Tensor]:
        row, aspect_first, aspect_last, opinion_first, opinion_last = (pairs[:, column] for column in range(5))
        parts = features.split(self.scheme.options.head_size, dim=-1)
        base = row * features.size(1)
        aspect = _span_vectors(*parts[:3], first=base + aspect_first, last=base + aspect_last)
        opinion = _span_vectors(*parts[3:6], first=base + opinion_first, last=base + opinion_last)

        implicit = aspect_first == 0
        first = torch.where(implicit, opinion_first, torch.minimum(aspect_first, opinion_first))
        between = range_max(parts[6], base + first, base + torch.maximum(aspect_last, opinion_last))
        gap = (opinion_first - aspect_last).clamp(min=0) - (aspect_first - opinion_last).clamp(min=0)
        distance = torch.where(
            implicit, 2 * _MAX_DISTANCE + 1, gap.clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE
        )

        mixed = self.pair_mixer(torch.cat([aspect, opinion, aspect * opinion, between], dim=-1))
        return (self.pair_classifier(self.dropout(functional.gelu(mixed + self.distances[distance]))),)

    def loss(self, batch: Arrays, stage: Stage) -> Tensor:
        given = self.tensors(batch)
        features, logits = stage(
            "spans", **{name: given[name] for name in ("input_ids", "attention_mask", "slot_pieces")}
        )
        span_loss = functional.binary_cross_entropy_with_logits(
            logits, given["span_labels"], weight=given["allowed"].float(), reduction="sum"
        )
        pairs, classes = self.scheme.training_pairs(logits.detach().cpu().numpy(), batch)
        chosen = self.tensors({"pairs": pairs, "classes": classes})
        (pair_logits,) = stage("pairs", features=features, pairs=chosen["pairs"])
        pair_loss = functional.cross_entropy(pair_logits, chosen["classes"], reduction="sum")
        return (span_loss + pair_loss) / len(logits)


def _span_vectors(start: Tensor, end: Tensor, inside: Tensor, *, first: Tensor, last: Tensor) -> Tensor:
    return functional.gelu(at(start, first) + at(end, last) + range_mean(inside, first, last))
