"""A DataFrame of reviews to a DataFrame of triplets."""

from collections.abc import Hashable
from warnings import warn

from opinex.errors import OpinexError, requires_extra
from opinex.extractor import FAST_WHEN_LOADED, Extractor
from opinex.files.tables.names import column_named
from opinex.results import later_columns
from opinex.results.tables import TRIPLET_TYPES, triplet_cells
from opinex.text.messages import counted

with requires_extra("pandas", "opinex.integrations.pandas"):
    import pandas

    from opinex.integrations.cells import cell_texts

__all__ = ["extract_frame"]

_DTYPES = {str: "string", int: "Int64", float: "float64", bool: "boolean"}


def extract_frame(
    frame: pandas.DataFrame, column: Hashable, extractor: Extractor | None = None, *, fast: bool = False
) -> pandas.DataFrame:
    """Finds the triplets in a column of a DataFrame.

    Args:
        frame: The reviews.
        column: The column that holds their texts.
        extractor: A loaded model. By default each text goes to the bundled model for its language.
        fast: Whether to read English with the fast model, as for `load`.

    Returns:
        One row per triplet, under its review's index label. A review without triplets keeps one empty row.
    """
    if extractor and fast:
        raise OpinexError(FAST_WHEN_LOADED)
    cells = cell_texts(_column(frame, column))
    for label, (_, problem) in zip(frame.index, cells, strict=True):
        if problem:
            raise OpinexError(f"The row {label!r} of the column {column!r} cannot be read: {problem}.")
    if not frame.index.is_unique:
        warn("The index has repeated labels, so a join on it would mix reviews up. Use reset_index().", stacklevel=2)
    places, rows, unread = [], [], []
    for place, result in enumerate((extractor or Extractor(fast=fast)).stream([text for text, _ in cells])):
        unread += [result.language] * result.unread
        for triplet in result or [None]:
            places.append(place)
            rows.append([*triplet_cells(triplet), triplet and triplet.request, result.language])
    if unread:
        languages = ", ".join(map(str, dict.fromkeys(unread)))
        warn(f"Left {counted(len(unread), 'text')} unread: no bundled model is made for {languages}.", stacklevel=2)
    later = {"request": bool, "language": str}
    types = TRIPLET_TYPES | {later_columns.name_beside(frame.columns, name): kind for name, kind in later.items()}
    triplets = pandas.DataFrame(rows, index=frame.index.take(places), columns=list(types))
    return triplets.astype({name: _DTYPES[kind] for name, kind in types.items()})


def _column(frame: pandas.DataFrame, column: Hashable) -> pandas.Series:
    if column not in frame.columns:
        names = list(map(str, frame.columns))
        column = frame.columns[names.index(column_named(str(column), names, "The DataFrame"))]
    values = frame[column]
    if values.ndim > 1:
        raise OpinexError(f"The DataFrame has several columns called {column!r}. Rename all but one.")
    return values
