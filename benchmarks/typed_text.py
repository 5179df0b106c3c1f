"""How many texts, written as people type them, a model gets right. The texts are invented and model-labelled."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import opinex
from opinex.cli.terminal import markdown_table

CASES = Path(__file__).with_suffix(".jsonl")


def matches(triplet: opinex.Triplet, aspect: str | None, opinion: str, sentiment: str) -> bool:
    same_aspect = aspect in triplet.aspect.text if aspect and triplet.aspect else aspect is triplet.aspect
    return same_aspect and opinion in triplet.opinion.text and sentiment == triplet.sentiment


def is_right(found: Sequence[opinex.Triplet], listed: list[list[str]]) -> bool:
    """Each listed triplet's words lie inside a found one's spans, and nothing else is found."""
    return len(found) == len(listed) and all(any(matches(triplet, *each) for triplet in found) for each in listed)


def main(
    cases: Annotated[Path, typer.Argument(help="JSON Lines with kind, text and triplets.")] = CASES,
    model: Annotated[str, typer.Option(help="A model folder.")] = "default",
    misses: Annotated[bool, typer.Option(help="Also print what was found in each wrong case.")] = False,
) -> None:
    extractor, by_kind = opinex.load(model), defaultdict(list)
    for case in map(json.loads, cases.read_bytes().splitlines()):
        found = extractor.extract(case["text"])
        by_kind[case["kind"]].append(right := is_right(found, case["triplets"]))
        if misses and not right:
            print(repr(case["text"][-120:]), [(t.aspect and t.aspect.text, t.opinion.text, t.sentiment) for t in found])
    by_kind["all"] = [right for each in by_kind.values() for right in each]
    print(markdown_table(["kind", "right", "of"], [[kind, sum(each), len(each)] for kind, each in by_kind.items()]))


if __name__ == "__main__":
    typer.run(main)
