"""Text files as lines, with errors that name the line."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from opinex.errors import OpinexError

log = logging.getLogger(__name__)

STDIN = Path("-")
DEFAULT_ENCODING = "utf-8-sig"
MAX_LINE_CHARACTERS = 100_000_000
_DETECTED_BYTES = 4_000_000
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


def _detected_encoding(file: BinaryIO, name: str, fix: str) -> str:
    import chardet

    start = file.tell()
    head = file.read(_DETECTED_BYTES + 1)
    file.seek(start)
    # Among the older encodings are some that take plain ASCII for escapes.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(head, encoding_era=era, max_bytes=_DETECTED_BYTES, compat_names=False)
    if found["encoding"] is None or found["encoding"] in ("ascii", "utf-8", DEFAULT_ENCODING):
        return DEFAULT_ENCODING
    if found["confidence"] == 1:
        log.info("Reading %s as %s.", name, found["encoding"])
    else:
        log.warning("Reading %s as %s, which is a guess. Do its letters look wrong? %s", name, found["encoding"], fix)
    return found["encoding"]


def _has_undecoded_byte(line: str) -> bool:
    return not line.isascii() and bool(_UNDECODED_BYTE.search(line))


def decoded_lines(
    file: BinaryIO, name: str, encoding: str | None = None, fix: str = "Save it as UTF-8."
) -> Iterator[str]:
    """Lines with their line ends, of any kind. Without an `encoding`, a file's is detected and a pipe's is UTF-8."""
    encoding = encoding or (_detected_encoding(file, name, fix) if file.seekable() else DEFAULT_ENCODING)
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
            if _has_undecoded_byte(line) or (number == 1 and 3 * line.count("\0") >= len(line)):
                raise UnicodeError
            yield line.removeprefix("\ufeff") if number == 1 else line
            number += 1
    except UnicodeError:
        shown = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
        raise OpinexError(f"{name}, line {number}: this is not {shown} text. {fix}") from None
    finally:
        if not file.closed:
            text.detach()
