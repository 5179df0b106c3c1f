"""Reads a labelled file of any known format."""

import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from opinex.errors import OpinexError
from opinex.files.lines import decoded_lines, name_of, open_bytes
from opinex.files.tables import Reading, is_binary_table, table_of, unpacked
from opinex.files.tables.base import Cells, Table
from opinex.files.tables.markup import looks_like_xml
from opinex.labels.doccano import example_of_document
from opinex.labels.fences import without_fence
from opinex.labels.json_lines import example_of_record
from opinex.labels.label_studio import Unlabelled, example_of_task
from opinex.labels.problems import Labels, Problem
from opinex.labels.public_formats import asote_record, d1_record, indexed_line, memd_record
from opinex.labels.quadruples import ACOS_LINE, ASQP_LABELS, acos_line, asqp_line
from opinex.labels.sheet_columns import LABEL_COLUMNS, has_label_columns
from opinex.labels.sheets import read_sheet
from opinex.types import Example

log = logging.getLogger(__name__)

_Parser = Callable[[Any], Example]
_PARSER_BY_KEY: dict[str, _Parser] = {
    "triplets": example_of_record,
    "triples": d1_record,
    "quadruples": memd_record,
    "words": asote_record,
    "entities": example_of_document,
    "data": example_of_task,
}
_KNOWN = (
    "a sheet or JSON rows with Text, Aspect, Opinion and Sentiment, Label Studio's JSON, doccano's JSONL(relation), "
    "JSON Lines with `text` and `triplets`, ASTE-V2, D1, DMASTE, ASOTE, MEMD, ACOS and ASQP"
)
_SHEET = Reading(LABEL_COLUMNS, format="csv", fill_merged=True, encoding_fix="Save it as CSV UTF-8, or as XLSX.")
_JSON_OPENING = re.compile(r'\s*(\[)?\s*(?=\{\s*"|\]\s*$)')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_HEAD_LINES = 25
_SHOWN_WARNINGS = 5


def read_labelled(path: Path) -> list[Example]:
    """Refuses a file with an error, and logs its warnings."""
    labels, name = check_labelled(path), name_of(path)
    errors, warnings = ([each for each in labels.problems if each.is_warning is kind] for kind in (False, True))
    if errors:
        more = f" There are {len(errors) - 1} more; `opinex data check` lists all." if len(errors) > 1 else ""
        raise OpinexError(f"{name}, {errors[0].place}: {errors[0].message}{more}")
    for warning in warnings[:_SHOWN_WARNINGS]:
        log.warning("%s, %s: %s", name, warning.place, warning.message)
    if len(warnings) > _SHOWN_WARNINGS:
        log.warning("%s has %d more warnings; `opinex data check` lists all.", name, len(warnings) - _SHOWN_WARNINGS)
    return labels.examples


def check_labelled(path: Path) -> Labels:
    """Reads on past every problem that leaves the rest of the file readable."""
    name = name_of(path)
    with open_bytes(path) as file:
        content = unpacked(file.read(), name)
    labels = _read_table(content, path, _SHEET) if is_binary_table(content) else _read_text(content, path)
    if not labels.examples and all(each.is_warning for each in labels.problems):
        why = "has no finished task" if labels.problems else "is empty"
        raise OpinexError(f"{name} {why}. Give a file with labelled texts.")
    return labels


def _read_table(content: bytes, path: Path, reading: Reading) -> Labels:
    return read_sheet(table_of(io.BufferedReader(io.BytesIO(content)), path, reading))


def _read_text(content: bytes, path: Path) -> Labels:
    name = name_of(path)
    lines = without_fence(list(decoded_lines(io.BytesIO(content), name, fix=_SHEET.encoding_fix)))
    _refuse_xml(lines, name)
    if _is_sheet(lines, path):
        return _read_table("".join(lines).encode(), path, replace(_SHEET, encoding="utf-8"))
    return _read_records(lines, name)


def _refuse_xml(lines: list[str], name: str) -> None:
    if not looks_like_xml(lines[:_HEAD_LINES]):
        return
    if any("<sentences" in line for line in lines):
        raise OpinexError(
            f"{name} is SemEval's XML, which marks aspects and their sentiment but not the words of the opinion, so it "
            "gives no triplets. Use ASTE-V2, which adds them to SemEval's sentences; `opinex data download` fetches it."
        )
    raise OpinexError(f"{name} is XML, which is none of the labelled formats. Use one of these: {_KNOWN}.")


