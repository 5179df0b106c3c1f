"""Training from Python. `train` needs the `train` extra."""

from opinex.training.api import TrainingResult, TrainingSettings, train

__all__ = ["TrainingResult", "TrainingSettings", "train"]
