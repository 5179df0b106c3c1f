"""Scores the bundled meaning model on people's categories, and writes the record that the model card quotes."""

import ast
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

import typer

from opinex.topics.codebook import OTHER, Category, Codebook
from opinex.topics.findings import Finding
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample
from opinex.topics.sorter import Sorter
from opinex.topics.spelling import spelling
from recipes.english.public_texts import lines_of, public_file
from recipes.meaning.themes import FOLDER
from recipes.multilingual import parallel

Split = Literal["dev", "test"]
CODEBOOKS = json.loads((FOLDER / "codebooks.json").read_bytes())
_GENERAL = "Overall experience"
_LARGEST_TOPICS = 15
_HOTEL_LINES = {"test": slice(1000), "dev": slice(1000, 2000)}


class Gold(NamedTuple):
    finding: Finding
    category: str


def gold_of(domain: str, labels: Iterator[tuple[Finding, str]]) -> list[Gold]:
    """A finding belongs to the first category with a `gold` string that occurs in its own."""
    fitting = (
        (
            finding,
            [name for name, each in CODEBOOKS[domain].items() if any(part in own.lower() for part in each["gold"])],
        )
        for finding, own in labels
    )
    return [Gold(finding, names[0]) for finding, names in fitting if names]


def _term(written: str) -> str:
    return "" if written == "NULL" else spelling(written)


def hotels(data: Path, split: Split) -> Iterator[tuple[Finding, str]]:
    for line in lines_of(public_file(data, "oats/hotels/train.txt"))[_HOTEL_LINES[split]]:
        text, _, labels = line.partition("####")
        for aspect, category, _, opinion in ast.literal_eval(labels):
            if opinion != "NULL":
                yield Finding(_term(aspect), opinion, text), category


def laptops(data: Path, split: Split) -> Iterator[tuple[Finding, str]]:
    for sentence in json.loads(public_file(data, f"memd/Laptop/{split.capitalize()}.json").read_bytes()):
        for each in sentence["quadruples"]:
            aspect, opinion = (" ".join(each[role]["term"]) for role in ("aspect", "opinion"))
            if each["opinion"]["from"] != -1:
                yield Finding(_term(aspect), opinion, sentence["raw_words"]), each["category"]


def translated_hotels(data: Path, language: str, split: Split) -> Iterator[tuple[Finding, str]]:
    """M-ABSA has no opinions, so an implicit aspect has only its sentence."""
    for line in parallel.split_of(data, "hotels", language, split):
        text = line.example.text
        for triplet, category in zip(line.example.triplets, line.categories, strict=True):
            yield (
                Finding(spelling(triplet.aspect.text), "", text) if triplet.aspect else Finding("", text, text),
                category,
            )


def with_codebook(domain: str, gold: Sequence[Gold], meaning: Meaning, *, described: bool = True) -> float:
    """The percent of findings in their gold category. "Other" is wrong."""
    categories = [Category(name, None, each["description"] * described) for name, each in CODEBOOKS[domain].items()]
    placed = Sorter(Codebook({}, categories), meaning).place([each.finding for each in gold])
    return round(100 * sum(a.topic == b.category for a, b in zip(placed, gold, strict=True)) / len(gold), 1)


def discovered(gold: Sequence[Gold], meaning: Meaning) -> float:
    """The percent of specific findings that lie in one of the largest topics, with its commonest gold category."""
    findings, sample = [each.finding for each in gold], Sample()
    sample.add(findings)
    topics = [each.topic for each in Grouping(sample.findings, Codebook(), meaning).place(findings)]
    right = 0
    for topic, _ in Counter(topics).most_common(_LARGEST_TOPICS):
        inside = Counter(each.category for each, own in zip(gold, topics, strict=True) if own == topic)
        ((category, count),) = inside.most_common(1)
        right += count * (category != _GENERAL and topic != OTHER)
    return round(100 * right / sum(each.category != _GENERAL for each in gold), 1)


def figures(data: Path, split: Split, meaning: Meaning, languages: Sequence[str]) -> dict[str, Any]:
    gold = {"hotel": gold_of("hotel", hotels(data, split)), "laptop": gold_of("laptop", laptops(data, split))}
    return {
        "findings": {domain: len(own) for domain, own in gold.items()},
        "codebook": {domain: with_codebook(domain, own, meaning) for domain, own in gold.items()},
        "names only": {domain: with_codebook(domain, own, meaning, described=False) for domain, own in gold.items()},
        "discovered": {domain: discovered(own, meaning) for domain, own in gold.items()},
        "hotel codebook by language": {
            language: with_codebook("hotel", gold_of("hotel", translated_hotels(data, language, split)), meaning)
            for language in languages
        },
    }


def main(
    record: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
) -> None:
    meaning, languages = Meaning(), ["en", "de", "es", "ru", "ja", "zh"]
    scores = {split: figures(data, split, meaning, languages) for split in get_args(Split)}
    record.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
