"""The steps and epochs of a training run."""
