"""The meaning model in torch: a few layers of the multilingual encoder, averaged over a text's pieces."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from opinex.schemes.base import piece_inputs
from opinex.topics.pieces import pieces_of
from opinex.training.networks.dropout import use_quick_dropout
from opinex.training.networks.encoders import load_encoder

_PIECES_PER_BATCH = 1024


class MeaningNetwork(nn.Module):
    def __init__(self, encoder_folder: Path, layers: Sequence[int] | None = None) -> None:
        super().__init__()
        encoder: Any
        encoder, tokenizer = load_encoder(str(encoder_folder))
        self.encoder, self.tokenizer = encoder, Tokenizer.from_str(tokenizer.definition)
        if layers:
            encoder.encoder.layer = nn.ModuleList(encoder.encoder.layer[index] for index in layers)
            encoder.config.num_hidden_layers = len(layers)
        encoder.get_input_embeddings().requires_grad_(False)
        encoder.set_attn_implementation("eager")
        use_quick_dropout(self, 0.0)
        size = encoder.config.hidden_size
        self.head = nn.Linear(size, size)
        nn.init.eye_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Vectors of length 1. Texts of like length go through the encoder together."""
        rows = [pieces_of(text, self.tokenizer) for text in texts]
        batches: list[list[int]] = [[]]
        for index in sorted(range(len(rows)), key=lambda index: len(rows[index])):
            last, length = batches[-1], len(rows[index])
            if last and ((len(last) + 1) * length > _PIECES_PER_BATCH or length > 1.5 * len(rows[last[0]]) + 2):
                batches.append([])
            batches[-1].append(index)
        with torch.autocast("cpu", torch.bfloat16):
            means = torch.cat([self._means([rows[index] for index in batch]) for batch in batches])
        order = torch.tensor([index for batch in batches for index in batch]).argsort()
        return functional.normalize(self.head(means[order]), dim=-1)

    def _means(self, rows: list[list[int]]) -> Tensor:
        inputs = {name: torch.from_numpy(array) for name, array in piece_inputs(rows).items()}
        hidden: Tensor = self.encoder(**inputs)[0]
        mask = inputs["attention_mask"].unsqueeze(-1)
        return (hidden.float() * mask).sum(dim=1) / mask.sum(dim=1)
