"""The binary formats: workbooks, which are read whole, and Parquet, which streams."""

import io
import logging
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells, Table, distinct_names, plain
from opinex.files.tables.header import GridRow, header_index, table_of_grid
from opinex.files.tables.names import comparable, listed, names_a_text

log = logging.getLogger(__name__)

_SHEET_SAMPLE_ROWS = 50
MAX_UNPACKED_BYTES = 4 * 2**30
_PARQUET_BATCH_ROWS = 512


def workbook_table(file: BinaryIO, name: str, sheet: str | None, wanted: Sequence[str], *, fill_merged: bool) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(file.read())
    try:
        parts = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise OpinexError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV.")
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        if sheet:
            names = [_sheet_named(sheet, workbook.sheet_names, name)]
        else:
            names = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [each for each in map(workbook.get_sheet_by_name, names) if each.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise OpinexError(
            f"{name} cannot be opened as a workbook ({error}). Unpack it if it is an archive, or save it again "
            "as XLSX without a password."
        ) from None
    if not sheets:
        return Table(name, [], iter(()))
    likely = [each for each in sheets if _has_text_column(each, wanted)] if len(sheets) > 1 else sheets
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
        for done, cells in enumerate(_with_merged_cells(chosen) if fill_merged else chosen.iter_rows(), 1):
            yield GridRow(f"row {done}", [_cell(value) for value in cells])

    return replace(table_of_grid(grid(), name, wanted), share_read=lambda: done / (chosen.total_height + 1))


def _with_merged_cells(sheet: Any) -> list[list[Any]]:
    """A cell that is merged over several rows stands in each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _has_text_column(sheet: Any, wanted: Sequence[str]) -> bool:
    rows = [row for cells in sheet.to_python(nrows=_SHEET_SAMPLE_ROWS) if (row := GridRow("", cells)).filled]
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
