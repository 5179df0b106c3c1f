"""The texts of a data frame's column, read as `extract` reads a file's cells."""

from collections.abc import Iterable

import numpy as np
import pandas

from opinex.files.reviews import text_problem


def cell_texts(values: Iterable[object]) -> list[tuple[str, str | None]]:
    """Each value as a text, or as an empty text and what is wrong with it."""
    return list(map(_cell_text, values))


def _cell_text(value: object) -> tuple[str, str | None]:
    if isinstance(value, bytes):
        return "", "the text is bytes, not a string; decode it"
    value = list(value) if isinstance(value, np.ndarray | tuple | set) else value
    text = "" if pandas.isna(value) is True else str(value)
    problem = text_problem(text, [value])
    return ("", problem) if problem else (text, None)
