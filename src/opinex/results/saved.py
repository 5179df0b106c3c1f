"""Reads what `extract` wrote, in any of its formats, back as result records."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import msgspec

from opinex.errors import OpinexError
from opinex.files.spreadsheet_text import from_spreadsheet_text
from opinex.files.tables.base import Cells, Table, is_blank
from opinex.results import later_columns
from opinex.results.records import Record, StoredTriplet
from opinex.results.tables import CONTINUED, RESULT_TYPES, TOPIC_COLUMNS
from opinex.scoring.threshold import confident
from opinex.types import NO_MODEL, Triplet

log = logging.getLogger(__name__)

_RECORD_KEYS = {"text", "triplets"}
_SAMPLE_ROWS = 5000


class _TripletWithTopic(StoredTriplet):
    topic: Any = None
    subtopic: Any = None

    def checked(self, text: str) -> Triplet:
        return replace(super().checked(text), topic=_named(self.topic), subtopic=_named(self.subtopic))


class _StoredRecord(msgspec.Struct):
    row: int
    text: str
    triplets: list[_TripletWithTopic]
    fields: dict[str, Any] = {}
    model: Any = "unknown"
    error: Any = None
    file: Any = None
    language: Any = None
    unread: Any = None
    unsuited: Any = None


class Saved(NamedTuple):
    records: Iterator[Record]
    text_column: str = "text"


def saved_records(table: Table, min_confidence: float | None = None) -> tuple[Table, Saved | None]:
    """The table again, unread, or its records if it is saved output."""
    table, saved = _recognised(table)
    if saved is None or min_confidence is None:
        return table, saved
    kept = (replace(each, triplets=tuple(confident(each.triplets, min_confidence))) for each in saved.records)
    return table, saved._replace(records=kept)


def _recognised(table: Table) -> tuple[Table, Saved | None]:
    if table.columns is not None:
        return table, _from_rows(table) if {"row", *RESULT_TYPES} <= set(table.columns) else None
    first = list(islice(table.rows, 1))
    table = replace(table, rows=chain(first, table.rows))
    if first and first[0].values.keys() >= _RECORD_KEYS:
        return table, Saved(_checked({"row": n, **row.values}, row, table) for n, row in enumerate(table.rows, 1))
    return table, None


def _checked(values: dict[str, Any], row: Cells, table: Table) -> Record:
    try:
        if row.error:
            raise ValueError(row.error)
        # Not strict, since data frames write the offset 4 as 4.0.
        stored = msgspec.convert(values, _StoredRecord, strict=False)
        triplets = tuple(each.checked(stored.text) for each in stored.triplets)
    except ValueError as error:
        raise OpinexError(
            f"{table.name}, {row.place}: {error}. Run extract again, or give the export itself."
        ) from None
    problem, file = (str(each) if each else None for each in (stored.error, stored.file))
    language, model = _named(stored.language), str(stored.model)
    # A table has only the model's name to say so.
    unread = not triplets and bool(stored.unread or (language and model == NO_MODEL))
    unsuited = bool(later_columns.truth_of(stored.unsuited))
    return Record(stored.row, stored.text, stored.fields, model, triplets, problem, file, language, unread, unsuited)


def _named(cell: Any) -> str | None:
    return None if is_blank(cell) else str(cell)


def _from_rows(table: Table) -> Saved:
    rows: Iterator[Cells] = (row._replace(values=whole_cells(row.values)) for row in table.rows)
    sample: list[Cells] = []
    for row in islice(rows, _SAMPLE_ROWS):
        sample.append(row)
        if not is_blank(row.values["opinion"]):
            break
    if not sample:
        return Saved(iter(()))
    header = list(sample[0].values)
    later = later_columns.ours_in(header)
    inputs = [name for name in header if name not in ("row", *later.values(), *RESULT_TYPES)]
    added = set(header[header.index("model") :])
    text_column = _text_column(sorted(inputs, key=lambda name: name not in added), sample[-1])
    fields = [name for name in inputs if name != text_column]
    return Saved(_grouped(chain(sample, rows), table, text_column, fields, later), text_column)


def _grouped(
    rows: Iterator[Cells], table: Table, text_column: str, fields: Sequence[str], later: Mapping[str, str]
) -> Iterator[Record]:
    seen = set()
    for number, group in groupby(rows, key=lambda row: row.values["row"]):
        first, *more = group
        if number in seen:
            raise OpinexError(
                f"{table.name}, {first.place}: the lines of one review lie apart. Sort it by `row` again."
            )
        seen.add(number)
        record = {
            "row": whole_number(number),
            "text": str(first.values.get(text_column) or ""),
            "fields": {name: first.values[name] for name in fields},
            "model": first.values["model"],
            "triplets": [_triplet(row.values, later) for row in (first, *more) if not is_blank(row.values["opinion"])],
            "error": first.values["error"] or None,
            **{name: first.values[later[name]] for name in ("language", "unsuited") if name in later},
        }
        yield _checked(record, first, table)


def whole_cells(values: dict[str, Any]) -> dict[str, Any]:
    """Joins what the writer spread over several columns, and takes its formula guards off."""
    cells: dict[str, Any] = {}
    for name, value in values.items():
        if continued := re.fullmatch(rf"(.*){re.escape(CONTINUED)}(_\d+)?", name):
            cells[continued[1]] = f"{cells.get(continued[1], '')}{value}"
        else:
            cells[name] = value
    bare = {name: from_spreadsheet_text(value) if isinstance(value, str) else value for name, value in cells.items()}
    if bare == cells:
        return cells
    # We guard only CSV and TSV, whose cells are all strings. But a spreadsheet may have saved those as XLSX.
    if _offsets_fit(bare) != _offsets_fit(cells):
        return bare if _offsets_fit(bare) else cells
    return cells if isinstance(cells.get("row"), int | float) else bare


def _offsets_fit(cells: dict[str, Any]) -> bool:
    start, end = (whole_number(cells.get(f"opinion_{edge}")) for edge in ("start", "end"))
    if not (isinstance(start, int) and isinstance(end, int)):
        return False
    opinion = str(cells.get("opinion"))
    inputs = (str(value) for name, value in cells.items() if name not in RESULT_TYPES)
    return len(opinion) == end - start and any(text.startswith(opinion, start) for text in inputs)


def _text_column(inputs: Sequence[str], row: Cells) -> str:
    """The column that the offsets point into. Later `inputs` win, as the joined text of several stands last."""
    opinion = _span(row.values, "opinion")
    for name in reversed(inputs):
        if (
            opinion
            and isinstance(opinion["start"], int)
            and str(row.values[name]).startswith(opinion["text"], opinion["start"])
        ):
            return name
    return max(inputs, key=lambda name: len(str(row.values[name])), default="text")


def _triplet(values: dict[str, Any], later: Mapping[str, str]) -> dict[str, Any]:
    confidence, request_name = _decimal(values["confidence"]), later.get("request")
    spans = {role: _span(values, role) for role in ("aspect", "opinion")}
    request = later_columns.truth_of(values[request_name]) if request_name else None
    if request_name and request is None and values["sentiment"] == "negative":
        unclear = str(values[request_name])[:40]
        log.warning(
            "Row %s: %r in %r is neither yes nor no, so it is a complaint.", values["row"], unclear, request_name
        )
    topics = {name: values[later[name]] for name in TOPIC_COLUMNS if name in later}
    return {**spans, "sentiment": values["sentiment"], "confidence": confidence, "request": request, **topics}


def _span(values: dict[str, Any], role: str) -> dict[str, Any] | None:
    if is_blank(values[role]):
        return None
    return {"text": str(values[role]), **{edge: whole_number(values[f"{role}_{edge}"]) for edge in ("start", "end")}}


def whole_number(cell: Any) -> Any:
    """Left as it is where it is none, for the record's check to name."""
    match = re.fullmatch(r"(\d{1,18})(\.0)?", str(cell))
    return int(match[1]) if match else cell


def _decimal(cell: Any) -> Any:
    written = str(cell).replace(",", ".")
    return float(written) if re.fullmatch(r"\d+(\.\d+)?", written) else cell or 1.0
