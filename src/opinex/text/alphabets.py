"""Notices words in other scripts than the Latin one."""

from collections.abc import Callable
from functools import cache

# One letter alone is a symbol, as in "5 μm" or a shrug, unless it is a whole word or syllable.
_OTHER_SCRIPT = (
    r"[\p{Han}\uac00-\ud7a3]|(?P<letter>[\p{L}--\p{Latin}--\p{Common}])(?:(?&letter)|[\p{M}--\p{Inherited}]|ー)"
)


def has_other_script(text: str) -> bool:
    return not text.isascii() and bool(_search()(text))


@cache
def _search() -> Callable[[str], object]:
    # Imported here, since most English needs none of it.
    import regex

    return regex.compile(_OTHER_SCRIPT, regex.VERSION1).search
