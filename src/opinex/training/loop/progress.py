"""How far a run has come, and on what hardware. Checkpoints hold it, so a new field needs a default."""

from dataclasses import dataclass, field
from typing import Any, Self

import torch

from opinex.training.loop import hardware


@dataclass
class Progress:
    identity: dict[str, Any]
    precision: str
    processor: str | None = None
    steps_by_hardware: dict[str, int] = field(default_factory=dict)
    step: int = 0
    seconds: float = 0.0
    epoch_loss: float = 0.0
    best_epoch: int = 0
    best_f1: float = -1.0
    history: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> Self:
        unrecorded = {f"an unrecorded device, {saved['precision']}": saved["step"]}
        return cls(**{"steps_by_hardware": unrecorded, **saved})

    def move_to(self, device: torch.device, precision: str) -> None:
        """Takes up the `precision` that suits a new processor. On the old one, timing again could change the model."""
        processor = hardware.processor_name(device)
        # Older checkpoints name no processor, and every precision runs on a CPU.
        stays = processor == self.processor if self.processor else device.type == "cpu"
        self.processor, self.precision = processor, self.precision if stays else precision

    def count_step(self, described_hardware: str, loss: float) -> None:
        self.step += 1
        self.epoch_loss += loss
        self.steps_by_hardware[described_hardware] = self.steps_by_hardware.get(described_hardware, 0) + 1

    def hardware_used(self) -> str:
        if len(self.steps_by_hardware) == 1:
            return next(iter(self.steps_by_hardware))
        return "; ".join(f"{name} ({steps} of {self.step} steps)" for name, steps in self.steps_by_hardware.items())
