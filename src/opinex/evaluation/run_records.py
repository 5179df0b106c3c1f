"""Run records: one JSON file per finished run of an experiment."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from opinex.errors import OpinexError
from opinex.files.output import write_text
from opinex.text.segments import span_over, words_of, words_under
from opinex.types import SENTIMENT_OF_TAG, Example, Triplet

_TAG_OF_SENTIMENT = {sentiment: tag for tag, sentiment in SENTIMENT_OF_TAG.items()}
_IMPLICIT = (-1, -1)
_Indexed = tuple[int, int, int, int, str]


class RunRecord(msgspec.Struct):
    """The keys that are read back; docs/research/reproducing.md lists them all."""

    arch: str
    encoder: str
    dataset: str
    variant: str
    seed: int
    dev_f1: float
    test_f1: float
    predictions: list[list[_Indexed]]
    schedule: str
    test_scores: dict[str, Any]
    decodings: dict[str, dict[str, Any]]
    authors_protocol: dict[str, Any] | None = None

    def triplets(self, examples: Sequence[Example]) -> list[list[Triplet]]:
        """The predictions as spans of the test set that they were made on."""
        return [
            [
                Triplet(
                    None if each[:2] == _IMPLICIT else span_over(each[:2], words, example.text),
                    span_over(each[2:4], words, example.text),
                    SENTIMENT_OF_TAG[each[4]],
                )
                for each in found
            ]
            for example, found in zip(examples, self.predictions, strict=True)
            for words in [words_of(example)]
        ]


def word_indexed(example: Example, triplets: Sequence[Triplet]) -> list[list[int | str]]:
    words = words_of(example)
    return [
        [
            *(index for span in (t.aspect, t.opinion) for index in (span and words_under(span, words)) or _IMPLICIT),
            _TAG_OF_SENTIMENT[t.sentiment],
        ]
        for t in triplets
    ]


def write_run_record(record: dict[str, Any], path: Path) -> None:
    """A line per key, so that the head of the file can be read by eye."""
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in record.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, ["{\n", ",\n".join(lines), "\n}\n"])


def is_run_record(path: Path) -> bool:
    try:
        return path.is_file() and "predictions" in msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return False


def read_run_record(path: Path) -> RunRecord:
    try:
        return msgspec.json.decode(path.read_bytes(), type=RunRecord)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise OpinexError(f"{path} is no run record ({error}). Move it away, or run it again.") from None
