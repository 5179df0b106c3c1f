"""XML feeds and lists of records."""

import re
from collections.abc import Sequence
from typing import BinaryIO

from opinex.errors import OpinexError
from opinex.files.tables.base import Table


def looks_like_xml(head: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*<\?xml", head))


def xml_table(file: BinaryIO, name: str, wanted: Sequence[str] = ()) -> Table:
    raise OpinexError(f"{name} is XML, which is not read. Save it as CSV or JSON.")
