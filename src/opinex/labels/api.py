"""The jobs behind `opinex data`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opinex.bundle import Bundle, model_folder
from opinex.errors import OpinexError
from opinex.files.clutter import is_clutter
from opinex.files.output import check_folder_name, check_output
from opinex.files.sources import paths_of
from opinex.labels import datasets
from opinex.labels.json_lines import label_record
from opinex.labels.problems import Problem
from opinex.labels.reading import check_labelled, read_labelled
from opinex.labels.stats import dataset_stats
from opinex.labels.writing import Origin, check_label_name, write_labels
from opinex.schemes import scheme_of
from opinex.schemes.gold import windows_with_gold
from opinex.types import File, Triplet

_LABELLED_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class LabelCheck:
    """What `check_labels` found in a file.

    Attributes:
        texts: How many texts could be read.
        triplets: How many triplets they hold.
        problems: The errors and warnings, in the order of the file.
    """

    texts: int
    triplets: int
    problems: list[Problem]


def read_labels(file: File) -> list[dict[str, Any]]:
    """Reads labels of any known format.

    Args:
        file: A label sheet, a Label Studio export, JSON Lines, or a file of one of the public sets.

    Returns:
        A dictionary for each text, with `text` and `triplets` as in our JSON Lines.
    """
    return list(map(label_record, read_labelled(Path(file))))


def convert_labels(file: File, output: File) -> None:
    """Writes labels, or results, in another format, as `opinex data convert` does.

    Args:
        file: Labels of any known format.
        output: A .jsonl file, a .xlsx or .csv sheet, or a .json file of Label Studio tasks. An earlier file that
            differs from the new one is kept as NAME.bak.
    """
    source, target = Path(file), Path(output)
    check_output(target, source)
    check_label_name(target)
    examples = read_labelled(source)
    write_labels(target, examples, [Origin(row, source.name) for row in range(1, len(examples) + 1)])


def check_labels(file: File, *, model: str | Path | None = None) -> LabelCheck:
    """Lists every problem in a label file, as `opinex data check` does.

    Args:
        file: Labels of any known format.
        model: The model folder that would be trained further. Triplets that it cannot learn get a warning.

    Returns:
        The counts and the problems.
    """
    scheme, labels = scheme_of(Bundle.open(model_folder(model))), check_labelled(Path(file))
    problems = labels.problems + [
        Problem(labels.places[example.text, triplet], _unlearnable(triplet), is_warning=True)
        for example in labels.examples
        for triplet in windows_with_gold(example, scheme)[1]
    ]
    problems.sort(key=lambda problem: [int(number) for number in re.findall(r"\d+", problem.place)])
    return LabelCheck(len(labels.examples), sum(len(example.triplets) for example in labels.examples), problems)


def _unlearnable(triplet: Triplet) -> str:
    return (
        f"the model cannot learn the triplet with {triplet.opinion.text[:80]!r}, most likely because a span is too "
        "long or the two are in different sentences. Shorten the span, or leave the aspect empty."
    )


def count_labels(files: File | Iterable[File]) -> dict[str, dict[str, int]]:
    """Counts texts, triplets and their kinds as the papers' dataset tables do, like `opinex data stats`.

    Args:
        files: Label files, or folders of them.

    Returns:
        The counts of each file, under its name.
    """
    return {str(file): dataset_stats(read_labelled(file)) for path in paths_of(files) for file in _files_in(path)}


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    named = (each for each in path.rglob("*") if each.suffix.lower() in _LABELLED_SUFFIXES)
    files = sorted(each for each in named if each.is_file() and not is_clutter(each.name))
    if not files:
        raise OpinexError(f"{path} holds no file that ends in {', '.join(_LABELLED_SUFFIXES)}. Name the files.")
    return files


def download_data(sets: str | Iterable[str], output: File = "data", *, mirror: str = datasets.ORIGIN) -> list[Path]:
    """Fetches public sets at their pinned commits and checks their hashes, as `opinex data download` does.

    Args:
        sets: A set such as "dmaste", a part such as "memd/Hotel", or "all". It can also be a list of them.
        output: The folder that the sets go into. Files that are already there are kept.
        mirror: A server with GitHub's raw paths.

    Returns:
        The sets' files.
    """
    check_folder_name(Path(output))
    sources = [source for name in ([sets] if isinstance(sets, str) else sets) for source in datasets.sources_of(name)]
    return list(datasets.download(sources, Path(output), mirror))
