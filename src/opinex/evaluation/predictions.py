"""A file of predictions, lined up with its gold."""

from collections.abc import Sequence
from pathlib import Path

from opinex.errors import OpinexError
from opinex.evaluation.run_records import is_run_record, read_run_record
from opinex.labels.reading import read_labelled
from opinex.types import Example, Triplet

_SHOWN_CHARACTERS = 60


def read_predictions(path: Path, gold: Sequence[Example]) -> list[Sequence[Triplet]]:
    if is_run_record(path):
        record = read_run_record(path)
        try:
            return list(record.triplets(gold))
        except (ValueError, IndexError, KeyError):
            raise OpinexError(f"{path} does not fit this gold file. Give the test split of {record.dataset}.") from None
    predicted = read_labelled(path)
    if len(predicted) != len(gold):
        raise OpinexError(
            f"{path} has {len(predicted):,} texts and the gold has {len(gold):,}. "
            "Give one prediction per gold text, in the same order, even where nothing was found."
        )
    for number, (guess, answer) in enumerate(zip(predicted, gold, strict=True), 1):
        if guess.text.rstrip() != answer.text.rstrip():
            raise OpinexError(
                f"{path}, text {number}: {guess.text[:_SHOWN_CHARACTERS]!r} is not the gold's "
                f"{answer.text[:_SHOWN_CHARACTERS]!r}. Predict on the gold's own texts, in the same order."
            )
    return [example.triplets for example in predicted]
