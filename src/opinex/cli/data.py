import json
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from opinex.bundle import Bundle, model_folder
from opinex.cli import flags
from opinex.cli.terminal import counted, markdown_table, printable, say
from opinex.errors import OpinexError
from opinex.io import datasets
from opinex.io.label_output import check_label_name, write_labels
from opinex.io.label_problems import Problem
from opinex.io.labelled import check_labelled, read_labelled
from opinex.io.output import check_output
from opinex.io.records import json_line, label_record
from opinex.schemes import scheme_of
from opinex.scoring.dataset_stats import dataset_stats
from opinex.training.batches import windows_with_gold
from opinex.types import Triplet

app = Typer(no_args_is_help=True, help="Check, count, convert and download labelled data.")

_LABELLED_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".xlsx")


@app.command(no_args_is_help=True)
def stats(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, or folders of them.")],
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON, by file.")] = False,
) -> None:
    """Count sentences, triplets and their kinds, as the papers' dataset tables do."""
    counts = {str(file): dataset_stats(read_labelled(file)) for path in paths for file in _files_in(path)}
    if as_json:
        print(json.dumps(counts, indent=2))
        return
    names = list(next(iter(counts.values())))
    totals = {name: sum(each[name] for each in counts.values()) for name in names}
    rows = {**counts, "all": totals} if len(counts) > 1 else counts
    print(
        markdown_table(
            ["file", *(name.replace("_", " ") for name in names)],
            ([file, *each.values()] for file, each in rows.items()),
        )
    )
    shares = (100 * totals[f"multi_aspect_{kind}"] / max(totals[kind], 1) for kind in ("texts", "triplets"))
    print("\nMulti-aspect: {:.1f} % of texts, holding {:.1f} % of triplets.".format(*shares))


def _files_in(path: Path) -> list[Path]:
    files = sorted(each for each in path.rglob("*") if each.suffix in _LABELLED_SUFFIXES) if path.is_dir() else [path]
    if not files:
        raise OpinexError(f"{path} holds no file that ends in {', '.join(_LABELLED_SUFFIXES)}. Name the files.")
    return files


@app.command(no_args_is_help=True)
def convert(
    file: Annotated[Path, Argument(help="A labelled file, in any known format.")],
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            help="A .jsonl file, .xlsx or .csv, or .json for Label Studio.  [default: standard output]",
        ),
    ] = None,
) -> None:
    """Write labels, or extract's results, as JSON Lines, a spreadsheet or Label Studio tasks."""
    check_output(output, file)
    if output:
        check_label_name(output)
    examples = read_labelled(file)
    if output:
        announce_labels(output, len(examples), write_labels(output, examples, range(1, len(examples) + 1), file.name))
    else:
        sys.stdout.writelines(json_line(label_record(example)) for example in examples)


def announce_labels(output: Path, texts: int, configuration: Path | None) -> None:
    say(f"Wrote {counted(texts, 'text')} to {output}.")
    if configuration:
        say(f"In Label Studio, paste {configuration} as the labelling interface, and import {output}.")


@app.command(no_args_is_help=True)
def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, in any known format.")],
    model: flags.Model = None,
) -> None:
    """List every problem in labelled files, and the triplets that the model could not learn."""
    scheme = scheme_of(Bundle.open(model_folder(model)))
    errors = 0
    for file in files:
        labels = check_labelled(file)
        problems = labels.problems + [
            Problem(labels.places[example.text, triplet], _unlearnable(triplet), is_warning=True)
            for example in labels.examples
            for triplet in windows_with_gold(example, scheme)[1]
        ]
        for problem in sorted(problems, key=lambda each: list(map(int, re.findall(r"\d+", each.place)))):
            print(
                printable(f"{file}, {problem.place}: {'warning' if problem.is_warning else 'error'}: {problem.message}")
            )
        own_errors = sum(not problem.is_warning for problem in problems)
        triplets = sum(len(example.triplets) for example in labels.examples)
        counts = [
            (len(labels.examples), "text"),
            (triplets, "triplet"),
            (own_errors, "error"),
            (len(problems) - own_errors, "warning"),
        ]
        print(printable(f"{file}: {', '.join(counted(*each) for each in counts)}."))
        errors += own_errors
    if errors:
        raise OpinexError(f"Correct the {counted(errors, 'error')} above before you train.")


def _unlearnable(triplet: Triplet) -> str:
    return (
        f"the model cannot learn the triplet with {triplet.opinion.text[:80]!r}, most likely because a span is too "
        "long or the two are in different sentences. Shorten the span, or leave the aspect empty."
    )


@app.command(no_args_is_help=True)
def download(
    names: Annotated[
        list[str],
        Argument(
            metavar="SET...", help="aste-v2, aste-d1, asote, dmaste, memd, unlabelled, all, or a part: memd/Hotel."
        ),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Where the sets go.")] = Path("data"),
    mirror: Annotated[str, Option(metavar="URL", help="A server with GitHub's raw paths.")] = datasets.ORIGIN,
) -> None:
    """Fetch public sets at their pinned commits, and check their hashes."""
    sources = [source for name in names for source in datasets.sources_of(name)]
    for path in datasets.download(sources, output, mirror):
        print(printable(str(path)), flush=True)
