"""The report as tables: one of its findings, and one of its topics."""

import csv
import io
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from opinex.errors import OpinexError
from opinex.files.output import replacing
from opinex.files.reviews import Reviews
from opinex.files.spreadsheet_text import as_spreadsheet_text
from opinex.report.analysis import reason_to_leave_out
from opinex.results.records import Record, record_line, record_of_line
from opinex.results.tables import TABLE_WRITERS, TOPIC_COLUMNS, ResultTable
from opinex.topics.codebook import Placement

SUMMARY_TABLES = (".csv", ".xlsx")
_COUNTS = ("reviews", "positive", "negative", "requests")
_NET = ("net", "net_low", "net_high")
_COST, _TREND = ("points", "low", "high", "overall"), ("direction", "earlier", "later")
_COMPARED = ("a", "b", "share_a", "share_b", "difference", "low", "high", "p", "clear")


class FindingTable:
    """Keeps every row in a temporary file, for as long as the report lives. The file is open only while in use."""

    def __init__(self, header: Reviews) -> None:
        self._columns = header.columns, header.text_columns
        self.placements: Sequence[Placement] = ()
        self._make_file()

    def _make_file(self) -> None:
        descriptor, name = tempfile.mkstemp(prefix="opinex-findings-")
        os.close(descriptor)
        self._file = Path(name)
        weakref.finalize(self, _delete, self._file, os.getpid())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_file": b"".join(self._lines())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_file()
        self._file.write_bytes(state["_file"])

    def keeping(self, records: Iterable[Record]) -> Iterator[Record]:
        file = self._file.open("wb")
        try:
            for record in records:
                file.write(record_line(record).encode())
                yield record
            file.flush()
        finally:
            # On a full disk, closing fails as the writing did.
            with suppress(OSError):
                file.close()

    def _lines(self) -> Iterator[bytes]:
        try:
            with self._file.open("rb") as file:
                yield from file
        except FileNotFoundError:
            raise OpinexError(f"The report's temporary file {self._file} is gone. Make the report again.") from None

    def _records(self) -> Iterator[Record]:
        placements = iter(self.placements)
        for record in map(record_of_line, self._lines()):
            counted = () if reason_to_leave_out(record) else record.triplets
            yield replace(record, triplets=tuple(replace(each, **next(placements)._asdict()) for each in counted))

    def _table(self) -> ResultTable:
        return ResultTable(self._records, Reviews(iter(()), *self._columns), TOPIC_COLUMNS)

    def rows(self) -> Iterator[dict[str, Any]]:
        table = self._table()
        return (dict(zip(table.header, row, strict=True)) for row in table.rows())

    def write(self, path: Path) -> None:
        suffix = path.suffix.lower()
        with replacing(path, backup=None if suffix == ".parquet" else "if_edited") as target:
            TABLE_WRITERS[suffix](self._table(), target)


def _delete(file: Path, owner: int) -> None:
    # A forked process must leave its parent's file alone.
    if os.getpid() == owner:
        with suppress(OSError):
            file.unlink()


def topic_rows(summary: dict[str, Any]) -> list[dict[str, Any]]:
    return [_topic_row(topic, summary) for topic in summary["topics"]]


def _topic_row(topic: dict[str, Any], summary: dict[str, Any]) -> dict[str, Any]:
    """An empty `topic` gives the header."""
    name, analysed = topic.get("name"), summary["with_findings"] + summary["without_findings"]
    ranks = {entry["topic"]: rank for rank, entry in enumerate(summary["fix_first"], 1)}
    row = {
        "topic": name,
        **{key: topic.get(key) for key in _COUNTS},
        "complaint_share": topic and topic["negative"] / analysed,
        **{key: topic.get(key) for key in (*_NET, "general")},
        "fix_first": ranks.get(name),
        **{f"cost_{key}": (topic.get("cost") or {}).get(key) for key in _COST},
        **{f"trend_{key}": (topic.get("trend") or {}).get(key) for key in _TREND},
        "subtopics": "; ".join(each["name"] for each in topic.get("subtopics", ())),
        **{key: "; ".join(each["phrase"] for each in topic.get(key, ())) for key in ("praise", "complaints")},
    }
    if compared := summary["compare"]:
        own: dict[str, Any] = next((each for each in compared["topics"] if each["name"] == name), {})
        row |= {f"compare_name_{side}": compared[side]["name"] for side in "ab"}
        row |= {f"compare_{key}": own.get(key) for key in _COMPARED}
    return row


def write_topic_table(summary: dict[str, Any], path: Path) -> None:
    lines = [list(_topic_row({}, summary)), *(list(map(_cell, row.values())) for row in topic_rows(summary))]
    with replacing(path, backup="if_edited") as target:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(lines, target)
        else:
            # Excel reads UTF-8 only after a byte order mark.
            with target.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(map(as_spreadsheet_text, line) for line in lines)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="replace").decode() or None
    return float(f"{value:.4g}") if isinstance(value, float) else value


def _write_workbook(lines: Sequence[Sequence[Any]], path: Path) -> None:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet("topics"), workbook.add_format({"bold": True})
        # Otherwise a text may become a formula or a link.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line, None if number else bold)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    path.write_bytes(content.getvalue())
