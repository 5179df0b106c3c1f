"""The real, public feedback that findings are labelled on. The project holds references to it, never its text."""

import csv
import hashlib
import re
from bisect import bisect_left
from dataclasses import replace
from functools import cache
from pathlib import Path

from opinex.errors import OpinexError
from opinex.types import Example, Span

RESTAURANTS = "unlabelled/restaurants.txt"
AMAZON = tuple(f"unlabelled/amazon-{name}.txt" for name in ("electronics", "fashion", "home"))
OATS = ("oats/hotels/train.txt", "oats/courses/train.txt")
_TEXT_COLUMNS = {
    "services/finance.csv": "Consumer complaint narrative",
    "services/health.csv": "FFT answer",
    "services/bank-support.csv": "text",
}
FILES = (*_TEXT_COLUMNS, *OATS, RESTAURANTS, *AMAZON)
TOKENISED_FILES = (*OATS, *AMAZON)

# The airline exports are the model's trial, so it learns from no text about flying.
AIR_TRAVEL = re.compile(
    r"\b(air ?lines?|airways|flights?|airplanes?|aeroplanes?|aircraft|planes?|cabin crew|boarding pass|layovers?"
    r"|jetblue|ryanair|easyjet|lufthansa|skymiles|aadvantage)\b",
    re.IGNORECASE,
)
_CLITIC = r"(?:s|t|m|d|ll|re|ve)\b"
_TOKENISER_SPACE = re.compile(
    rf" +(?=[.,!?;:%)]|n't\b|' ?{_CLITIC})|(?<=[($]) +|(?<=\w ') (?={_CLITIC})", re.IGNORECASE
)


def passage_id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


@cache
def passages(data: Path, file: str) -> dict[str, str]:
    """A file's distinct texts in their order, by id. Each is a whole review, or in OATS a sentence of one."""
    path = public_file(data, file)
    if file in _TEXT_COLUMNS:
        with path.open(encoding="utf-8", newline="") as rows:
            texts = [row[_TEXT_COLUMNS[file]] for row in csv.DictReader(rows)]
    elif file in AMAZON:
        texts = [line.partition(" #### ")[2] for line in lines_of(path)]
    else:
        texts = [line.partition("####")[0] for line in lines_of(path)]
    return {passage_id(text): text for text in texts if text.strip()}


def public_file(data: Path, file: str) -> Path:
    path = data / file
    if path.is_file():
        return path
    if file == RESTAURANTS:
        raise OpinexError(f"{path} is missing. recipes/english/README.md says how to make it from CEBaB.")
    raise OpinexError(f"{path} is missing. Fetch it with: opinex data download all -o {data}")


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line]


def without_tokeniser_spaces(example: Example) -> Example:
    """Turns "didn ' t fit ." into "didn't fit.". The labels move along."""
    dropped = {index for match in _TOKENISER_SPACE.finditer(example.text) for index in range(*match.span())}
    kept = [index for index in range(len(example.text)) if index not in dropped]
    text = "".join(example.text[index] for index in kept)

    def moved(span: Span) -> Span:
        start, end = bisect_left(kept, span.start), bisect_left(kept, span.end)
        return Span(text[start:end], start, end)

    triplets = tuple(
        replace(triplet, aspect=triplet.aspect and moved(triplet.aspect), opinion=moved(triplet.opinion))
        for triplet in example.triplets
    )
    return replace(example, text=text, triplets=triplets)
