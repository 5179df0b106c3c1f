"""What a user waits for: `opinex report` on a tenth of an export and on all of it. Run it on idle cores."""

import csv
import json
import tempfile
from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from processes import WARM_UP, compile_package, run, text_file
from recording import Record, RecordOption

MODELS = {"default": [], "fast": ["--fast"]}


def with_rows(path: Path, rows: list[list[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def timed_report(export: Path, flags: list[str]) -> dict[str, float]:
    """In a folder of its own, so that no run finds the files of another."""
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "summary.json")
        done = run("report", export, "-o", Path(folder, "report.html"), "--summary", figures, *flags)
        reviews = json.loads(figures.read_bytes())["reviews"]
    return {"reviews": reviews, "seconds": round(done.seconds, 1), "megabytes": round(done.megabytes)}


def main(
    export: Annotated[Path, typer.Argument(help="Real reviews, as CSV in UTF-8.")],
    column: Annotated[str, typer.Option(help="The text column.")] = "content",
    reviews: Annotated[int | None, typer.Option(min=10, help="Take only the first so many as the export.")] = None,
    record_file: RecordOption = None,
) -> None:
    """The smaller size is every tenth review. Repeating reviews to make a larger one would time the memory."""
    with export.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    if column not in header:
        raise SystemExit(f"{export} has no column {column!r}. Name its text column with --column.")
    rows, runs = rows[:reviews], []
    characters = sum(len(row[header.index(column)]) for row in rows)
    record = Record(record_file, export=export.name, characters_a_review=round(characters / len(rows)))
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        for flags in MODELS.values():
            timed_report(text_file(Path(folder, "warm-up.txt"), WARM_UP), flags)
        for step, (model, flags) in product((10, 1), MODELS.items()):
            part = with_rows(Path(folder, "export.csv"), [header, *rows[::step]])
            runs.append({"model": model, **timed_report(part, [*flags, "--column", column])})
            print(runs[-1], flush=True)
            record.update(runs=runs)


if __name__ == "__main__":
    typer.run(main)
