"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from opinex.errors import OpinexError


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuses a bad output before any work is done."""
    if output is None:
        return
    if output.is_dir():
        raise OpinexError(f"{output} is a folder. Give a file name.")
    if not output.parent.is_dir():
        raise OpinexError(f"The folder {output.parent} does not exist. Create it, or write somewhere else.")
    for path in filter(None, inputs):
        if output.resolve() == path.resolve() or (output.exists() and path.exists() and output.samefile(path)):
            raise OpinexError(f"Writing {output} would overwrite {path}, which this command needs. Give another name.")


def is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written to but not replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to that takes the place of `path` at the end; a failure leaves an earlier file whole."""
    if is_stream(path):
        yield path
        return
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        unfinished.touch()
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        yield unfinished
        unfinished.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        unfinished.unlink(missing_ok=True)


def write_text(path: Path, parts: Iterable[str]) -> None:
    with (
        replacing(path) as unfinished,
        unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(parts)
