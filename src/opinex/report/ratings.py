"""Ratings as exports spell them."""

import re

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
_IN_WORDS = re.compile(
    rf"(?:rated )?({'|'.join(_NUMBER_WORDS)})( and a half)?(?:[ -]stars?)?(?: out of \w+(?: stars)?)?"
)
# Steam has only these two verdicts, so their mean is the share that recommends.
_VERDICTS = {"true": 1.0, "recommended": 1.0, "false": 0.0, "not recommended": 0.0}
# Excel's and LibreOffice's errors in any language, and the date that a spreadsheet makes of "4/5".
_NO_RATING = re.compile(
    r"#[^\d\s].*|[^\W\d]+ ?: ?[57]\d\d|error\W*\d+|\d{4}-\d\d-\d\d.*|\d\d?([/.-])\d\d?\1\d{2,4}\b.*"
    r"|\d\d?[-. ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_NUMBER = re.compile(r"(?:^-)?\d{1,6}(?:[.,]\d{1,20})?")


def read_rating(cell: str) -> float | None:
    """The first number, as in "4,5" and "4 out of 5", a number in English words, or a count of stars."""
    cell = cell.casefold().replace("_", " ")
    if _NO_RATING.fullmatch(cell):
        return None
    half = 0.5 * ("½" in cell)
    if words := _IN_WORDS.fullmatch(cell):
        return _NUMBER_WORDS.index(words[1]) + 0.5 * bool(words[2])
    if number := _NUMBER.search(cell):
        return float(number[0].replace(",", ".")) + half
    stars = cell.count("*") if cell.startswith("*") else cell.count("★") + cell.count("⭐")
    return stars + half or _VERDICTS.get(cell)
