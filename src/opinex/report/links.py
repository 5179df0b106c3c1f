"""The addresses that lead from a figure to its reviews. The page's script reads them."""

import zlib
from datetime import date
from urllib.parse import urlencode

_KEY_CHARACTERS = 100


def filter_key(name: str) -> str:
    """What stands for a topic or a group in an address: its name, unless that is very long."""
    written = name.encode(errors="replace")
    return written.decode() if len(name) <= _KEY_CHARACTERS else f"{written.decode()[:40]}…{zlib.crc32(written):x}"


def period_key(first: date | None, last: date | None) -> str:
    """Both days are included, and either end may be open."""
    return "..".join("" if day in (None, date.min, date.max) else str(day) for day in (first, last))


def reviews_link(**filters: str | None) -> str:
    return "#reviews?" + urlencode({name: filter_key(value) for name, value in filters.items() if value})
