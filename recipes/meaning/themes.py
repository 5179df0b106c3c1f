"""Codebooks of many domains, with model-labelled findings for each category; data/README.md describes the files."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from opinex.topics.codebook import Category
from opinex.topics.findings import Finding, findings_of
from opinex.topics.spelling import spelling
from recipes.english.findings import real_sentences
from recipes.english.public_texts import lines_of
from recipes.meaning.texts import allowed

FOLDER = Path(__file__).with_name("data")


class Domain(NamedTuple):
    """Each finding comes with the index of its category. An invented one has no sentence."""

    name: str
    categories: list[Category]
    findings: list[tuple[Finding, int]]


def written_domains() -> list[Domain]:
    def finding(written: str) -> Finding:
        aspect, _, opinion = written.partition("|")
        return Finding(spelling(aspect), opinion.strip(), "")

    return [domain for path in sorted(FOLDER.glob("written/*.txt")) for domain in _domains(path, finding)]


def labelled_domains(data: Path) -> list[Domain]:
    referenced = {
        f"{sentence.passage}:{sentence.start}:{number}": finding
        for sentence in real_sentences(data)
        for typed in [sentence.as_typed]
        for number, finding in enumerate(findings_of(typed.text, typed.triplets))
    }
    return [each for path in sorted(FOLDER.glob("labelled/*.txt")) for each in _domains(path, referenced.__getitem__)]


def specific_aspects(domains: list[Domain]) -> list[str]:
    """The English aspects that stand in one category of their domain, as the name of the whole thing does not."""
    specific = set()
    for domain in domains:
        categories = Counter(aspect for aspect, _ in {(each.aspect, index) for each, index in domain.findings})
        specific |= {aspect for aspect, count in categories.items() if count == 1 and aspect and aspect.isascii()}
    return sorted(specific)


def topic_names() -> list[str]:
    return lines_of(FOLDER / "names.txt")


def _domains(path: Path, finding_of: Callable[[str], Finding]) -> Iterator[Domain]:
    domain = None
    for line in lines_of(path):
        if line.startswith("# "):
            yield from [domain] if domain else []
            domain = Domain(line[2:], [], [])
        elif domain and line.startswith("## "):
            name, _, description = line[3:].partition(" | ")
            domain.categories.append(Category(name, None, description))
        elif domain:
            findings = map(finding_of, line.split("; "))
            domain.findings.extend((each, len(domain.categories) - 1) for each in findings if allowed(" ".join(each)))
    yield from [domain] if domain else []
