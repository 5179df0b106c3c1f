"""The epochs of a run: steps, progress, checkpoints and the choice of the best epoch."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
import torch

from opinex.errors import OpinexError
from opinex.schemes.base import Item
from opinex.text.windows import Window
from opinex.training.job import Observer
from opinex.training.loop import hardware
from opinex.training.loop.adversary import adversarial_loss
from opinex.training.loop.averaging import WeightAverage
from opinex.training.loop.batches import epoch_batches
from opinex.training.loop.identity import Identity
from opinex.training.loop.optimiser import Optimiser
from opinex.training.loop.progress import Progress
from opinex.training.loop.validation import predict_in_torch, threshold_and_f1
from opinex.training.loop.workspace import Workspace
from opinex.training.networks.base import Network
from opinex.training.settings import TrainerSettings
from opinex.types import Example

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint"
_BEST_IN_RELEASE_1 = "best"
_FIRST_REPORT_SECONDS, _REPORT_SECONDS = 5, 30


class Loop:
    def __init__(
        self,
        network: Network[Any],
        windows: Sequence[Window],
        dev: Sequence[Example],
        settings: TrainerSettings,
        workspace: Workspace,
        identity: Identity,
        observer: Observer | None = None,
    ) -> None:
        self.network, self.windows, self.dev = network, windows, dev
        self.settings, self.workspace = settings, workspace
        self._identity, self._observer = identity, observer
        precision = hardware.precision_for(settings.precision, network.device)
        self.progress = Progress(identity.values, precision, hardware.processor_name(network.device))
        self._epoch_steps = len(epoch_batches(windows, network.scheme, settings, 1))
        self._total_steps = self._epoch_steps * settings.epochs
        self._optimiser = Optimiser(network, settings, self._total_steps)
        self._average = WeightAverage(network)
        self._best_in_checkpoint = 0
        self._ticked = self._saved = time.monotonic()
        self._next_report = self._ticked + _FIRST_REPORT_SECONDS

    def restore(self) -> None:
        state = self.workspace.load(CHECKPOINT)
        saved = Progress.restored(state["progress"])
        if changed := self._identity.differences(saved.identity):
            raise OpinexError(
                f"The run in {self.workspace.folder} differs in {', '.join(changed)}. "
                "Resume it with the command that began it, or delete that folder."
            )
        saved.move_to(self.network.device, self.progress.precision)
        self.progress, self._best_in_checkpoint = saved, saved.best_epoch
        self.network.load_state_dict(state["network"])
        self._optimiser.adam.load_state_dict(state["optimiser"])
        self._average.means = state.get("average", {})
        log.info("Resuming at step %d of %d.", saved.step, self._total_steps)

    def run(self) -> Progress:
        """Trains to the end, and leaves the best epoch's weights in the network."""
        self.network.precision = self.progress.precision
        described_hardware = hardware.describe(self.network.device, self.progress.precision)
        for epoch in range(self.progress.step // self._epoch_steps + 1, self.settings.epochs + 1):
            batches = epoch_batches(self.windows, self.network.scheme, self.settings, epoch)
            self.network.train()
            for items in batches[self.progress.step % self._epoch_steps :]:
                self.progress.count_step(described_hardware, self._step(items, epoch))
                if self.progress.step % self._epoch_steps == 0:
                    self._end_epoch(epoch)
                self._tick(epoch)
        best = _weights_of(self.progress.best_epoch)
        self.network.load_state_dict(self.workspace.load(best if self.workspace.has(best) else _BEST_IN_RELEASE_1))
        return self.progress

    def _step(self, items: Sequence[Item], epoch: int) -> float:
        # Seeded by the step, so that a checkpoint needs no generator state.
        random = np.random.default_rng([self.settings.seed, 0, self.progress.step])
        torch.manual_seed(int(random.integers(2**62)))
        loss_of_batch = partial(self.network.loss, self.network.scheme.batch(items, random), self.network.stage)
        if self.settings.adversarial and epoch >= self.settings.adversarial_from_epoch:
            embeddings = self.network.encoder.get_input_embeddings()
            loss = adversarial_loss(loss_of_batch, embeddings, self.settings.adversarial)
        else:
            loss = loss_of_batch()
        if not math.isfinite(loss.item()):
            raise OpinexError(f"Training diverged at step {self.progress.step + 1}. Lower encoder_rate and head_rate.")
        self._optimiser.step(loss, self.progress.step)
        return loss.item()

    def _end_epoch(self, epoch: int) -> None:
        progress, settings = self.progress, self.settings
        entry: dict[str, Any] = {"epoch": epoch, "loss": progress.epoch_loss / self._epoch_steps}
        if 0 < settings.average_from_epoch <= epoch:
            self._average.add(epoch - settings.average_from_epoch + 1)
        if epoch >= min(max(settings.score_from_epoch, settings.average_from_epoch), settings.epochs):
            with self._average.in_network():
                entry |= self._score(epoch)
        progress.history.append(entry)
        progress.epoch_loss = 0.0
        dev_f1 = f", dev F1 {entry['dev_f1']:.2f}" if "dev_f1" in entry else ""
        log.info("Epoch %d of %d done: loss %.3f%s.", epoch, self.settings.epochs, entry["loss"], dev_f1)

    def _score(self, epoch: int) -> dict[str, Any]:
        """Keeps the network's weights if they are the best on dev so far."""
        predict = partial(predict_in_torch, self.network)
        _, f1 = threshold_and_f1(self.dev, predict(self.dev), self.settings)
        if f1 >= self.progress.best_f1:
            self.workspace.save(_weights_of(epoch), self.network.state_dict())
            # The checkpoint's best stays, since a run resumed on other hardware may not better it again.
            if self.progress.best_epoch != self._best_in_checkpoint:
                self.workspace.remove(_weights_of(self.progress.best_epoch))
            self.progress.best_epoch, self.progress.best_f1 = epoch, f1
        return {"dev_f1": f1, **(self._observer(predict) if self._observer else {})}

    def _tick(self, epoch: int) -> None:
        now, progress = time.monotonic(), self.progress
        progress.seconds += now - self._ticked
        self._ticked = now
        if now >= self._next_report:
            self._next_report = now + _REPORT_SECONDS
            left = timedelta(seconds=round(progress.seconds * (self._total_steps / progress.step - 1)))
            log.info("Epoch %d, step %d of %d, about %s left.", epoch, progress.step, self._total_steps, left)
        if now - self._saved >= self.settings.checkpoint_seconds:
            state = {"network": self.network.state_dict(), "optimiser": self._optimiser.adam.state_dict()}
            self.workspace.save(CHECKPOINT, {**state, "average": self._average.means, "progress": asdict(progress)})
            if self._best_in_checkpoint != progress.best_epoch:
                self.workspace.remove(_weights_of(self._best_in_checkpoint))
            self._best_in_checkpoint, self._saved = progress.best_epoch, time.monotonic()


def _weights_of(epoch: int) -> str:
    return f"epoch-{epoch}"
