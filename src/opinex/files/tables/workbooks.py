"""The binary formats: workbooks, which are read whole, and Parquet, which streams."""

import io
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells, Table, distinct_names, plain
from opinex.files.tables.header import GridRow, header_index, table_of_grid
from opinex.files.tables.names import comparable, listed, names_a_text
from opinex.files.tables.packing import MAX_UNPACKED_BYTES
from opinex.files.tables.sparse_sheets import Merged, has_sparse_sheet, merged_ranges, sparse_rows

log = logging.getLogger(__name__)

_SHEET_SAMPLE_ROWS = 50
_MAX_ROWS = 2**20
_PARQUET_BATCH_ROWS = 512
_WORKBOOK_PARTS = ("[Content_Types].xml", "xl/workbook.xml", "mimetype")


class _Sheet(NamedTuple):
    name: str
    rows: Callable[[], Iterable[list[Any]]]
    merged: Sequence[Merged] = ()
    height: int | None = None

    def grid(self) -> Iterator[tuple[int, GridRow]]:
        for number, cells in enumerate(_with_merged_cells(self.rows(), self.merged), 1):
            if cells.count("") < len(cells):
                yield number, GridRow(f"row {number}", [_cell(value) for value in cells])


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(part in _WORKBOOK_PARTS for part in archive.namelist())


def workbook_table(
    content: bytes, name: str, sheet: str | None, wanted: Sequence[str], *, fill_merged: bool = False
) -> Table:
    from python_calamine import CalamineError

    def unreadable(error: Exception) -> OpinexError:
        return OpinexError(
            f"{name} cannot be opened as a workbook ({error}). Save it again as XLSX without a password."
        )

    damage = (CalamineError, zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, RuntimeError)
    try:
        samples = [
            (each, rows)
            for each in _sheets(content, name, sheet, fill_merged=fill_merged)
            if (rows := [row for _, row in islice(each.grid(), _SHEET_SAMPLE_ROWS)])
        ]
    except OpinexError:
        raise
    except damage as error:
        raise unreadable(error) from None
    sheets = [each for each, _ in samples]
    if not sheets:
        return Table(name, [], iter(()))
    likely = [each for each, rows in samples if _has_text_column(rows, wanted)] if len(sheets) > 1 else sheets
    if len(likely) != 1:
        raise OpinexError(
            f"Several sheets of {name} could be meant: {listed([each.name for each in likely or sheets])}. "
            "Name one with `sheet=` where that can be given, or save it as a file of its own."
        )
    chosen, done = likely[0], 0
    if len(sheets) > 1:
        log.info("Reading the sheet %r of %s.", chosen.name, name)

    def grid() -> Iterator[GridRow]:
        nonlocal done
        try:
            for number, row in chosen.grid():
                done = number
                yield row
        except damage as error:
            raise unreadable(error) from None

    table = table_of_grid(grid(), name, wanted, separated=False)
    return replace(table, share_read=lambda: done / (chosen.height or _MAX_ROWS))


def _sheets(content: bytes, name: str, wanted: str | None, *, fill_merged: bool) -> Iterator[_Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sparse = False
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise OpinexError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV.")
        sparse = has_sparse_sheet(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    named = wanted and _sheet_named(wanted, workbook.sheet_names, name)
    for each in workbook.sheets_metadata:
        if not (each.name == named if named else each.visible == SheetVisibleEnum.Visible):
            continue
        if sparse and each.typ == SheetTypeEnum.WorkSheet:
            merged = merged_ranges(io.BytesIO(content), each.name) if fill_merged else []
            yield _Sheet(each.name, partial(sparse_rows, io.BytesIO(content), each.name), merged)
        elif (sheet := workbook.get_sheet_by_name(each.name)).height:
            merged = (sheet.merged_cell_ranges or []) if fill_merged else []
            # The ranges count from A1, and `iter_rows` may not.
            rows = partial(sheet.to_python, skip_empty_area=False) if fill_merged else sheet.iter_rows
            yield _Sheet(each.name, rows, merged, sheet.total_height + 1)


def _with_merged_cells(rows: Iterable[list[Any]], merged: Sequence[Merged]) -> Iterator[list[Any]]:
    """A cell that is merged over several rows stands in each of them."""
    waiting = sorted(merged, reverse=True)
    held: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(rows):
        while waiting and waiting[-1][0][0] == number:
            (_, column), (bottom, _) = waiting.pop()
            if column < len(row):
                held[column] = bottom, row[column]
        for column, (bottom, value) in list(held.items()):
            row.extend([""] * (column + 1 - len(row)))
            row[column] = value
            if bottom <= number:
                del held[column]
        yield row


def _has_text_column(sample: list[GridRow], wanted: Sequence[str]) -> bool:
    rows = [row for row in sample if row.filled]
    index = header_index(rows, wanted) if len(rows) > 1 else None
    header = [] if index is None else list(map(str, rows[index].filled))
    return set(map(comparable, wanted)) <= set(map(comparable, header)) if wanted else any(map(names_a_text, header))


def _sheet_named(wanted: str, sheets: list[str], name: str) -> str:
    for sheet in sheets:
        if comparable(sheet) == comparable(wanted):
            return sheet
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise OpinexError(f"{name} has no sheet {wanted!r}. Give `sheet=` one of: {listed(sheets)}.")


def _cell(value: Any) -> Any:
    # A workbook stores the 5 that was typed as 5.0.
    return int(value) if isinstance(value, float) and value.is_integer() else plain(value)


def parquet_table(file: BinaryIO, name: str) -> Table:
    from pyarrow import ArrowException, parquet

    def unreadable(error: Exception) -> OpinexError:
        return OpinexError(f"{name} cannot be read as Parquet ({str(error).strip()}). Copy the whole file again.")

    try:
        reader = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (ArrowException, OSError) as error:
        raise unreadable(error) from None
    columns, done = distinct_names(reader.schema_arrow.names), 0

    def rows() -> Iterator[Cells]:
        nonlocal done
        try:
            for batch in reader.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
                for values in zip(*map(_python_values, batch.columns), strict=True):
                    done += 1
                    yield Cells(f"row {done}", dict(zip(columns, map(plain, values), strict=True)))
        except (ArrowException, OSError) as error:
            raise unreadable(error) from None

    return Table(name, columns, rows(), lambda: done / max(reader.metadata.num_rows, 1))


def _python_values(column: Any) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):
        # Python's times have no nanoseconds.
        return list(column.cast("string").to_pylist())
