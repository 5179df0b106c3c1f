"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from opinex.errors import OpinexError


def check_not_input(output: Path | None, *inputs: Path | None) -> None:
    if (
        output
        and output.exists()
        and any(path and path.exists() and output.samefile(path) for path in inputs)
    ):
        raise OpinexError(f"{output} is the input, which would be overwritten. Give -o another name.")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Writes beside `path` and takes its place at the end, so that a failure leaves an earlier file whole."""
    if path.is_dir():
        raise OpinexError(f"{path} is a folder. Give -o a file name.")
    if not path.parent.is_dir():
        raise OpinexError(f"The folder {path.parent} does not exist. Create it, or give -o another place.")
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced.
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with unfinished.open("w", encoding="utf-8", newline="") as file:
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            yield file
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
