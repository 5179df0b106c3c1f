"""The strict scorer and what is built on it."""
