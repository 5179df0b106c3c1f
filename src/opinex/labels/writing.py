"""Writes labels, or suggestions for them, in the form that the file's name asks for."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opinex.errors import OpinexError
from opinex.files.output import STDOUT, replacing, write_text
from opinex.files.reviews import Reviews
from opinex.labels.json_lines import label_record
from opinex.labels.label_studio import configuration_for, task_of
from opinex.results.records import Record, json_line
from opinex.results.tables import TABLE_WRITERS, ResultTable
from opinex.text.messages import counted
from opinex.types import Example

log = logging.getLogger(__name__)

_SUFFIXES = (".jsonl", ".json", *TABLE_WRITERS)


class Origin(NamedTuple):
    """Where a text came from, and which model guessed its labels."""

    row: int
    model: str
    language: str | None = None


def check_label_name(path: Path) -> None:
    if path != STDOUT and path.suffix.lower() not in _SUFFIXES:
        raise OpinexError(
            f"Labels cannot be written as {path.name}. End the name in .xlsx or .csv for a spreadsheet, "
            ".json for Label Studio, or .jsonl."
        )


def write_labels(path: Path, examples: Sequence[Example], origins: Sequence[Origin]) -> None:
    suffix, texts = path.suffix.lower(), list(zip(examples, origins, strict=True))
    if suffix == ".json":
        tasks = [task_of(each.text, each.triplets, origin.model) for each, origin in texts]
        write_text(path, [json.dumps(tasks, indent=1), "\n"], backup="if_different")
    elif suffix in TABLE_WRITERS:
        records = [
            Record(row, each.text, {}, model, each.triplets, language=language)
            for each, (row, model, language) in texts
        ]
        with replacing(path, backup="if_different") as target:
            TABLE_WRITERS[suffix](ResultTable(lambda: records, Reviews(iter(()))), target)
    else:
        write_text(path, (json_line(label_record(example)) for example in examples), backup="if_different")
    log.info("Wrote %s to %s.", counted(len(examples), "text"), "standard output" if path == STDOUT else path)
    if suffix == ".json":
        _write_configuration(path, configuration_for(each.text for each in examples))


def _write_configuration(tasks: Path, content: str) -> None:
    configuration = tasks.with_suffix(".xml")
    if not configuration.exists():
        write_text(configuration, [content])
    elif configuration.read_bytes() != content.encode():
        log.warning("%s was there already, and is kept. Delete it and run this again to get ours.", configuration)
    log.info("In Label Studio, paste %s as the labelling interface, and import %s.", configuration, tasks)
