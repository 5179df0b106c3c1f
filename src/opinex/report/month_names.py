"""Which month a word names, by the tables of dateparser."""

from collections.abc import Set
from functools import cache

_MONTHS = "january february march april may june july august september october november december".split()
# dateparser ranks languages by their use. In the rarer ones, too many common words happen to be months.
_LANGUAGES = 50
_MIN_LETTERS = 3


def months_named(words: Set[str]) -> dict[str, int]:
    """Of a column's lower-case words, those that are months.

    "listopad" is October in Croatian and November in Czech, so the language that knows most of the column decides.
    Where that leaves a doubt, the word is left out.
    """
    if not words:
        return {}
    english = _table("en")
    months = {word: english[word] for word in words & english.keys()}
    if len(months) == len(words):
        return months
    from dateparser.data import language_order

    tables = [(len(words & table.keys()), table) for table in map(_table, language_order[:_LANGUAGES])]
    for word in {word for _, table in tables for word in words & table.keys()}:
        readings = [(known, table[word]) for known, table in tables if word in table]
        likeliest = {month for known, month in readings if known == max(readings)[0]}
        if len(likeliest) == 1:
            months[word] = likeliest.pop()
    return months


@cache
def _table(language: str) -> dict[str, int]:
    from dateparser.languages.loader import default_loader

    names = default_loader.get_locale(language).info
    return {
        name.casefold().rstrip("."): number
        for number, month in enumerate(_MONTHS, 1)
        for name in names[month]
        if len(name) >= _MIN_LETTERS
    }
