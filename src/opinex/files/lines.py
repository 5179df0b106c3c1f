"""Text files as lines, with errors that name the line."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from opinex.errors import OpinexError

STDIN = Path("-")
DEFAULT_ENCODING = "utf-8-sig"
MAX_LINE_CHARACTERS = 100_000_000
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def is_regular_file(path: Path) -> bool:
    """Unlike a pipe, it has a size and never keeps its reader waiting."""
    return path != STDIN and path.is_file()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    if path == STDIN:
        yield sys.stdin.buffer
        return
    if not path.exists():
        raise OpinexError(f"{path}: no such file. Check the name and the folder.")
    if path.is_dir():
        raise OpinexError(f"{path} is a folder. Give one file.")
    with path.open("rb") as file:
        yield file


def decoded_lines(
    file: BinaryIO, name: str, encoding: str = DEFAULT_ENCODING, fix: str = "Save it as UTF-8."
) -> Iterator[str]:
    """Lines with their line ends, of any kind."""
    try:
        text = io.TextIOWrapper(file, encoding=encoding, errors="surrogateescape", newline="")
    except LookupError:
        raise OpinexError(f"{encoding!r} is no text encoding. Common ones are utf-8, cp1252 and utf-16.") from None
    number = 1
    try:
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise OpinexError(f"{name}, line {number}: over {MAX_LINE_CHARACTERS:,} characters. Split it.")
            # UTF-16 without its mark passes for UTF-8 with every other byte zero.
            if _UNDECODED_BYTE.search(line) or (number == 1 and 3 * line.count("\0") >= len(line)):
                raise UnicodeError
            yield line.removeprefix("\ufeff") if number == 1 else line
            number += 1
    except UnicodeError:
        shown = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
        raise OpinexError(f"{name}, line {number}: this is not {shown} text. {fix}") from None
    finally:
        if not file.closed:
            text.detach()
