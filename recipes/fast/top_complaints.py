"""Whether reports by the fast model and by the default one name the same ten complaints first."""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

import opinex
from opinex.topics.codebook import OTHER

_TOP = 10


def top_topics(report: opinex.Report) -> dict[str, int]:
    """The topics that the most reviews complain of, each with that number."""
    fixable = (each for each in report.summary["topics"] if not each["general"] and each["name"] != OTHER)
    return dict(Counter({each["name"]: each["negative"] for each in fixable}).most_common(_TOP))


def top_aspects(report: opinex.Report) -> dict[str, int]:
    """The same by the aspect's own words, so that no grouping stands between the two models."""
    rows = (row for row in report.finding_rows() if row["sentiment"] == "negative" and not row["request"])
    complaints = dict.fromkeys((row["row"], row["aspect"].lower()) for row in rows if row["aspect"])
    return dict(Counter(aspect for _, aspect in complaints).most_common(_TOP))


def side_by_side(default: dict[str, int], fast: dict[str, int]) -> dict[str, Any]:
    return {"shared": len(default.keys() & fast.keys()), "default": default, "fast": fast}


def compared(export: Path, folder: Path, threads: int | None) -> dict[str, Any]:
    results = folder / "fast.jsonl"
    default = opinex.make_report(export, folder / f"{export.stem}.html", threads=threads)
    opinex.extract_file(export, results, fast=True, threads=threads)
    fast, same_topics = (
        opinex.make_report(results, topics=topics) for topics in (None, folder / f"{export.stem}.topics.csv")
    )
    return {
        "in the default's topics": side_by_side(top_topics(default), top_topics(same_topics)),
        "in topics of its own, by name": side_by_side(top_topics(default), top_topics(fast)),
        "aspects": side_by_side(top_aspects(default), top_aspects(fast)),
    }


def main(
    record: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    exports: Annotated[list[Path], typer.Argument(help="Files of real reviews.")],
    threads: Annotated[int | None, typer.Option(help="[default: all cores]")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        figures = {export.name: compared(export, Path(folder), threads) for export in exports}
    record.write_text(json.dumps(figures, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
