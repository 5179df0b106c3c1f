"""Finds the column that holds the reviews, by its name and its content."""

import re
from collections.abc import Sequence

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells
from opinex.files.tables.names import listed, names_a_text, names_something_else

_WORD = re.compile(r"[^\W\d_]+(?![^\s.,!?;:)\"'’-])|[\u3040-\u9fff]")
_COUNTED_CHARACTERS = 2000
# A column wins on its content only when it has this many times the next one's words.
_CLEAR_LEAD = 3
# A likely name wins unless another column has this many times its words.
_NAME_ADVANTAGE = 6


def find_text_column(columns: Sequence[str], sample: Sequence[Cells], table: str) -> str:
    if len(columns) == 1:
        return columns[0]
    words = {column: _fresh_words(column, sample) for column in columns}
    ranked = sorted(columns, key=lambda column: -words[column])
    likely = [column for column in ranked if not names_something_else(column) and words[column]] or ranked
    named = [
        column for column in likely if names_a_text(column) and _NAME_ADVANTAGE * words[column] >= words[likely[0]]
    ]
    candidates = named or [column for column in likely if words[column] > len(sample) / 2]
    # With no words to go by, as in a file of empty reviews, the name alone decides.
    candidates = candidates or [column for column in columns if names_a_text(column)]
    rivals = [column for column in candidates if _CLEAR_LEAD * words[column] >= words[candidates[0]]]
    if len(rivals) == 1:
        return rivals[0]
    if rivals:
        raise OpinexError(
            f"Several columns of {table} could hold the reviews: {listed(rivals)}. "
            "Choose with `column=`; repeat it to read more than one."
        )
    raise OpinexError(f"No column of {table} looks like reviews. Give `column=` one of: {listed(columns)}.")


def _fresh_words(column: str, sample: Sequence[Cells]) -> int:
    """Words in the column's distinct values: a product's title may be long, but it repeats."""
    values = {value[:_COUNTED_CHARACTERS] for row in sample if isinstance(value := row.values.get(column), str)}
    return sum(len(_WORD.findall(value)) for value in values if not re.fullmatch(r"\S*[/@_]\S*", value))
