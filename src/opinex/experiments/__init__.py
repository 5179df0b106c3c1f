"""The papers' experiments: what they are, running them, and their tables."""

from opinex.experiments.api import ResultTable, compare_series, draw_attention, list_experiments, reproduce

__all__ = ["ResultTable", "compare_series", "draw_attention", "list_experiments", "reproduce"]
