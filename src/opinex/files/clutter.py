"""The files that macOS, Windows and office programs leave in a folder unasked."""

from collections.abc import Iterable
from pathlib import Path

_NAMES = {".ds_store", ".localized", "icon\r", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}
# macOS keeps a file's attributes in ._NAME on foreign disks; Excel and LibreOffice mark an open file.
_PREFIXES = ("._", "~$", ".~lock.")


def is_clutter(name: str) -> bool:
    return name.lower() in _NAMES or name.startswith(_PREFIXES)


def without_clutter(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if not is_clutter(path.name))
