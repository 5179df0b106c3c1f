"""A folder of exports, the folder of their results, and which of them a run has finished."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from opinex.errors import OpinexError
from opinex.files.clutter import is_clutter
from opinex.files.output import check_folder_name, write_text
from opinex.files.tables import has_table_name
from opinex.files.tables.names import listed
from opinex.results.records import json_line
from opinex.results.spool import INTERRUPTED, set_aside

log = logging.getLogger(__name__)

_PROGRESS = "_unfinished"


def exports_in(source: Path, output: Path) -> dict[Path, str]:
    """The files to read, in order, each with its name within `source`."""
    check_folder_name(output)
    if output.exists() and not output.is_dir():
        raise OpinexError(f"{output} is a file, and a run on Ray writes a folder. Give `output=` another name.")
    if source.is_file():
        return {source: source.name}
    if not source.is_dir():
        raise OpinexError(f"{source}: no such file or folder. A run on Ray reads one on this machine, and no pipe.")
    if output.resolve().is_relative_to(source.resolve()):
        raise OpinexError(f"{output} lies in {source}, where results would be taken for reviews. Write elsewhere.")
    names = {
        path: path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_symlink() or path.is_file()
    }
    # Spark and its kin leave markers such as _SUCCESS and .crc files.
    visible = [
        path
        for path, name in names.items()
        if not any(part.startswith(("_", ".")) or is_clutter(part) for part in name.parts)
    ]
    tables = {path: names[path].as_posix() for path in visible if path.is_file() and has_table_name(path)}
    if others := [names[path].as_posix() for path in visible if path not in tables]:
        log.warning("Leaving out what is not named as a table, or is a link to no file: %s.", listed(others))
    if not tables:
        raise OpinexError(f"{source} holds no Parquet, CSV, JSON Lines or XLSX file. Check the folder.")
    return tables


class FinishedFiles:
    """JSON Lines: what decides the results, and then the name, size and time of each finished file."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self._path, self._lines = path, set(lines)
        self._stamps: dict[Path, str] = {}

    def has(self, file: Path) -> bool:
        return self._first_stamp(file) in self._lines

    def add(self, file: Path) -> None:
        with self._path.open("a", encoding="utf-8") as progress:
            progress.write(self._first_stamp(file))

    def _first_stamp(self, file: Path) -> str:
        """From before it was read, so that a file which changes during the run does not pass for finished."""
        if file not in self._stamps:
            self._stamps[file] = _stamp(file)
        return self._stamps[file]


def _stamp(file: Path) -> str:
    return json.dumps([str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns]) + "\n"


@contextmanager
def open_finished_files(output: Path, settings: dict[str, Any], *, resume: bool) -> Iterator[FinishedFiles]:
    """Its file marks the folder as incomplete, until the run ends well."""
    output.mkdir(parents=True, exist_ok=True)
    path, heading = output / _PROGRESS, json_line(settings)
    lines = _whole_lines(path) if path.exists() else []
    earlier = set_aside(path) if not resume and len(lines) > 1 else None
    lines = lines if resume else []
    if lines and lines[0] != heading:
        raise OpinexError(
            f"{output} was begun with another model or other options (`fast=True` changes the model). "
            "Use the same, or drop `resume=True`."
        )
    write_text(path, lines or [heading])
    try:
        yield FinishedFiles(path, lines)
    except KeyboardInterrupt:
        log.warning(INTERRUPTED)
        raise
    path.unlink()
    if earlier:
        earlier.unlink(missing_ok=True)


def _whole_lines(path: Path) -> list[str]:
    """Those before the place where a kill or a power cut broke the file off."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return list(takewhile(lambda line: line.endswith("\n") and "\0" not in line, file))
