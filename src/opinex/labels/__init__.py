"""Labelled files: checking, counting, converting and fetching them."""

from opinex.labels.api import LabelCheck, check_labels, convert_labels, count_labels, download_data, read_labels
from opinex.labels.problems import Problem

__all__ = ["LabelCheck", "Problem", "check_labels", "convert_labels", "count_labels", "download_data", "read_labels"]
