"""The arguments that say how a file is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from opinex.errors import OpinexError

TextFormat = Literal["csv", "json", "text"]

_ENCODING_FIX = "Name its encoding: `encoding='cp1252'` for Excel's CSV, `encoding='utf-16'` for its Unicode text."


@dataclass(frozen=True)
class Reading:
    """What the user said about a file. `columns` also helps to find the header."""

    columns: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    format: TextFormat | None = None
    fill_merged: bool = False
    encoding_fix: str = _ENCODING_FIX

    @classmethod
    def of(
        cls,
        column: str | Sequence[str] | None,
        encoding: str | None,
        sheet: str | int | None,
        format: TextFormat | None,
    ) -> Self:
        """From a job's arguments."""
        if format not in (None, *get_args(TextFormat)):
            raise OpinexError(f"`format=` must be one of {', '.join(get_args(TextFormat))}, not {format!r}.")
        columns = [column] if isinstance(column, str) else list(column or ())
        return cls(columns, encoding or None, None if sheet is None else str(sheet), format)
