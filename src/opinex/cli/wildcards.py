"""Windows shells leave wildcards to the program."""

import glob
import os
from pathlib import Path

_SHELL_EXPANDS = os.name != "nt"


def expanded(paths: list[Path]) -> list[Path]:
    """A pattern that matches nothing stays, so that the error names it."""
    return paths if _SHELL_EXPANDS else [match for path in paths for match in _matches(path) or [path]]


def _matches(pattern: Path) -> list[Path]:
    # Path.glob takes no absolute pattern.
    return [pattern] if pattern.exists() else sorted(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
