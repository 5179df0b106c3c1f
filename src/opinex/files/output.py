"""Output files that appear whole or not at all, and never take the place of an input."""

import errno
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from opinex.errors import OpinexError
from opinex.files.backups import Backup, backup_path, mark_as_untouched, needs_backup
from opinex.files.lines import STDIN

log = logging.getLogger(__name__)

STDOUT = Path("-")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NoTemporaryRoom(OpinexError):
    pass


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuses a bad output before any work is done."""
    if output is None or output == STDOUT:
        return
    if output.is_dir():
        raise OpinexError(f"{output} is a folder. Give a file name.")
    if not output.parent.is_dir():
        raise OpinexError(f"The folder {output.parent} does not exist. Create it, or write somewhere else.")
    for path in filter(None, inputs):
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise OpinexError(f"{output} lies in {path}, where results would be taken for reviews. Write elsewhere.")
        if _is_standard_input(output) if path == STDIN else _is_same_file(output, path):
            name = "the file on standard input" if path == STDIN else path
            raise OpinexError(f"Writing {output} would overwrite {name}, which this command needs. Give another name.")
    if output.is_file() and not os.access(output, os.W_OK):
        raise OpinexError(f"{output} is read-only. Allow writing to it, or give another name.")


def _is_same_file(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


def _is_standard_input(path: Path) -> bool:
    try:
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError):
        # A notebook's standard input has no descriptor.
        return False


def check_folder_name(output: Path) -> None:
    if output == STDOUT:
        raise OpinexError("This writes a folder, which cannot go to standard output. Give `output=` a folder's name.")


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device, which can be written to but not replaced."""
    return path == STDOUT or (path.exists() and not path.is_file())


@contextmanager
def replacing(path: Path, *, backup: Backup | None = None) -> Iterator[Path]:
    """A path to write to that takes the place of `path` at the end; a failure leaves an earlier file whole.

    Give `backup` wherever the earlier file may be one that a person typed. It is then kept as NAME.bak.
    """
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
        # Otherwise a power cut can leave an empty file in the place of both.
        with unfinished.open("ab") as file:
            os.fsync(file.fileno())
        if backup and needs_backup(target, unfinished, backup):
            _keep(path)
        if backup == "if_edited":
            mark_as_untouched(unfinished)
        unfinished.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        unfinished.unlink(missing_ok=True)


def _keep(path: Path) -> None:
    kept = backup_path(path)
    with replacing(kept) as copy:
        shutil.copymode(path, copy)
        shutil.copyfile(path, copy)
    log.warning("%s was there already and may hold your own work, so it is kept as %s.", path, kept)


def write_text(path: Path, parts: Iterable[str], *, backup: Backup | None = None) -> None:
    if path == STDOUT:
        sys.stdout.writelines(part.encode(errors="replace").decode() for part in parts)
        return
    with (
        replacing(path, backup=backup) as unfinished,
        unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(parts)


def explained(error: OSError, place: object) -> str:
    """Windows refuses to replace a file that Excel has open, and says only "Access is denied"."""
    hint = " If another program has it open, close it there." if isinstance(error, PermissionError) else ""
    return f"{error.filename or place}: {error.strerror or error}.{hint}"


@contextmanager
def using_temporary_folder() -> Iterator[None]:
    """Goes round work that writes temporary files and nothing else, so that a lack of room names their folder."""
    fix = "Make room there, or name another folder in the environment variable TMPDIR."
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError as error:
        raise NoTemporaryRoom(f"{error.strerror}. {fix}") from None
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise NoTemporaryRoom(f"The temporary folder {folder} takes no more: {error.strerror}. {fix}") from None


def write_through_temporary_folder(path: Path, write: Callable[[Path], None]) -> None:
    """For a writer that makes temporary files too, whose errors would not tell which of the two disks is full."""
    with ExitStack() as stack:
        with using_temporary_folder():
            draft = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))) / "draft"
            write(draft)
        with draft.open("rb") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
