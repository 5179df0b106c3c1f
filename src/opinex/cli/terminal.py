"""What the commands print: messages, tables and progress. Users' text stays text."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LOG_SECONDS = 10


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def log_to_stderr() -> None:
    logger = logging.getLogger("opinex")
    logger.handlers, logger.propagate = [_Stderr()], False
    logger.setLevel(logging.INFO)


@contextmanager
def each_message_once() -> Iterator[None]:
    """For a command that opens a file twice."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_said = record.getMessage() in said
        said.add(record.getMessage())
        return not was_said

    (handler,) = logging.getLogger("opinex").handlers
    handler.addFilter(is_new)
    try:
        yield
    finally:
        handler.removeFilter(is_new)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned, so that it reads in a terminal and can be pasted into a document."""
    lines = [
        [printable(f"{cell:.2f}" if isinstance(cell, float) else str(cell)) for cell in row] for row in [header, *rows]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def with_progress(rows: Iterable[Item], share_read: Callable[[], float] | None) -> Iterator[Item]:
    """A bar on a terminal; in a log, a line now and then."""
    if sys.stderr.isatty():
        yield from _with_bar(rows, share_read)
        return
    due = time.monotonic() + _LOG_SECONDS
    for count, row in enumerate(rows, 1):
        yield row
        if time.monotonic() > due:
            due = time.monotonic() + _LOG_SECONDS
            say(f"{counted(count, 'row')} so far" + (f", about {share_read():.0%} of the file." if share_read else "."))


def _with_bar(rows: Iterable[Item], share_read: Callable[[], float] | None) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("0 rows", total=1 if share_read else None)
        for count, row in enumerate(rows, 1):
            yield row
            progress.update(task, description=counted(count, "row"), completed=share_read() if share_read else 0)
