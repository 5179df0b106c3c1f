"""Which earlier files are worth keeping when an output takes their place, and under what name."""

import os
import zipfile
from contextlib import suppress
from hashlib import file_digest
from itertools import count
from pathlib import Path
from typing import Literal

Backup = Literal["if_edited", "if_different"]
"""Results can be made again, so "if_edited" does not keep those that nobody has saved since we wrote them, and a
nightly script piles up no copies. Labels cannot, so "if_different" keeps any file that differs from the new one."""

# Our results bear this time within a hundredth of a second. Saving a file resets it, and so does a file system with
# coarser times, where the cost is a needless copy. Windows counts in steps of 100 ns.
_MARK_NS, _MARK_PERIOD_NS = 2_718_300, 10_000_000
_TIME_OF_WRITING = "docProps/core.xml"


def mark_as_untouched(path: Path) -> None:
    status = path.stat()
    # Some network drives let nobody set a time.
    with suppress(OSError):
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - (status.st_mtime_ns - _MARK_NS) % _MARK_PERIOD_NS))


def needs_backup(earlier: Path, new: Path, backup: Backup) -> bool:
    if not earlier.exists() or not earlier.stat().st_size:
        return False
    if backup == "if_edited" and earlier.stat().st_mtime_ns % _MARK_PERIOD_NS == _MARK_NS:
        return False
    return _fingerprint(earlier) != _fingerprint(new)


def backup_path(path: Path) -> Path:
    """NAME.bak, or NAME.2.bak and so on where that holds something else."""
    names = (path.with_name(f"{path.name}.bak" if number == 1 else f"{path.name}.{number}.bak") for number in count(1))
    content = _fingerprint(path)
    return next(name for name in names if not name.exists() or (name.is_file() and _fingerprint(name) == content))


def _fingerprint(path: Path) -> object:
    """Two workbooks are the same if only their time of writing differs."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as workbook:
        return [(part.filename, part.CRC) for part in workbook.infolist() if part.filename != _TIME_OF_WRITING]
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()
