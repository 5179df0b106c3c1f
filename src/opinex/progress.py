"""How a long job tells its caller how far it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[int, float | None], None]
"""Is called after each row with the number of rows done, and with the share of the input if that is known."""


def reporting(
    rows: Iterable[Item], progress: Progress | None, share_read: Callable[[], float] | None = None
) -> Iterator[Item]:
    for count, row in enumerate(rows, 1):
        yield row
        if progress:
            progress(count, share_read() if share_read else None)
