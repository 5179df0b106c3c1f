"""What the commands print: messages, tables and progress. Users' text stays text."""

import logging
import re
import shlex
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from opinex.errors import OpinexError
from opinex.progress import Progress
from opinex.results.tally import Tally
from opinex.text.messages import counted, printable

log = logging.getLogger(__name__)

_LOG_SECONDS = 10
_ARGUMENT = re.compile(r"`([a-z_]+)=(?:True|'([^'`]+)')?`")
_IRREGULAR_FLAGS = {
    "address": "--ray",
    "api_key": "OPINEX_API_KEY",
    "count": "-n",
    "datasets": "--dataset",
    "output": "-o",
    "start_from": "--from",
    "workers": "--threads",
}


def say(message: str) -> None:
    """The library's messages name Python arguments, and here they name the flags."""

    def flag(match: re.Match[str]) -> str:
        name = _IRREGULAR_FLAGS.get(match[1], f"--{match[1].replace('_', '-')}")
        return f"{name} {shlex.quote(match[2])}" if match[2] else name

    print(printable(_ARGUMENT.sub(flag, message)), file=sys.stderr)


def announce(tally: Tally) -> None:
    rows, triplets = counted(tally.rows, "row"), counted(tally.triplets, "triplet")
    say(f"Read {rows}; found {triplets} in {tally.with_triplets:,} of them.")


def end_with_problems(tally: Tally) -> None:
    """Warns of what the model could not read well, and fails if a row could not be read at all."""
    if not tally.rows:
        log.warning("The input holds no rows.")
    if tally.not_english:
        rows, languages = counted(tally.not_english, "row"), ", ".join(tally.other_languages)
        place = f"({languages}; the first is row {tally.first_not_english})"
        if tally.unread:
            log.warning("Left %s unread, in languages that no bundled model is made for %s.", rows, place)
        else:
            log.warning(
                "The model is not made for the language of %s %s. When a model runs, `language=` overrules this.",
                rows,
                place,
            )
    if tally.failed:
        raise OpinexError(
            f"{counted(tally.failed, 'row')} could not be read; all others were. The first is {tally.first_failure}."
        )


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


def padded(text: str, width: int) -> str:
    """A cell of a table. A Chinese character takes two columns of a terminal, and a combining mark none."""
    shown = printable(text)
    # Without the mark, a terminal that knows right-to-left text would swap this cell with the next.
    mark = "\u200e" if any(unicodedata.bidirectional(each) in ("R", "AL") for each in shown) else ""
    return shown + mark + " " * (width - _columns(shown))


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned, so that it reads in a terminal and can be pasted into a document."""
    lines = [
        [printable(f"{cell:.2f}" if isinstance(cell, float) else str(cell)) for cell in row] for row in [header, *rows]
    ]
    widths = [max(map(_columns, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(padded, line, widths))} |" for line in lines)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("0 rows", total=None)

        def update(rows: int, share: float | None) -> None:
            bar.update(task, description=counted(rows, "row"), total=None if share is None else 1, completed=share)

        yield update


class _ProgressLines:
    def __init__(self) -> None:
        self._due = time.monotonic() + _LOG_SECONDS

    def __call__(self, rows: int, share: float | None) -> None:
        if time.monotonic() > self._due:
            self._due = time.monotonic() + _LOG_SECONDS
            say(f"{counted(rows, 'row')} so far" + ("." if share is None else f", about {share:.0%} of the file."))
