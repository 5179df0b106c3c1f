"""Sheets with a stray cell far from the rest, for which calamine would fill all the space between."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a range's first cell and of its last, counted from 0."""

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_HEAD_BYTES = 4096
_FEW_CELLS = 1_000_000


def has_sparse_sheet(archive: zipfile.ZipFile) -> bool:
    """A filled cell takes some 20 bytes, so a sheet with more cells than bytes is nearly all empty."""
    for part in archive.infolist():
        if part.filename.startswith("xl/worksheets/") and part.filename.endswith(".xml"):
            with archive.open(part) as file:
                corner = _DIMENSION.search(file.read(_HEAD_BYTES))
            if corner:
                width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > max(part.file_size, _FEW_CELLS):
                    return True
    return False


def merged_ranges(content: BinaryIO, sheet: str) -> list[Merged]:
    """openpyxl tells them only of a workbook that it loads whole, but it then holds just the cells that exist."""
    from openpyxl import load_workbook

    ranges = load_workbook(content, keep_links=False)[sheet].merged_cells.ranges
    return [((each.min_row - 1, each.min_col - 1), (each.max_row - 1, each.max_col - 1)) for each in ranges]


def sparse_rows(content: BinaryIO, sheet: str) -> Iterator[list[Any]]:
    """Each row up to its own last cell, with values as calamine gives them. It is slower, cell for cell."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def cell(value: Any) -> Any:
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return value.date()
        return "" if value is None else unescape(value) if isinstance(value, str) else value

    cells = load_workbook(content, read_only=True, data_only=True, keep_links=False)[sheet]
    cells.reset_dimensions()
    for row in cells.iter_rows(values_only=True):
        yield list(map(cell, row))
