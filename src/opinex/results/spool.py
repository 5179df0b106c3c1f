"""The records of a run in progress, kept beside its output so that a killed run can go on."""

import gzip
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from opinex.errors import OpinexError
from opinex.files.output import check_output, replacing
from opinex.files.reviews import Review, Reviews
from opinex.results.records import Record, json_line, record_line, record_of_line
from opinex.results.tables import TABLE_WRITERS, ResultTable

log = logging.getLogger(__name__)

_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".html", ".htm", ".pdf", ".zip")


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
            self._file.write(record_line(record).encode())
            self._file.flush()
            yield record

    def publish(self, source: Reviews) -> None:
        suffix = self._output.suffix.lower()
        with replacing(self._output) as target:
            if suffix in TABLE_WRITERS:
                TABLE_WRITERS[suffix](ResultTable(self.records, source), target)
                return
            with self._path.open("rb") as spooled, target.open("wb") as file:
                spooled.readline()
                if suffix == ".gz":
                    with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                        shutil.copyfileobj(spooled, packed)
                else:
                    shutil.copyfileobj(spooled, file)


@contextmanager
def open_spool(output: Path, source: Path | None, settings: dict[str, Any], *, resume: bool) -> Iterator[Spool]:
    """The spool goes when the run ends well, and stays for `--resume` otherwise."""
    path = output.with_name(f"{output.name}.partial")
    _check_name(output)
    check_output(path, source)
    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    heading = json_line(settings).encode()
    try:
        lock.acquire()
    except Timeout:
        raise OpinexError(f"Another run is writing {output}. Wait for it, or give `output=` another name.") from None
    try:
        kept = _whole_lines_size(path, heading) if resume and path.exists() else 0
        with path.open("ab") as file:
            file.truncate(kept)
            file.write(b"" if kept else heading)
            file.flush()
            yield Spool(output, file, path)
        path.unlink()
    except OSError as error:
        raise OpinexError(
            f"{error.filename or output}: {error.strerror}. "
            "Mend that, then add `resume=True` to keep the finished rows."
        ) from None
    finally:
        if path.exists() and not _has_records(path):
            path.unlink()
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def _has_records(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(file.readline() and file.read(1))


def _whole_lines_size(path: Path, heading: bytes) -> int:
    """A kill can leave half a line at the end."""
    with path.open("rb") as file:
        first = file.readline()
        if not first.endswith(b"\n"):
            return 0
        if first != heading:
            raise OpinexError(
                f"{path} was begun with another model or other options. Use the same, or leave out `resume=True`."
            )
        log.info("Resuming from %s.", path)
        return len(first) + sum(len(line) for line in file if line.endswith(b"\n"))
