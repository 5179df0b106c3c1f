"""A table, whatever file it came from."""

import datetime
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Looked up before anything else, since nearly every cell of a large file has one of them.
_PLAIN_TYPES = frozenset((str, int, bool, type(None)))


class Cells(NamedTuple):
    """One row. With an `error` it could not be read, and `values` holds what there is of it."""

    place: str
    values: dict[str, Any]
    error: str | None = None


class Question(NamedTuple):
    """What a survey asked for a column, and whether its tool says that people typed the answer."""

    text: str
    free_text: bool = False


@dataclass(frozen=True)
class Table:
    """`columns` is `None` for JSON, where each row has its own keys. `text_columns` is empty until they are chosen."""

    name: str
    columns: list[str] | None
    rows: Iterator[Cells]
    share_read: Callable[[], float] | None = None
    questions: Mapping[str, Question] = field(default_factory=dict)
    text_columns: Sequence[str] = ()
    # Where a reader knows that only some columns can hold the reviews.
    text_candidates: Sequence[str] = ()


def distinct_names(names: Iterable[str]) -> list[str]:
    """Blank names become `column_3`, and a repeated one `name_2`."""
    wanted = [name if name.strip() else f"column_{number}" for number, name in enumerate(names, 1)]
    reserved, uses = set(wanted), dict.fromkeys(wanted, 0)
    distinct = []
    for name in wanted:
        uses[name] += 1
        while uses[name] > 1 and f"{name}_{uses[name]}" in reserved:
            uses[name] += 1
        distinct.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
    return distinct


def plain(value: Any) -> Any:
    """The value as JSON can hold it."""
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def are_plain(values: Iterable[Any]) -> bool:
    """A quick look that spares most rows a call of `plain` for each cell."""
    return _PLAIN_TYPES.issuperset(map(type, values))


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
