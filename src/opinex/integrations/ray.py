"""opinex on Ray: a callable for Ray Data's `map_batches`, and a job for whole files."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pyarrow

from opinex.errors import OpinexError, requires_extra
from opinex.extractor import FAST_WHEN_LOADED, Extractor
from opinex.files.tables.names import column_named
from opinex.integrations.ray_files import extract_files
from opinex.results.later_columns import name_beside

with requires_extra("ray", "opinex.integrations.ray"):
    from opinex.integrations.cells import cell_texts

__all__ = ["AddTriplets", "extract_files"]

_SPAN = pyarrow.struct([("text", pyarrow.string()), ("start", pyarrow.int64()), ("end", pyarrow.int64())])
# Stated, so that a batch without any triplet has the schema of the others.
_TRIPLETS = pyarrow.list_(
    pyarrow.struct(
        [
            ("aspect", _SPAN),
            ("opinion", _SPAN),
            ("sentiment", pyarrow.string()),
            ("confidence", pyarrow.float64()),
            ("request", pyarrow.bool_()),
        ]
    )
)


class AddTriplets:
    """Adds the columns `triplets`, `error` and `language` to batches of any format. Each worker builds one.

    Args:
        column: The column that holds the texts.
        extractor: A loaded model. The default is the bundled ones, on one thread.
        fast: Whether to read English with the fast model, as for `load`. A loaded model has made that choice already.
    """

    def __init__(self, column: str, extractor: Extractor | None = None, *, fast: bool = False) -> None:
        if extractor and fast:
            raise OpinexError(FAST_WHEN_LOADED)
        self._column = column
        self._extractor = extractor or Extractor(threads=1, fast=fast)

    def __call__(self, batch: Any) -> Any:
        if not isinstance(batch, Mapping | pyarrow.Table):
            batch = pyarrow.Table.from_pandas(batch, preserve_index=False)
        names = list(batch) if isinstance(batch, Mapping) else batch.column_names
        if taken := [name for name in ("triplets", "error") if name in names]:
            raise OpinexError(f"The data set already has a column {taken[0]!r}. Rename or drop it first.")
        values = batch[column_named(self._column, names, "The data set")]
        cells = cell_texts(values if isinstance(batch, Mapping) else values.to_pylist())
        results = self._extractor.extract_many(text for text, _ in cells)
        added = {
            "triplets": pyarrow.array([list(map(asdict, result)) for result in results], _TRIPLETS),
            "error": pyarrow.array([problem for _, problem in cells], pyarrow.string()),
            name_beside(names, "language"): pyarrow.array([result.language for result in results], pyarrow.string()),
        }
        if isinstance(batch, Mapping):
            return {**batch, **added}
        for name, column in added.items():
            batch = batch.append_column(name, column)
        return batch
