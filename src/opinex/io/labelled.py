"""Reads a labelled file of any known format."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from opinex.errors import OpinexError
from opinex.io.lines import decoded_lines, name_of, open_bytes
from opinex.io.public_formats import asote_record, d1_record, indexed_line, memd_record
from opinex.io.records import example_of_record
from opinex.types import Example

_Parser = Callable[[Any], Example]
_PARSER_BY_KEY: dict[str, _Parser] = {
    "triplets": example_of_record,
    "triples": d1_record,
    "quadruples": memd_record,
    "words": asote_record,
}
_KNOWN = "ASTE-V2, D1, DMASTE, ASOTE, MEMD and JSON Lines with `text` and `triplets`"
_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def read_labelled(path: Path) -> list[Example]:
    name = name_of(path)
    with open_bytes(path) as file:
        lines = list(decoded_lines(file, name))
    parser: _Parser | None = None
    examples = []
    for place, record in _records(lines, name):
        try:
            parser = parser or _parser_for(record)
            examples.append(parser(record))
        except ValueError as error:
            raise OpinexError(f"{name}, {place}: {error}. Correct or remove it.") from None
    if not examples:
        raise OpinexError(f"{name} is empty. Give a file with labelled texts.")
    return _merged_by_text(examples) if parser is asote_record else examples


def _parser_for(record: object) -> _Parser:
    if isinstance(record, str) and "####" in record:
        return indexed_line
    for key, parser in _PARSER_BY_KEY.items():
        if isinstance(record, dict) and key in record:
            return parser
    raise ValueError(f"this is in none of the labelled formats, which are {_KNOWN}")


def _records(lines: list[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each record with its place: a line of text, or a value of a JSON Lines file or of a JSON array."""
    content = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    opening = re.match(r'\s*(\[)?\s*(?=\{\s*"|\]\s*$)', content)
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
            raise OpinexError(f"{name}, {place}: this is not valid JSON ({reason}). Correct or remove it.") from None
        yield place, record
        position = gap.end() if (gap := _BETWEEN_RECORDS.match(content, position)) else position
    if in_array and not content.rstrip().endswith("]"):
        raise OpinexError(f"{name} ends before its closing `]`. Copy the whole file again.")


def _merged_by_text(examples: list[Example]) -> list[Example]:
    merged: dict[str, Example] = {}
    for example in examples:
        earlier = merged[example.text].triplets if example.text in merged else ()
        merged[example.text] = replace(example, triplets=earlier + example.triplets)
    return list(merged.values())
