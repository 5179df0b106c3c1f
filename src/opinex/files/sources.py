"""Opens whatever a job is given as a table: a file, a DataFrame or a list."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from opinex.files.tables import Reading, open_table
from opinex.files.tables.base import Cells, Table, distinct_names, plain
from opinex.types import File

Source = File | Iterable[str | None] | Iterable[Mapping[str, Any]]
"""A file's name, a pandas DataFrame or Series, or an iterable of texts or of dictionaries."""


def file_of(source: Source) -> Path | None:
    return Path(source) if isinstance(source, str | PathLike) else None


def paths_of(files: File | Iterable[File]) -> list[Path]:
    return [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))


@contextmanager
def open_source(source: Source, reading: Reading) -> Iterator[Table]:
    if isinstance(source, str | PathLike):
        with open_table(Path(source), reading) as table:
            yield table
    elif hasattr(source, "notna"):
        yield _frame_table(source)
    elif isinstance(source, Mapping | bytes):
        raise TypeError(f"Expected a file's name, a DataFrame or a list, not {type(source).__name__}.")
    else:
        yield Table("the list", None, (_cells(number, item) for number, item in enumerate(source, 1)))


def _frame_table(frame: Any) -> Table:
    frame = frame.to_frame("text") if frame.ndim == 1 else frame
    # A named index, such as a date, is a column like the others.
    frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    columns = distinct_names(map(str, frame.columns))
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    rows = (Cells(f"row {n}", dict(zip(columns, map(plain, row), strict=True))) for n, row in enumerate(values, 1))
    return Table("the DataFrame", columns, rows)


def _cells(number: int, item: object) -> Cells:
    # NaN is how `Series.tolist` spells a missing text.
    if isinstance(item, str | Mapping) or plain(item) is None:
        return Cells(f"item {number}", plain(dict(item) if isinstance(item, Mapping) else {"text": item}))
    raise TypeError(f"Item {number} must be a string or a dictionary, not {type(item).__name__}.")
