"""The default model's hidden states for every training sentence, worked out once and kept on disk."""

import logging
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from opinex.bundle import Bundle
from opinex.text.windows import Window
from opinex.training.export.model_folder import read_network
from opinex.training.loop import hardware
from opinex.training.networks.span_pair import SpanPairNetwork
from recipes.teaching import keep_weights_in_bf16

log = logging.getLogger("opinex.recipes")

# Counted from 1. The student's last two layers learn to give what these give.
LAYERS = (8, 12)
_SENTENCES_PER_FILE, _PIECES_PER_BATCH = 4096, 768


def teacher_network(bundle: Bundle) -> SpanPairNetwork:
    network = read_network(bundle).requires_grad_(False)
    assert isinstance(network, SpanPairNetwork)
    network.precision = hardware.precision_for("auto", network.device)
    return network


def like_lengths(indexes: Sequence[int], lengths: Sequence[int], pieces: int) -> list[list[int]]:
    """Batches of about so many pieces, with little padding."""
    batches: list[list[int]] = [[]]
    for index in sorted(indexes, key=lengths.__getitem__):
        if batches[-1] and (len(batches[-1]) + 1) * lengths[index] > pieces:
            batches.append([])
        batches[-1].append(index)
    return batches


class States:
    """For each window, an array by piece, layer and feature."""

    def __init__(self, teacher: Bundle, windows: Sequence[Window], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._network = teacher_network(teacher)
        if self._network.precision == "bf16":
            keep_weights_in_bf16(self._network.encoder)
        self._states: list[np.ndarray] = []
        for start in range(0, len(windows), _SENTENCES_PER_FILE):
            part = windows[start : start + _SENTENCES_PER_FILE]
            inputs = self._network.scheme.inputs(part)
            lengths = inputs["attention_mask"].sum(axis=1).tolist()
            file = folder / f"{teacher.manifest.name}-{zlib.crc32(inputs['input_ids'].tobytes()):08x}.npy"
            if not file.exists():
                log.info("The teacher has read %d of %d sentences.", start, len(windows))
                with file.with_suffix(".partial").open("wb") as unfinished:
                    np.save(unfinished, self._read(part, lengths))
                file.with_suffix(".partial").replace(file)
            self._states += np.split(np.load(file), np.cumsum(lengths[:-1]))
        self.lengths = [len(each) for each in self._states]

    def padded(self, indexes: Sequence[int]) -> Tensor:
        rows = [torch.tensor(self._states[index]) for index in indexes]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).float()

    def _read(self, windows: Sequence[Window], lengths: list[int]) -> np.ndarray:
        network = self._network
        states: dict[int, np.ndarray] = {}
        for batch in like_lengths(range(len(windows)), lengths, _PIECES_PER_BATCH):
            given = network.tensors(network.scheme.inputs([windows[index] for index in batch]))
            with torch.inference_mode(), network.fast_arithmetic():
                output = network.encoder(given["input_ids"], given["attention_mask"], output_hidden_states=True)
            chosen = torch.stack([output.hidden_states[layer] for layer in LAYERS], dim=2).half().numpy()
            states |= {index: row[: lengths[index]] for index, row in zip(batch, chosen, strict=True)}
        return np.concatenate([states[index] for index in range(len(windows))])
