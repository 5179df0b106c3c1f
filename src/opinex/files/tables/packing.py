"""gzip, and the limits on what is unpacked or read whole."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from opinex.errors import OpinexError

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
MAX_UNPACKED_BYTES = 4 * 2**30
_MAX_WHOLE_BYTES = 500_000_000


def unpacked(content: bytes, name: str) -> bytes:
    """For the files that are read whole."""
    if not content.startswith(GZIP):
        return content
    with gzip_errors(name):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MAX_WHOLE_BYTES + 1)
    if len(content) > _MAX_WHOLE_BYTES:
        raise OpinexError(f"{name} unpacks to over {_MAX_WHOLE_BYTES:,} bytes. Split it.")
    return content


@contextmanager
def gzip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise OpinexError(f"{name} is a damaged gzip file ({error}). Copy the whole file again.") from None


def peek(file: BinaryIO, size: int) -> bytes:
    return cast(io.BufferedReader, file).peek(size)[:size]


def whole(file: BinaryIO, name: str) -> bytes:
    content = bytearray()
    while part := file.read(1 << 20):
        content += part
        if len(content) > _MAX_WHOLE_BYTES:
            raise OpinexError(f"{name} is read whole, and has over {_MAX_WHOLE_BYTES:,} bytes. Unpack or split it.")
    return bytes(content)
