"""A codebook as a table that people edit. A row with an aspect binds it, and a row without one is a category."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from opinex.errors import OpinexError
from opinex.files.spreadsheet_text import as_spreadsheet_text, from_spreadsheet_text
from opinex.files.tables import Reading, open_table
from opinex.files.tables.base import is_blank
from opinex.files.tables.names import comparable, listed
from opinex.topics.codebook import OTHER, Category, Codebook, Placement
from opinex.topics.spelling import key_of, spelling

log = logging.getLogger(__name__)

MOST_CATEGORIES = 2_000
_IMPLICIT = "(implicit)"
_COLUMNS = ("topic", "aspect", "mentions", "subtopic", "description")
# What analysts also call them.
_OTHER_NAMES = {
    **dict.fromkeys(("category", "categories", "theme", "code", "name"), "topic"),
    **dict.fromkeys(("subcategory", "subtheme"), "subtopic"),
    **dict.fromkeys(("definition", "keyword"), "description"),
}
_READING = Reading(["topic"], fill_merged=True, encoding_fix="Save it as CSV UTF-8, or as XLSX.")


def topic_file_content(codebook: Codebook, placed: Counter[Placement], aspects: Mapping[str, int]) -> str:
    """The largest topic first, with its categories and then its aspects. `aspects` counts findings by `key_of`."""
    totals: Counter[str] = Counter()
    for (topic, _), count in placed.items():
        totals[topic] += count
    rows: list[tuple[str, str, int, str | None, str]] = [
        (topic, "", placed[Placement(topic, subtopic)] if subtopic else totals[topic], subtopic, description)
        for topic, subtopic, description in codebook.categories
    ]
    rows += [
        (topic, aspect or _IMPLICIT, aspects.get(key_of(aspect), 0), subtopic, "")
        for aspect, (topic, subtopic) in codebook.aspects.items()
    ]
    rows.sort(key=lambda row: (-totals[row[0]], row[0], bool(row[1]), -row[2], row[1]))
    content = io.StringIO()
    csv.writer(content).writerows([_COLUMNS, *(map(as_spreadsheet_text, row) for row in rows)])
    return "\ufeff" + content.getvalue()


def read_topic_file(path: Path) -> Codebook:
    """An `aspect` cell may also list several aspects, parted by commas or semicolons."""
    whole: dict[str, Placement] = {}
    listed_in_cells: dict[str, Placement] = {}
    categories: list[Category] = []
    names = {comparable(OTHER): OTHER}
    with open_table(path, _READING) as table:
        columns = _known_columns(table.columns or [], path)
        for row in table.rows:
            cells = {name: row.values.get(column) for name, column in columns.items()}
            typed = {
                name: from_spreadsheet_text(str(cell)).strip() for name, cell in cells.items() if not is_blank(cell)
            }
            # A codebook copied from a chat ends with the fence of its code block.
            if typed == {"topic": "```"}:
                continue
            if row.error or "topic" not in typed:
                raise OpinexError(f"{path}, {row.place}: {row.error or 'the topic is empty'}. Correct the row.")
            placement = Placement(names.setdefault(comparable(typed["topic"]), typed["topic"]), typed.get("subtopic"))
            if "aspect" not in typed:
                categories.append(Category(*placement, typed.get("description", "")))
            if len(categories) > MOST_CATEGORIES:
                raise OpinexError(f"{path} has more than {MOST_CATEGORIES:,} categories. Is it the topic file?")
            if "aspect" in typed:
                aspect = "" if typed["aspect"] == _IMPLICIT else spelling(typed["aspect"])
                if (earlier := whole.setdefault(aspect, placement).topic) != placement.topic:
                    raise OpinexError(
                        f"{path}, {row.place}: {aspect!r} is already under {earlier!r}. Keep one of the rows."
                    )
                listed_in_cells |= {part: placement for part in map(spelling, re.split("[,;]", aspect)) if part}
    if not whole and not categories:
        log.warning("%s has no topics under its header row.", path)
    return Codebook(listed_in_cells | whole, list(dict.fromkeys(categories)))


def _known_columns(header: Sequence[str], path: Path) -> dict[str, str]:
    plain = {re.sub(r"[\W_]|s$", "", comparable(column)): column for column in header}
    known = {name: plain[name.removesuffix("s")] for name in _COLUMNS if name.removesuffix("s") in plain}
    for other, name in _OTHER_NAMES.items():
        if other.removesuffix("s") in plain:
            known.setdefault(name, plain[other.removesuffix("s")])
    if "topic" not in known:
        raise OpinexError(
            f"{path} needs a column 'topic', and has {listed(header) or 'none'}. "
            "Give it a header row such as: topic,description"
        )
    if unknown := [column for column in header if column not in known.values()]:
        log.warning(
            "%s: left out %s. A topic file has the columns topic, subtopic, description and aspect.",
            path,
            listed(unknown),
        )
    return known
