"""Labels typed in a spreadsheet: Text, Aspect, Opinion and Sentiment, one row per triplet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from opinex.errors import OpinexError
from opinex.io.label_problems import Labels, Problem
from opinex.io.public_formats import sentiment_named
from opinex.io.result_tables import RESULT_TYPES
from opinex.io.saved_results import whole_cells, whole_number
from opinex.io.tables.base import Cells, Table, is_blank
from opinex.io.tables.names import comparable, listed, names_a_text
from opinex.text.search import find_term, nearest_pair, similar_words
from opinex.types import Example, Span, Triplet

LABEL_COLUMNS = ("aspect", "opinion", "sentiment")
_SYNONYMS = {"aspect term": "aspect", "opinion term": "opinion", "polarity": "sentiment"}
_NO_ASPECT = ("(implicit)", "implicit", "null", "none", "n/a", "-")
_SAMPLE_ROWS = 200


def read_sheet(table: Table) -> Labels:
    spelled = {_SYNONYMS.get(comparable(name), comparable(name)): name for name in reversed(table.columns or ())}
    if missing := [name.title() for name in LABEL_COLUMNS if name not in spelled]:
        raise OpinexError(
            f"{table.name} has no column {' or '.join(missing)}, only {listed(table.columns or []) or 'nothing'}. "
            "A sheet of labels needs Text, Aspect, Opinion and Sentiment."
        )
    rows = [row._replace(values=whole_cells(row.values)) for row in table.rows]
    text_column = _text_column(spelled, rows, table.name)
    labels, text = Labels(), ""
    for row in rows:
        cells = {key: row.values.get(name) for key, name in spelled.items()}
        has_text, has_label = not is_blank(row.values[text_column]), not all(is_blank(cells[n]) for n in LABEL_COLUMNS)
        # An empty text beside a label stands for the text above, as under merged cells.
        text = str(row.values[text_column]) if has_text else text if has_label else ""
        if row.error:
            labels.problems.append(Problem(row.place, f"{row.error}."))
        elif "model" in cells and not is_blank(cells.get("error")):
            labels.problems.append(Problem(row.place, "extract could not read this row, so it is left out.", True))
        elif has_label:
            _add_triplet(labels, text, cells, row.place)
        elif has_text:
            labels.add(Example(text), row.place)
    labels.merge_by_text()
    labels.examples = [replace(each, triplets=tuple(dict.fromkeys(each.triplets))) for each in labels.examples]
    return labels


def _text_column(spelled: dict[str, str], rows: Sequence[Cells], table: str) -> str:
    """`extract` keeps the export's own name for it, so it is the column that the opinions are found in."""
    names = {
        key: name for key, name in spelled.items() if key not in RESULT_TYPES and (not rows or name in rows[0].values)
    }
    if not names:
        raise OpinexError(f"{table} has no column Text. Add one with the sentence or review of each row.")
    labelled = [row.values for row in rows if not is_blank(row.values[spelled["opinion"]])][:_SAMPLE_ROWS]

    def evidence(key: str) -> tuple[int, bool, bool]:
        hits = sum(str(row[spelled["opinion"]]).lower() in str(row[names[key]]).lower() for row in labelled)
        return hits, key == "text", names_a_text(key)

    return names["text" if "text" in names and "model" not in spelled else max(names, key=evidence)]


def _add_triplet(labels: Labels, text: str, cells: dict[str, Any], place: str) -> None:
    typed = {name: "" if is_blank(cells[name]) else str(cells[name]).strip() for name in LABEL_COLUMNS}
    errors = [
        f"the {name} is empty. Fill it in, or clear the row's other labels."
        for name in LABEL_COLUMNS[1:]
        if not typed[name]
    ]
    if not text:
        labels.problems.append(Problem(place, "there are labels but no text. Fill in the text."))
        return
    found: dict[str, list[Span]] = {}
    for role in ("aspect", "opinion"):
        term = typed[role]
        if not term or (role == "aspect" and term.lower() in _NO_ASPECT and not _at_offset(term, text, cells, role)):
            continue
        found[role], whole_words = (
            (pinned, True) if (pinned := _at_offset(term, text, cells, role)) else find_term(term, text)
        )
        if not found[role]:
            errors.append(_absent(role, term, text))
        elif not whole_words:
            message = f"the {role} {term!r} is only part of a word, and the whole word is learned. Type it in full."
            labels.problems.append(Problem(place, message, True))
    try:
        sentiment = sentiment_named(typed["sentiment"] or "neutral")
    except ValueError as error:
        errors.append(f"{error}.")
    labels.problems += [Problem(place, message) for message in errors]
    if errors:
        return
    aspect, opinion = (
        nearest_pair(found["aspect"], found["opinion"]) if "aspect" in found else (None, found["opinion"][0])
    )
    for role, span in (("aspect", aspect), ("opinion", opinion)):
        if span and len(found[role]) > 1:
            why = "the one nearest its partner" if aspect else "the first"
            message = (
                f"the {role} {span.text!r} occurs {len(found[role])} times; {why} is taken, at offset {span.start}. "
                f"For another, give its offset in a column {role}_start."
            )
            labels.problems.append(Problem(place, message, True))
    labels.add(Example(text, (Triplet(aspect, opinion, sentiment),)), place)


def _at_offset(term: str, text: str, cells: dict[str, Any], role: str) -> list[Span]:
    """The offset that `extract` wrote counts for as long as the term still stands there as a whole."""
    start = whole_number(cells.get(f"{role}_start"))
    return [span for span in find_term(term, text).spans if span.start == start] if isinstance(start, int) else []


def _absent(role: str, term: str, text: str) -> str:
    similar = similar_words(term, text)
    fix = f"Did you mean {similar!r}?" if similar else "Copy its words from the text"
    implicit = ", or leave it empty if the text does not name it." if role == "aspect" else "."
    return f"the {role} {term[:80]!r} is not in the text. {fix}{'' if similar else implicit}"
