import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from opinex import labels
from opinex.cli import flags
from opinex.cli.terminal import markdown_table
from opinex.cli.wildcards import expanded
from opinex.errors import OpinexError
from opinex.labels.datasets import ORIGIN
from opinex.results.records import json_line
from opinex.text.messages import counted, printable

app = Typer(no_args_is_help=True, help="Check, count, convert and download labelled data.")


@app.command(no_args_is_help=True)
def stats(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, or folders of them.")],
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON, by file.")] = False,
) -> None:
    """Count sentences, triplets and their kinds, as the papers' dataset tables do."""
    counts = labels.count_labels(expanded(paths))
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
    if output:
        labels.convert_labels(file, output)
    else:
        sys.stdout.writelines(map(json_line, labels.read_labels(file)))


@app.command(no_args_is_help=True)
def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled files, in any known format.")],
    model: flags.Model = None,
) -> None:
    """List every problem in labelled files, and the triplets that the model could not learn."""
    errors = 0
    for file in expanded(files):
        checked = labels.check_labels(file, model=model)
        for place, message, is_warning in checked.problems:
            print(printable(f"{file}, {place}: {'warning' if is_warning else 'error'}: {message}"))
        own_errors = sum(not problem.is_warning for problem in checked.problems)
        counts = [
            (checked.texts, "text"),
            (checked.triplets, "triplet"),
            (own_errors, "error"),
            (len(checked.problems) - own_errors, "warning"),
        ]
        print(printable(f"{file}: {', '.join(counted(*each) for each in counts)}."))
        errors += own_errors
    if errors:
        raise OpinexError(f"Correct the {counted(errors, 'error')} above before you train.")


@app.command(no_args_is_help=True)
def download(
    names: Annotated[
        list[str],
        Argument(metavar="SET...", help="A set such as aste-v2 or dmaste, a part such as memd/Hotel, or all."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Where the sets go.")] = Path("data"),
    mirror: Annotated[str, Option(metavar="URL", help="A server with GitHub's raw paths.")] = ORIGIN,
) -> None:
    """Fetch public sets at their pinned commits, and check their hashes."""
    for path in labels.download_data(names, output, mirror=mirror):
        print(printable(str(path)))
