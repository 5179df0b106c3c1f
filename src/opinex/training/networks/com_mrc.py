"""COM-MRC's discriminative model: four modules on one encoder pass."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from opinex.schemes.base import Arrays
from opinex.schemes.com_mrc import ComMrc
from opinex.training.networks.base import NEVER, Network, Stage

# Alpha, beta, gamma and delta of eq. 14: aspect, opinion, sentiment and detection.
LOSS_WEIGHTS = {
    "equal": (1.0, 1.0, 1.0, 1.0),
    "paper": (8.0, 3.2, 1.0, 1.0),
    "released": (1.6, 1.0, 1.0, 8.0),
}
_ATTENTION_HEADS = 2


class SentimentAttention(nn.Module):
    """Eq. 8: the context asks, the aspect representation is the key and the opinion's is the value."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (nn.Linear(size, size, bias=False) for _ in range(4))
        self.dropout = nn.Dropout(0.1)
        self.norm = nn.LayerNorm(size)
        self.head_size = size // _ATTENTION_HEADS

    def forward(self, context: Tensor, aspect: Tensor, opinion: Tensor, outside: Tensor) -> Tensor:
        queries, keys, values = (
            each.reshape(each.size(0), -1, _ATTENTION_HEADS, self.head_size).transpose(1, 2)
            for each in (self.query(context), self.key(aspect), self.value(opinion))
        )
        scores = queries @ keys.transpose(2, 3) / self.head_size**0.5
        attended = scores.masked_fill(outside[:, None, None, :], NEVER).softmax(dim=-1) @ values
        fused: Tensor = self.norm(self.dropout(context + self.output(attended.transpose(1, 2).flatten(2))))
        return fused


class ComMrcNetwork(Network[ComMrc]):
    masks_words = True

    def __init__(self, encoder: PreTrainedModel, scheme: ComMrc) -> None:
        super().__init__(encoder, scheme)
        size, options = self.hidden_size, scheme.options
        self.dropout = nn.Dropout(0.1)
        self.aspect_map = nn.Linear(size, size, bias=False) if options.aspect_representation else nn.Identity()
        self.opinion_map = nn.Linear(size, size, bias=False) if options.opinion_representation else nn.Identity()
        self.aspect_boundaries = nn.Linear(size, 2, bias=False)
        self.opinion_boundaries = nn.Linear(size, 2, bias=False)
        self.sentiment_attention = SentimentAttention(size) if options.sentiment_attention else None
        self.sentiment_classifier = nn.Linear(size, 3)
        self.detector = nn.Linear(3 * size if options.existence_concatenation else size, 2)

    def segments(self, token_type_ids: Tensor) -> dict[str, Tensor]:
        """The query and the sentence are two segments, for the encoders that have any."""
        return {"token_type_ids": token_type_ids} if getattr(self.encoder.config, "type_vocab_size", 0) > 1 else {}

    def read(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor, in_sentence: Tensor
    ) -> tuple[Tensor, ...]:
        """Logits of the aspect's and the opinions' (start, end) by piece, of the sentiment and of detection."""
        hidden = self.dropout(self.encode(input_ids, attention_mask, **self.segments(token_type_ids)))
        context, outside = hidden[:, len(self.scheme.prompt) :], in_sentence == 0

        def pooled(values: Tensor) -> Tensor:
            return values.float().masked_fill(outside.unsqueeze(-1), NEVER).max(dim=1)[0]

        def by_piece(logits: Tensor) -> Tensor:
            return logits.transpose(1, 2).masked_fill(outside.unsqueeze(1), NEVER)

        with self.fast_arithmetic():
            aspect, opinion = self.aspect_map(context), self.opinion_map(context)
            fused = self.sentiment_attention(context, aspect, opinion, outside) if self.sentiment_attention else context
        evidence = hidden[:, 0]
        if self.scheme.options.existence_concatenation:
            evidence = torch.cat([evidence, pooled(opinion), pooled(aspect)], dim=-1)
        return (
            by_piece(self.aspect_boundaries(aspect.float())),
            by_piece(self.opinion_boundaries(opinion.float())),
            self.sentiment_classifier(pooled(fused)),
            self.detector(evidence),
        )

    def loss(self, batch: Arrays, stage: Stage) -> Tensor:
        given = self.tensors(batch)
        names = ("input_ids", "attention_mask", "token_type_ids", "in_sentence")
        aspect, opinion, sentiment, exists = stage("read", **{name: given[name] for name in names})
        losses = (
            _boundary_loss(aspect, given["aspects"]),
            _boundary_loss(opinion, given["opinions"]),
            _mean_cross_entropy(sentiment[given["aspects"][:, 0]], given["sentiments"]),
            _mean_cross_entropy(exists, given["exists"]),
        )
        weights = LOSS_WEIGHTS[self.scheme.options.loss_weights]
        return torch.stack([weight * loss for weight, loss in zip(weights, losses, strict=True)]).sum()


def _boundary_loss(logits: Tensor, spans: Tensor) -> Tensor:
    """Eq. 7, averaged over the gold spans, which are rows of (context, start, end)."""
    row, start, end = spans.unbind(dim=1)
    return _mean_cross_entropy(logits[row, 0], start) + _mean_cross_entropy(logits[row, 1], end)


def _mean_cross_entropy(logits: Tensor, gold: Tensor) -> Tensor:
    """Zero, not NaN, for a batch in which every aspect is masked."""
    return functional.cross_entropy(logits, gold, reduction="sum") / max(len(gold), 1)
