"""Result records as a table with one row per triplet: CSV, TSV, XLSX or Parquet."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from opinex.files.output import write_through_temporary_folder
from opinex.files.reviews import Reviews
from opinex.files.spreadsheet_text import as_spreadsheet_text
from opinex.files.tables.base import distinct_names
from opinex.results import later_columns
from opinex.results.records import Record
from opinex.types import NO_MODEL, Triplet

# What a spreadsheet's cell holds. Longer values are written once per review, not once per triplet.
CELL_CHARACTERS = 32_767
_SHEET_ROWS = 1_048_576
_PARQUET_GROUP_ROWS = 5_000
TRIPLET_TYPES: dict[str, type] = {
    **dict.fromkeys(("aspect", "opinion", "sentiment"), str),
    "confidence": float,
    **dict.fromkeys(("aspect_start", "aspect_end", "opinion_start", "opinion_end"), int),
}
RESULT_TYPES: dict[str, type] = {**TRIPLET_TYPES, "model": str, "error": str}
TOPIC_COLUMNS = ("topic", "subtopic")
CONTINUED = " (continued)"


def triplet_cells(triplet: Triplet | None) -> list[Any]:
    """The values of `TRIPLET_TYPES`. A review without a triplet gets empty cells."""
    if not triplet:
        return [None] * len(TRIPLET_TYPES)
    aspect, opinion = triplet.aspect, triplet.opinion
    found = [aspect and aspect.text, opinion.text, triplet.sentiment, triplet.confidence]
    return [*found, aspect and aspect.start, aspect and aspect.end, opinion.start, opinion.end]


@dataclass
class _Column:
    types: set[type] = field(default_factory=set)
    longest: int = 0


class ResultTable:
    """Goes through the records once to learn their columns, and again for each use of `rows`."""

    def __init__(
        self, records: Callable[[], Iterable[Record]], source: Reviews, topic_columns: Sequence[str] = ()
    ) -> None:
        """`topic_columns` are those of `TOPIC_COLUMNS` that the table should have."""
        self._records, self._topic_columns = records, topic_columns
        self._text_column = source.text_columns[0] if len(source.text_columns) == 1 else None
        self._inputs: dict[str | None, _Column] = {name: _Column() for name in (*source.columns, self._text_column)}
        self._marks_unsuited = False
        for record in records():
            self._marks_unsuited |= record.unsuited
            for name, value in self._input_cells(record).items():
                column = self._inputs.setdefault(name, _Column())
                if value not in (None, ""):
                    column.types.add(type(value))
                    column.longest = max(column.longest, _utf16_length(str(value)))
        own = {"row", *RESULT_TYPES, *(() if self._text_column else ["text"])}
        inputs = ["text" if name is None else f"input_{name}" if name.lower() in own else name for name in self._inputs]
        later = {"request": bool, "language": str, **dict.fromkeys(topic_columns, str)}
        later |= {"unsuited": bool} if self._marks_unsuited else {}
        names = ["row", *inputs, *RESULT_TYPES, *(later_columns.name_beside(inputs, name) for name in later)]
        self.header = [_encodable(name) for name in distinct_names(names)]
        self.columns = [
            _Column({int}),
            *self._inputs.values(),
            *(_Column({kind}) for kind in (*RESULT_TYPES.values(), *later.values())),
        ]

    def _input_cells(self, record: Record) -> dict[str | None, Any]:
        cells: dict[str | None, Any] = {self._text_column: record.text}
        cells.update(record.fields.items())
        return {name: _cell(value) for name, value in cells.items()}

    def rows(self) -> Iterator[list[Any]]:
        for record in self._records():
            cells = self._input_cells(record)
            inputs = [cells.get(name) for name in self._inputs]
            model = NO_MODEL if record.unread else record.model
            for triplet in record.triplets or [None]:
                found = [*triplet_cells(triplet), model, record.error, triplet and triplet.request, record.language]
                found += [triplet and getattr(triplet, name) for name in self._topic_columns]
                found += [record.unsuited] if self._marks_unsuited else []
                yield [record.row, *inputs, *map(_cell, found)]
                inputs = [
                    None if isinstance(value, str) and len(value) > CELL_CHARACTERS else value for value in inputs
                ]


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    # Past 2^53 a spreadsheet would round it; such numbers are identifiers.
    if isinstance(value, int) and abs(value) >= 2**53:
        return str(value)
    return _encodable(value) if isinstance(value, str) else value


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _write_delimited(table: ResultTable, path: Path, separator: str) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(as_spreadsheet_text, table.header))
        writer.writerows(map(as_spreadsheet_text, row) for row in table.rows())


def _write_workbook(table: ResultTable, path: Path) -> None:
    """What does not fit a cell goes on in the next column, and what does not fit a sheet on the next sheet."""
    import xlsxwriter

    # Excel counts UTF-16 units, of which a character can take two.
    part = CELL_CHARACTERS // 2
    parts = [1 if column.longest <= CELL_CHARACTERS else column.longest // part + 1 for column in table.columns]
    header = [
        name + CONTINUED if more else name
        for name, count in zip(table.header, parts, strict=True)
        for more in range(count)
    ]
    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "use_zip64": True,
        "tmpdir": path.parent,
    }
    workbook = xlsxwriter.Workbook(path, options)

    def new_sheet() -> Any:
        sheet = workbook.add_worksheet()
        # write() would still take "{=...}" for an array formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
        sheet.write_row(0, 0, header, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        widths = (
            min(max(column.longest, 16), 80)
            for column, count in zip(table.columns, parts, strict=True)
            for _ in range(count)
        )
        for index, width in enumerate(widths):
            sheet.set_column(index, index, width)
        return sheet

    sheet, line = new_sheet(), 1
    for row in table.rows():
        if line == _SHEET_ROWS:
            sheet, line = new_sheet(), 1
        cells: list[Any] = []
        for value, count in zip(row, parts, strict=True):
            text = "" if value is None or count == 1 else str(value)
            cells += [value] if count == 1 else [text[start : start + part] for start in range(0, count * part, part)]
        sheet.write_row(line, 0, cells)
        line += 1
    try:
        workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _write_parquet(table: ResultTable, path: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    arrow_types = {
        int: pyarrow.int64(),
        float: pyarrow.float64(),
        bool: pyarrow.bool_(),
        str: pyarrow.string(),
    }
    kinds = [
        float if column.types == {int, float} else next(iter(column.types)) if len(column.types) == 1 else str
        for column in table.columns
    ]
    schema = pyarrow.schema([(name, arrow_types[kind]) for name, kind in zip(table.header, kinds, strict=True)])
    rows = table.rows()
    with parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _PARQUET_GROUP_ROWS)):
            arrays = [
                [None if value is None or (value == "" and kind is not str) else kind(value) for value in values]
                for kind, values in zip(kinds, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(arrays, schema=schema))


TABLE_WRITERS: dict[str, Callable[[ResultTable, Path], None]] = {
    ".csv": lambda table, path: _write_delimited(table, path, ","),
    ".tsv": lambda table, path: _write_delimited(table, path, "\t"),
    ".xlsx": lambda table, path: write_through_temporary_folder(path, lambda draft: _write_workbook(table, draft)),
    ".parquet": _write_parquet,
}
