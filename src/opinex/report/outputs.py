"""The names of a report's files. None may take the place of an input or of another."""

import logging
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from opinex.errors import OpinexError
from opinex.files.output import STDOUT, check_output
from opinex.files.sources import Source
from opinex.results.tables import TABLE_WRITERS

log = logging.getLogger(__name__)


def topic_file_of(page: Path) -> Path:
    return page.with_suffix(".topics.csv")


def is_same_name(one: Path, other: Path) -> bool:
    # Windows and macOS take names that differ only in case for one file.
    return str(one.resolve()).casefold() == str(other.resolve()).casefold()


def check_page_name(page: Path, inputs: Sequence[Path]) -> None:
    check_output(page, *inputs)
    if page != STDOUT and page.suffix.lower() not in (".html", ".htm"):
        raise OpinexError(f"The report is a web page, and {page} is not named as one. End the name in .html.")


def check_outputs(
    page: Path | None, summary: Path | None, table: Path | None, inputs: Sequence[Path], *, with_topic_file: bool
) -> None:
    if page:
        check_page_name(page, inputs)
    if page == summary == STDOUT:
        raise OpinexError("The page and the summary cannot both go to standard output. Give `summary=` a file's name.")
    if table and table.suffix.lower() not in TABLE_WRITERS:
        raise OpinexError(f"{table} is not named as a table. Give `table=` one of {', '.join(TABLE_WRITERS)}.")
    named = {"output": page, "summary": summary, "table": table}
    files = {argument: path for argument, path in named.items() if path and path != STDOUT}
    for argument, path in files.items():
        check_output(path, *inputs)
        if with_topic_file and page and page != STDOUT and is_same_name(path, topic_file_of(page)):
            raise OpinexError(f"{path} is where the topic file of {page} goes. Give `{argument}=` another name.")
    for one, other in combinations(files, 2):
        if is_same_name(files[one], files[other]):
            raise OpinexError(f"`{one}=` and `{other}=` both name {files[other]}. Give each a name of its own.")


def without_topic_files(sources: list[Source], given: Path | None) -> list[Source]:
    """A pattern such as *.csv also finds the codebook, and the topic files of earlier reports."""
    found = [
        each
        for each in sources
        if isinstance(each, Path) and (each.name.endswith(".topics.csv") or (given and is_same_name(each, given)))
    ]
    if len(found) == len(sources):
        return sources
    for path in found:
        log.info("%s is a topic file, so it is not read as reviews.", path)
    return [each for each in sources if not found or each not in found]
