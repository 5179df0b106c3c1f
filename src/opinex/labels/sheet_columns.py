"""Which columns of a sheet hold the text and the labels."""

import logging
import re
from collections.abc import Iterable, Sequence

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells, Table, is_blank
from opinex.files.tables.names import comparable, listed, names_a_text
from opinex.results import later_columns
from opinex.results.saved import whole_number
from opinex.results.tables import RESULT_TYPES

log = logging.getLogger(__name__)

LABEL_COLUMNS = ("aspect", "opinion", "sentiment")
_SYNONYMS = {"aspect term": "aspect", "opinion term": "opinion", "polarity": "sentiment"}
_LABEL_COLUMN = re.compile(r"(aspect|opinion|sentiment)[ _#.]*\d*")
_SAMPLE_ROWS = 200


def has_label_columns(names: Iterable[str]) -> bool:
    return {_SYNONYMS.get(key, key) for key in map(_plain_name, names)} >= set(LABEL_COLUMNS)


def _plain_name(name: str) -> str:
    """Programs write "Aspect term" as aspect_term."""
    return comparable(name).replace("_term", " term")


def label_columns(table: Table, rows: Sequence[Cells]) -> dict[str, str]:
    """The sheet's own name for `text`, each of `LABEL_COLUMNS`, and whichever of `extract`'s other columns it has."""
    columns = list(rows[0].values) if rows else table.columns or []
    spelled = {_plain_name(name): name for name in reversed(columns)}
    chosen = {_SYNONYMS[key]: name for key, name in spelled.items() if key in _SYNONYMS}
    chosen |= {key: name for key, name in spelled.items() if key in RESULT_TYPES}
    if missing := [name.title() for name in LABEL_COLUMNS if name not in chosen]:
        raise OpinexError(
            f"{table.name} has no column {' or '.join(missing)}, only {listed(columns) or 'nothing'}. "
            "A sheet of labels needs Text, Aspect, Opinion and Sentiment."
        )
    if not {"model", "confidence"} <= chosen.keys():
        # Only in extract's output does an error mean that a row was not read.
        chosen.pop("error", None)
        _refuse_further_labels(table.name, [name for name in columns if name not in chosen.values()], rows)
    others = [name for name in columns if name not in chosen.values()]
    chosen["text"] = _text_column(table.name, others, chosen, rows)
    # A help desk's export may well call its text column Request.
    if request := later_columns.find_in([name for name in columns if name != chosen["text"]], "request"):
        chosen["request"] = request
    return chosen


def _refuse_further_labels(table: str, columns: list[str], rows: Sequence[Cells]) -> None:
    for name in columns:
        if _LABEL_COLUMN.fullmatch(comparable(name)) and not all(is_blank(row.values.get(name)) for row in rows):
            raise OpinexError(
                f"{table} has a second column of labels, {name!r}. Give each triplet a row of its own, "
                "or rename a column that holds something else."
            )


def _text_column(table: str, names: list[str], chosen: dict[str, str], rows: Sequence[Cells]) -> str:
    """`extract` keeps the export's own name for it, so it is the column that the opinions are found in."""
    if not names:
        raise OpinexError(f"{table} has no column Text. Add one with the sentence or review of each row.")
    labelled = [row.values for row in rows if not is_blank(row.values[chosen["opinion"]])][:_SAMPLE_ROWS]
    opinions = [str(row[chosen["opinion"]]).strip() for row in labelled]
    starts = [whole_number(row.get(chosen.get("opinion_start", ""))) for row in labelled]

    def evidence(name: str) -> tuple[int, bool, int, int, bool]:
        cases = [(str(row.get(name)), *rest) for row, *rest in zip(labelled, opinions, starts, strict=True)]
        at_offset = sum(isinstance(start, int) and text.startswith(opinion, start) for text, opinion, start in cases)
        loosely = sum(opinion.lower() in text.lower() for text, opinion, _ in cases)
        exactly = sum(opinion in text for text, opinion, _ in cases)
        return at_offset, comparable(name) == "text", loosely, exactly, names_a_text(name)

    name = max(names, key=evidence)
    if comparable(name) != "text":
        log.info("Taking the texts of %s from its column %r.", table, name)
    return name
