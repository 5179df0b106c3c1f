"""Teaches the student to give what the default model gives: its hidden states, its spans and its pairs."""

import logging
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from opinex.schemes.base import Item
from opinex.training.loop.hardware import has_compiler
from opinex.training.loop.optimiser import Optimiser
from opinex.training.networks.span_pair import SpanPairNetwork
from opinex.training.settings import TrainerSettings
from recipes.fast.states import States, like_lengths
from recipes.fast.texts import Sentence

log = logging.getLogger("opinex.recipes")

_PIECES_PER_BATCH, _SORTED_TOGETHER = 900, 2048
# Of the losses on the two layers' states, beside 1 for the loss on spans and pairs.
_STATE_WEIGHTS = (1.5, 5.0)
# In a labelled sentence, the labels' share of each target. The rest is the teacher's probability.
_LABEL_SHARE = 0.4
_CANDIDATES = 5
# Losses are counted by the piece, so that a batch of long sentences weighs as much as one of short ones.
_PIECES_PER_SENTENCE = 20
_CHECKPOINT_STEPS = 200


class Distillation:
    def __init__(
        self, student: SpanPairNetwork, teacher: SpanPairNetwork, sentences: Sequence[Sentence], states: States
    ) -> None:
        self._student, self._teacher, self._sentences, self._states = student, teacher, sentences, states
        self._scheme: Any = teacher.scheme.varied(candidates=_CANDIDATES)
        # Step by step, the span scorer would take as long as the layers.
        self._spans, self._taught_spans = (
            torch.compile(each.scored_spans, dynamic=True, disable=not has_compiler()) for each in (student, teacher)
        )
        # The student's last layer but one need only hold what the teacher's middle layer holds, in whatever form.
        self._bridge = nn.Linear(student.hidden_size, student.hidden_size)
        nn.init.eye_(self._bridge.weight)
        sample = torch.cat([states.padded([index])[0] for index in range(0, len(sentences), len(sentences) // 500 + 1)])
        self._variances = sample.var(dim=0).mean(dim=-1)

    def run(self, settings: TrainerSettings, file: Path, steps: int) -> float:
        """Trains, and returns the processor seconds that it took. `file` holds the progress, so that it can go on."""
        student, batches = self._student, list(islice(self._batches(settings.seed), steps))
        student.add_module("bridge", self._bridge)
        optimiser, done, seconds = Optimiser(student, settings, len(batches)), 0, 0.0
        if file.exists():
            weights, state, done, seconds = torch.load(file)
            student.load_state_dict(weights)
            optimiser.adam.load_state_dict(state)
        student.train()
        recent, ticked = [], time.process_time()
        for step in range(done, len(batches)):
            losses = self._losses(batches[step])
            optimiser.step(losses @ torch.tensor([*_STATE_WEIGHTS, 1.0]), step)
            recent.append(losses.detach())
            if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == len(batches):
                seconds, ticked = seconds + time.process_time() - ticked, time.process_time()
                progress = student.state_dict(), optimiser.adam.state_dict(), step + 1, seconds
                torch.save(progress, file.with_suffix(".partial"))
                file.with_suffix(".partial").replace(file)
                means = ", ".join(f"{loss:.3f}" for loss in torch.stack(recent[-100:]).mean(dim=0))
                log.info("Step %d of %d after %d s, losses %s.", step + 1, len(batches), seconds, means)
        del student.bridge
        student.eval()
        return seconds

    def _batches(self, seed: int) -> Iterator[list[int]]:
        random, count = Random(seed), len(self._sentences)
        while True:
            order = random.sample(range(count), count)
            pools = (order[start : start + _SORTED_TOGETHER] for start in range(0, count, _SORTED_TOGETHER))
            batches = [batch for pool in pools for batch in like_lengths(pool, self._states.lengths, _PIECES_PER_BATCH)]
            yield from random.sample(batches, len(batches))

    def _losses(self, indexes: list[int]) -> Tensor:
        """Of the middle state, of the last state, and of spans and pairs."""
        student, sentences = self._student, [self._sentences[index] for index in indexes]
        batch = self._scheme.batch([Item(each.window) for each in sentences], np.random.default_rng(0))
        given, wanted = student.tensors(batch), self._states.padded(indexes)
        with student.fast_arithmetic():
            hidden = student.encoder(given["input_ids"], given["attention_mask"], output_hidden_states=True)
            states = torch.stack([self._bridge(hidden.hidden_states[-2]).float(), hidden[0].float()], dim=2)
            features, logits = self._spans(hidden[0], given["slot_pieces"])
            taught_features, taught_logits = self._taught_spans(wanted[:, :, -1].contiguous(), given["slot_pieces"])
        mask = given["attention_mask"].unsqueeze(-1)
        state_losses = ((states - wanted).square().mean(dim=-1) * mask).sum(dim=(0, 1)) / mask.sum() / self._variances

        share = torch.tensor([_LABEL_SHARE * each.labelled for each in sentences])
        spans = torch.lerp(taught_logits.float().sigmoid(), given["span_labels"], share.view(-1, 1, 1, 1))
        span_loss = functional.binary_cross_entropy_with_logits(
            logits.float(), spans, weight=given["allowed"].float(), reduction="sum"
        )
        # The student's own wrong candidates must be paired too, or it never learns to reject them.
        likeliest = torch.maximum(logits.detach(), taught_logits).float().numpy()
        pairs, labels = map(torch.from_numpy, self._scheme.training_pairs(likeliest, batch))
        (classes,) = student.pairs(features.float(), pairs)
        (taught,) = self._teacher.pairs(taught_features.float(), pairs)
        targets = torch.lerp(taught.softmax(dim=-1), labels, share[pairs[:, :1]])
        pair_loss = functional.cross_entropy(classes, targets, reduction="sum")
        return torch.stack([*state_losses, (span_loss + pair_loss) / mask.sum() * _PIECES_PER_SENTENCE])
