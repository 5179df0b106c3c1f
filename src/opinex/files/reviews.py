"""An export's rows as reviews: a text and its other fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from opinex.files.tables.base import Cells, Table
from opinex.files.tables.names import comparable
from opinex.files.tables.text_column import with_text_columns
from opinex.types import MAX_TEXT_CHARACTERS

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
    table, columns = with_text_columns(table, wanted)
    chosen, keys_vary = list(table.text_columns), table.columns is None
    rows = (_review(number, cells, chosen, keys_vary=keys_vary) for number, cells in enumerate(table.rows, 1))
    return Reviews(rows, columns or chosen, chosen, table.share_read)


def _review(number: int, cells: Cells, chosen: list[str], *, keys_vary: bool) -> Review:
    if keys_vary and not all(column in cells.values for column in chosen):
        spelled = {comparable(key): key for key in cells.values}
        chosen = [column if column in cells.values else spelled.get(comparable(column), column) for column in chosen]
    values = [cells.values.get(column) for column in chosen]
    text = _BETWEEN_COLUMNS.join(str(value) for value in values if value not in (None, ""))
    if error := cells.error or text_problem(text, values):
        return Review(number, "", cells.values, f"{cells.place}: {error}")
    fields = dict(cells.values)
    if len(chosen) == 1:
        fields.pop(chosen[0], None)
    return Review(number, text, fields)


def text_problem(text: str, values: list[Any]) -> str | None:
    if any(isinstance(value, list | dict) for value in values):
        return "the text is a list or an object, not a string"
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}; split it"
    return None
