"""Notices words in other scripts than the Latin one."""

import regex

# One letter alone is a symbol, as in "5 μm" or a shrug, unless it is a whole word or syllable.
_OTHER_SCRIPT = regex.compile(
    r"[\p{Han}\uac00-\ud7a3]|(?P<letter>[\p{L}--\p{Latin}--\p{Common}])(?:(?&letter)|[\p{M}--\p{Inherited}]|ー)",
    regex.VERSION1,
)


def has_other_script(text: str) -> bool:
    return bool(_OTHER_SCRIPT.search(text))
