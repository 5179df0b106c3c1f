"""span-pair's span scorer and pair classifier."""

from collections.abc import Mapping
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.schemes.base import ASPECT, OPINION, Arrays, sentiment_class
from opinex.schemes.span_pair import SpanPair
from opinex.training.networks.base import Network, Stage
from opinex.training.networks.pooling import at, each_ahead, range_max

_MAX_DISTANCE = 16
# Start, end and mean for the aspect; the same for the opinion; and the words between them.
_PAIR_FEATURES = 7
_OWN = ((0, 1, 2), (3, 4, 5))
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
        return self.scored_spans(self.encode(input_ids, attention_mask), slot_pieces)

    def scored_spans(self, hidden: Tensor, slot_pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Each slot's features for the pair stage, and each span's aspect and opinion logits."""
        size, widths = self.scheme.options.head_size, self.scheme.options.max_span_words
        rows = torch.arange(hidden.size(0), device=hidden.device).unsqueeze(1)
        slots = self.dropout(at(hidden, slot_pieces + rows * hidden.size(1), self.hidden_size))
        start, end, inside = self.span_features(slots).unsqueeze(2).split(size, dim=-1)
        pooled = torch.cat([*accumulate(each_ahead(inside, widths), torch.maximum)], dim=2)
        spans = torch.cat(each_ahead(end, widths), dim=2) + pooled + start + self.widths
        return self.pair_features(slots), self.span_classifier(functional.gelu(spans))

    def pairs(self, features: Tensor, pairs: Tensor) -> tuple[Tensor]:
        # Aspects and opinions go through each step together, since an operator costs more than its arithmetic here.
        size, places = self.scheme.options.head_size, pairs[:, 1:] + pairs[:, :1] * features.size(1)
        firsts, lasts = places[:, 0::2], places[:, 1::2]
        own = at(features, torch.stack([firsts, lasts, firsts], dim=-1) * _PAIR_FEATURES + pairs.new_tensor(_OWN), size)
        totals = features.reshape(features.size(0), -1, _PAIR_FEATURES, size)[:, :, 2::3].cumsum(dim=1)
        roles = pairs.new_tensor([ASPECT, OPINION])
        sums = at(totals, 2 * lasts + roles, size) - (at(totals, 2 * firsts + roles, size) - own[:, :, 2])
        spans = functional.gelu(own[:, :, 0] + own[:, :, 1] + sums / (lasts - firsts + 1).unsqueeze(-1))
        aspect, opinion = spans[:, 0], spans[:, 1]

        implicit = pairs[:, 1] == 0
        first = torch.where(implicit, firsts[:, 1], firsts.amin(dim=1))
        between = range_max(features[:, :, -size:], first, lasts.amax(dim=1))
        gaps = (firsts - lasts.flip(1)).clamp(0, _MAX_DISTANCE)
        distance = torch.where(implicit, 2 * _MAX_DISTANCE + 1, gaps[:, 1] - gaps[:, 0] + _MAX_DISTANCE)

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
