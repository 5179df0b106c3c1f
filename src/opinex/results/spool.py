"""The records of a run in progress, kept beside its output so that a killed run can go on."""

import gzip
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from filelock import FileLock, Timeout

from opinex.errors import OpinexError
from opinex.files.backups import backup_path
from opinex.files.output import NoTemporaryRoom, check_output, explained, replacing
from opinex.files.reviews import Review, Reviews
from opinex.results.records import Record, json_line, record_line, record_of_line
from opinex.results.tables import TABLE_WRITERS, ResultTable

log = logging.getLogger(__name__)

INTERRUPTED = "Interrupted. To keep the finished rows, run this again with `resume=True`."
_KEEP_THE_ROWS = "add `resume=True` to keep the finished rows."
_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".html", ".htm", ".pdf", ".zip")
_NEVER_TYPED = (".gz", ".parquet")


def _check_name(output: Path) -> None:
    name = output.name.lower()
    if name.endswith(_NOT_WRITTEN) or (name.endswith(".gz") and not name.endswith((".jsonl.gz", ".json.gz"))):
        raise OpinexError(
            f"extract cannot write {output.name}. End the name in .jsonl, .jsonl.gz or one of "
            f"{', '.join(TABLE_WRITERS)}; for a page, use `opinex report`."
        )


class Spool:
    """JSON Lines: what decides the results, and then one record per finished row."""

    def __init__(self, output: Path, file: BinaryIO, path: Path) -> None:
        self._output, self._file, self._path = output, file, path

    def records(self) -> Iterator[Record]:
        with self._path.open("rb") as file:
            file.readline()
            yield from map(record_of_line, file)

    def replay(self, rows: Iterator[Review]) -> Iterator[Record]:
        """The records that are already there. Each uses up its row, which must not have changed."""
        for record in self.records():
            review = next(rows, None)
            if review is None or (review.text, review.fields) != (record.text, record.fields):
                raise OpinexError(
                    f"Row {record.row} has changed since this run began. Run it again without `resume=True`."
                )
            yield record

    def adding(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.add_lines(record_line(record).encode())
            yield record

    def add_lines(self, lines: bytes) -> None:
        self._file.write(lines)
        self._file.flush()

    def publish(self, source: Reviews | None = None, topic_columns: Sequence[str] = ()) -> None:
        """Only a table needs the `source`, for its columns."""
        suffix = self._output.suffix.lower()
        with replacing(self._output, backup=None if suffix in _NEVER_TYPED else "if_edited") as target:
            if suffix in TABLE_WRITERS:
                assert source
                TABLE_WRITERS[suffix](ResultTable(self.records, source, topic_columns), target)
                return
            with self._path.open("rb") as spooled, target.open("wb") as file:
                spooled.readline()
                if suffix == ".gz":
                    with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                        shutil.copyfileobj(spooled, packed)
                else:
                    shutil.copyfileobj(spooled, file)


def spool_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.partial")


@contextmanager
def open_spool(output: Path, source: Path | None, settings: dict[str, Any], *, resume: bool) -> Iterator[Spool]:
    """The spool goes when the run ends well, and stays for `--resume` otherwise."""
    path = spool_path(output)
    _check_name(output)
    check_output(path, source)
    heading = json_line(settings).encode()
    with _locked(path, output):
        try:
            earlier = set_aside(path) if not resume and _has_records(path) else None
            kept = _whole_records_size(path, heading) if resume and path.exists() else 0
            with path.open("ab") as file:
                file.truncate(kept)
                file.write(b"" if kept else heading)
                file.flush()
                yield Spool(output, file, path)
            if earlier and _is_done_again(earlier, path):
                earlier.unlink()
            path.unlink()
        except OSError as error:
            raise OpinexError(f"{explained(error, output)} Mend that, then {_KEEP_THE_ROWS}") from None
        except NoTemporaryRoom as error:
            raise OpinexError(f"{error} Then {_KEEP_THE_ROWS}") from None
        except KeyboardInterrupt:
            if _has_records(path):
                log.warning(INTERRUPTED)
            raise
        finally:
            if not _has_records(path):
                path.unlink(missing_ok=True)


@contextmanager
def _locked(spool: Path, output: Path) -> Iterator[None]:
    lock = FileLock(spool.with_name(f".{spool.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise OpinexError(f"Another run is writing {output}. Wait for it, or give `output=` another name.") from None
    try:
        yield
    finally:
        # Windows cannot delete an open file, and there `release` deletes it. Elsewhere it must go while it is held.
        with suppress(PermissionError):
            Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def set_aside(progress: Path) -> Path:
    """Keeps what an earlier run finished, for someone who forgot to resume it."""
    kept = progress.replace(backup_path(progress))
    log.warning(
        "Starting afresh. An earlier run was cut off, and its work is kept as %s until it has been done again. "
        "To go on with that run instead, stop this one, rename that file to %s and add `resume=True`.",
        kept,
        progress.name,
    )
    return kept


def _has_records(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return bool(file.readline() and file.read(1))


def _is_whole(line: bytes) -> bool:
    """A kill can leave half a line, and a power cut zeros in the place of what had not reached the disk."""
    return line.endswith(b"\n") and b"\0" not in line


def _is_done_again(earlier: Path, spool: Path) -> bool:
    if not earlier.exists():
        return False
    with earlier.open("rb") as old, spool.open("rb") as new:
        return all(line == new.readline() for line in takewhile(_is_whole, old))


def _whole_records_size(path: Path, heading: bytes) -> int:
    with path.open("rb") as file:
        first = file.readline()
        if _is_whole(first) and first != heading:
            raise OpinexError(
                f"{path} was begun with another model or other options (`fast=True` changes the model). "
                "Use the same, or leave out `resume=True`."
            )
        if not _is_whole(first):
            log.warning("%s is damaged from its first line, so all rows are done again.", path)
            return 0
        log.info("Resuming from %s.", path)
        size = len(first)
        for row, line in enumerate(file, 1):
            if not _is_record(line):
                log.info("It breaks off at row %d, so the rows from there are done again.", row)
                break
            size += len(line)
        return size


def _is_record(line: bytes) -> bool:
    try:
        record_of_line(line)
    except (ValueError, msgspec.ValidationError):
        return False
    return _is_whole(line)
