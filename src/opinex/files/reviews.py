"""An export's rows as reviews: a text and its other fields."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from opinex.files.tables.base import Cells, Table
from opinex.files.tables.names import column_named, comparable, listed
from opinex.files.tables.text_column import find_text_column
from opinex.types import MAX_TEXT_CHARACTERS

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 200
# A blank line, so that no sentence runs from one column into the next.
_BETWEEN_COLUMNS = "\n\n"


@dataclass(frozen=True, slots=True)
class Review:
    row: int
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Reviews:
    """`columns` are those known before the end of the file, and `text_columns` is a part of them."""

    rows: Iterator[Review]
    columns: Sequence[str] = ("text",)
    text_columns: Sequence[str] = ("text",)
    share_read: Callable[[], float] | None = None


def reviews_of(table: Table, wanted: Sequence[str]) -> Reviews:
    sample = _sample(table, wanted)
    columns = table.columns or list(dict.fromkeys(key for row in sample if not row.error for key in row.values))
    if not columns:
        chosen = ["text"]
    elif wanted:
        chosen = list(dict.fromkeys(column_named(name, columns, table.name) for name in wanted))
    else:
        chosen = [find_text_column(columns, sample, table.name)]
        if chosen != ["text"] or len(columns) > 1:
            log.info("Reading the column %s of %s; `column=` picks another.", listed(chosen), table.name)
    numbered = enumerate(chain(sample, table.rows), 1)
    rows = (_review(number, cells, chosen, keys_vary=table.columns is None) for number, cells in numbered)
    return Reviews(rows, columns or chosen, chosen, table.share_read)


def _sample(table: Table, wanted: Sequence[str]) -> list[Cells]:
    """As few rows as the choice needs, so that a slow pipe gets its first results."""
    if table.columns is not None:
        return [] if wanted or len(table.columns) == 1 else list(islice(table.rows, _SAMPLE_ROWS))
    sample, missing = [], {comparable(name) for name in wanted}
    for row in islice(table.rows, _SAMPLE_ROWS):
        sample.append(row)
        missing -= set(map(comparable, row.values))
        if wanted and not missing:
            break
    return sample


def _review(number: int, cells: Cells, chosen: list[str], *, keys_vary: bool) -> Review:
    if keys_vary:
        spelled = {comparable(key): key for key in cells.values}
        chosen = [column if column in cells.values else spelled.get(comparable(column), column) for column in chosen]
    values = [cells.values.get(column) for column in chosen]
    text = _BETWEEN_COLUMNS.join(str(value) for value in values if value not in (None, ""))
    if error := cells.error or text_problem(text, values):
        return Review(number, "", cells.values, f"{cells.place}: {error}")
    return Review(number, text, {key: value for key, value in cells.values.items() if [key] != chosen})


def text_problem(text: str, values: list[Any]) -> str | None:
    if any(isinstance(value, list | dict) for value in values):
        return "the text is a list or an object, not a string"
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}; split it"
    return None
