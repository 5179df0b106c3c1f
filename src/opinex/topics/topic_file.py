"""The grouping as a table that people edit: a row gives an aspect its topic."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from opinex.errors import OpinexError
from opinex.files.spreadsheet_text import as_spreadsheet_text, from_spreadsheet_text
from opinex.files.tables import Reading, open_table
from opinex.files.tables.base import is_blank
from opinex.files.tables.names import comparable, listed
from opinex.report.topics import spelling

_IMPLICIT = "(implicit)"
_READING = Reading(["topic", "aspect"], fill_merged=True, encoding_fix="Save it as CSV UTF-8, or as XLSX.")


def topic_file_content(topic_of: Mapping[str, str], mentions: Counter[str]) -> str:
    totals: Counter[str] = Counter()
    for aspect, count in mentions.items():
        totals[topic_of[aspect]] += count
    content = io.StringIO()
    writer = csv.writer(content)
    writer.writerow(["topic", "aspect", "mentions"])
    for aspect in sorted(mentions, key=lambda each: (-totals[topic_of[each]], topic_of[each], -mentions[each], each)):
        writer.writerow(map(as_spreadsheet_text, [topic_of[aspect], aspect or _IMPLICIT, mentions[aspect]]))
    return "\ufeff" + content.getvalue()


def read_topic_file(path: Path) -> dict[str, str]:
    """Each aspect's topic. A cell may also list several aspects, parted by commas or semicolons."""
    whole: dict[str, str] = {}
    listed_in_cells: dict[str, str] = {}
    names: dict[str, str] = {}
    with open_table(path, _READING) as table:
        columns = {comparable(name).removesuffix("s"): name for name in table.columns or ()}
        if not {"topic", "aspect"} <= columns.keys():
            raise OpinexError(
                f"{path} needs the columns 'topic' and 'aspect', and has {listed(table.columns or []) or 'none'}."
            )
        for row in table.rows:
            cells = [row.values[columns[name]] for name in ("topic", "aspect")]
            if row.error or any(map(is_blank, cells)):
                raise OpinexError(
                    f"{path}, {row.place}: {row.error or 'the topic or the aspect is empty'}. Correct the row."
                )
            topic, aspect = (from_spreadsheet_text(str(cell)).strip() for cell in cells)
            topic = names.setdefault(comparable(topic), topic)
            aspect = "" if aspect == _IMPLICIT else spelling(aspect)
            if whole.setdefault(aspect, topic) != topic:
                raise OpinexError(
                    f"{path}, {row.place}: {aspect!r} is already under {whole[aspect]!r}. Keep one of the rows."
                )
            listed_in_cells |= {part: topic for part in map(spelling, re.split("[,;]", aspect)) if part}
    return listed_in_cells | whole