def _is_sheet(lines: list[str], path: Path) -> bool:
    head = [line.lower() for line in lines[:_HEAD_LINES] if line.strip()]
    is_json = path.suffix.lower() in (".json", ".jsonl") or _JSON_OPENING.match("".join(head))
    if not head or is_json or re.search(r"####\s*\[", head[0]) or any(map(ACOS_LINE.match, head)):
        return False
    return path.suffix.lower() in (".csv", ".tsv") or any("aspect" in line and "opinion" in line for line in head)


def _read_records(lines: list[str], name: str) -> Labels:
    labels, unlabelled = Labels(), []
    parser: _Parser | None = None
    records = list(_records(lines, name))
    first = next((record for _, record in records if isinstance(record, dict)), {})
    if "triplets" not in first and any(isinstance(each, dict) and has_label_columns(each) for _, each in records):
        return _read_flat_rows(records, name)
    for place, record in records:
        if isinstance(record, Problem):
            labels.problems.append(record)
            continue
        parser = parser or _parser_for(record, lines, f"{name}, {place}")
        if parser is example_of_task and isinstance(record, dict) and isinstance(record.get("id"), int):
            place = f"task {record['id']}"
        try:
            labels.add(parser(record), place)
        except Unlabelled:
            unlabelled.append(place)
        except ValueError as error:
            labels.problems.append(Problem(place, f"{error}. Correct or remove it."))
    if unlabelled:
        message = f"this task and {len(unlabelled) - 1} more are skipped or unfinished, and are left out."
        labels.problems.append(Problem(unlabelled[0], message, is_warning=True))
    if parser is asote_record:
        labels.merge_by_text()
    return labels


def _read_flat_rows(records: list[tuple[str, Any]], name: str) -> Labels:
    """A sheet in the form of JSON, where a row may leave out the keys that it has no value for."""
    blank = dict.fromkeys(key for _, record in records if isinstance(record, dict) for key in record)
    rows = (Cells(place, blank | record) for place, record in records if isinstance(record, dict))
    labels = read_sheet(Table(name, list(blank), rows))
    labels.problems[:0] = [
        record if isinstance(record, Problem) else Problem(place, "this is no JSON object. Correct or remove it.")
        for place, record in records
        if not isinstance(record, dict)
    ]
    return labels


def _parser_for(record: object, lines: list[str], place: str) -> _Parser:
    # The first lines may have no labels to tell the format by.
    if isinstance(record, str) and "####" in record:
        return asqp_line if any(map(ASQP_LABELS.search, lines)) else indexed_line
    if isinstance(record, str) and any(map(ACOS_LINE.match, lines[:_HEAD_LINES])):
        return acos_line
    for key, parser in _PARSER_BY_KEY.items():
        if isinstance(record, dict) and key in record:
            return parser
    if isinstance(record, dict) and "annotation_id" in record:
        raise OpinexError(f"{place}: this is Label Studio's JSON-MIN, which has no links. Export it as JSON.")
    if isinstance(record, dict) and "text" in record and isinstance(record.get("label"), list):
        raise OpinexError(
            f"{place}: this is doccano's plain JSONL, which has no links. "
            "Link each opinion to its aspect, and export it as JSONL(relation)."
        )
    raise OpinexError(f"{place}: this is in none of the labelled formats. Use one of these: {_KNOWN}.")


def _records(lines: list[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each record with its place: a line of text, or a value of a JSON Lines file or of a JSON array."""
    content = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    opening = _JSON_OPENING.match(content)
    if not opening:
        yield from ((f"line {number}", line) for number, line in enumerate(lines, 1) if line.strip())
        return
    decoder = json.JSONDecoder()
    in_array = bool(opening[1])
    end = len(content.rstrip().removesuffix("]" if in_array else ""))
    position, counted, line, number = opening.end(), 0, 1, 0
    while position < end:
        line += content.count("\n", counted, position)
        counted, number = position, number + 1
        place = f"line {line}, record {number}" if in_array else f"line {line}"
        try:
            record, position = decoder.raw_decode(content, position)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too large")
            record = Problem(place, f"this is not valid JSON ({reason}). Correct or remove it.")
            # In an array there is no telling where the next record starts.
            position = end if in_array else content.index("\n", position)
        yield place, record
        position = gap.end() if (gap := _BETWEEN_RECORDS.match(content, position)) else position
    if in_array and not content.rstrip().endswith("]"):
        raise OpinexError(f"{name} ends before its closing `]`. Copy the whole file again.")
