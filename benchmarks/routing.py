"""Where texts of a known language are sent. No model runs.

It needs `opinex data download all`.
"""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from opinex.cli.terminal import markdown_table
from opinex.text.language import COVERED, verdict_on
from opinex.text.segments import sentences_of
from opinex.types import Example

WRITTEN = Path(__file__).parent.parent / "recipes" / "multilingual" / "data" / "written"
SHORT_WORDS, SHORT_CHARACTERS = 3, 25
OUTCOMES = ("English model", "multilingual model", "unread", "language right", "language null")


def lines_of(files: Iterable[Path], separator: str) -> list[str]:
    return [line.partition(separator)[0] for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def column_of(file: Path, column: str | int) -> list[str]:
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
        rows = list(csv.reader(lines, delimiter="\t" if file.suffix == ".tsv" else ","))
    place = column if isinstance(column, int) else rows.pop(0).index(column)
    return [row[place] for row in rows]


def sentences_in(texts: Iterable[str]) -> list[str]:
    return [text[words[0][0] : words[-1][1]] for text in texts for words in sentences_of(Example(text))]


def sets(data: Path, written: Path) -> Iterator[tuple[str, str, list[str]]]:
    """The name of a row, a language and its texts."""
    yield "English: DMASTE dev, sentences", "en", sentences_in(lines_of(sorted(data.glob("dmaste/*/dev.txt")), "####"))
    yield "English: patients' comments", "en", column_of(data / "services/health.csv", "FFT answer")
    yield "English: tweets to companies", "en", column_of(data / "complaints/complaints-data.csv", 1)
    yield "English: Alexa reviews", "en", column_of(data / "exports/alexa.tsv", "verified_reviews")
    yield "English: airline seat reviews", "en", column_of(data / "exports/airline-seats.csv", "content")
    for language in sorted(folder.name for folder in (data / "m-absa/hotels").iterdir() if folder.name != "en"):
        name = "Covered: M-ABSA" if language in COVERED else f"Not covered: M-ABSA, {language}"
        yield name, language, lines_of(data.glob(f"m-absa/*/{language}/train.txt"), "####")
    for language in sorted(COVERED - {"en"}):
        texts = lines_of(written.rglob(f"{language}[.-]*tsv"), "\t")
        yield "Covered: invented", language, texts
        short = [text for text in texts if len(text.split()) <= SHORT_WORDS and len(text) <= SHORT_CHARACTERS]
        yield "Covered: invented, short", language, short


def main(
    data: Annotated[Path, typer.Option(help="The folder of the public sets.")] = Path("data"),
    written: Annotated[Path, typer.Option(help="Invented sentences, in files named by their language.")] = WRITTEN,
    sample: Annotated[int, typer.Option(help="How many distinct texts of each set and language.")] = 1000,
) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, language, texts in sets(data, written):
        distinct = sorted({text.strip() for text in texts} - {""})
        for text in random.Random(1).sample(distinct, min(sample, len(distinct))):
            found, english_will_do = verdict_on(text)
            reader = 0 if english_will_do else 1 if found is None or found in COVERED else 2
            counts[name].update(["texts", OUTCOMES[reader]])
            counts[name].update({"language right": found == language, "language null": found is None})
    rows = [
        [name, f"{count['texts']:,}", *(f"{100 * count[outcome] / count['texts']:.1f}" for outcome in OUTCOMES)]
        for name, count in counts.items()
    ]
    print(markdown_table(["set", "texts", *OUTCOMES], rows))


if __name__ == "__main__":
    typer.run(main)
