import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from opinex.cli.terminal import counted, markdown_table, printable, say
from opinex.errors import OpinexError
from opinex.io import datasets
from opinex.io.labelled import read_labelled
from opinex.io.output import check_output, write_text
from opinex.io.records import json_line, label_record
from opinex.scoring.dataset_stats import dataset_stats

app = Typer(no_args_is_help=True, help="Count, convert and download labelled data.")

_LABELLED_SUFFIXES = (".txt", ".json", ".jsonl")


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
        Path | None, Option("-o", "--output", help="The .jsonl file to write.  [default: standard output]")
    ] = None,
) -> None:
    """Write a labelled file as opinex's JSON Lines."""
    check_output(output, file)
    lines = [json_line(label_record(example)) for example in read_labelled(file)]
    if output:
        write_text(output, lines)
        say(f"Wrote {counted(len(lines), 'text')} to {output}.")
    else:
        print(*lines, sep="", end="")


@app.command(no_args_is_help=True)
def download(
    names: Annotated[
        list[str],
        Argument(metavar="SET...", help="aste-v2, aste-d1, asote, dmaste, memd, all, or a part: aste-v2/14lap."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Where the sets go.")] = Path("data"),
    mirror: Annotated[str, Option(metavar="URL", help="A server with GitHub's raw paths.")] = datasets.ORIGIN,
) -> None:
    """Fetch public sets at their pinned commits, and check their hashes."""
    sources = [source for name in names for source in datasets.sources_of(name)]
    for path in datasets.download(sources, output, mirror):
        print(printable(str(path)), flush=True)
