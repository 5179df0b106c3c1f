"""Labels typed in a spreadsheet: Text, Aspect, Opinion and Sentiment, one row per triplet."""

from dataclasses import replace
from typing import Any

from opinex.files.tables.base import Cells, Table, is_blank
from opinex.labels.fences import is_fence
from opinex.labels.problems import Labels, Problem
from opinex.labels.sheet_columns import LABEL_COLUMNS, label_columns
from opinex.results.later_columns import truth_of
from opinex.results.records import kind_named
from opinex.results.saved import whole_cells, whole_number
from opinex.text.search import find_term, nearest_pair, similar_words
from opinex.types import KINDS, Example, Span, triplet_of_kind

_NO_ASPECT = ("(implicit)", "implicit", "null", "none", "n/a", "-")


def read_sheet(table: Table) -> Labels:
    rows = [row._replace(values=whole_cells(row.values)) for row in table.rows]
    columns = label_columns(table, rows)
    labels, text = Labels(), ""
    # A stray space at the edge of a cell does not make another text.
    first_spelling: dict[str, str] = {}
    for row in _inside_fences(rows, columns, labels):
        cells = {key: row.values.get(name) for key, name in columns.items()}
        has_text, has_label = not is_blank(cells["text"]), not all(is_blank(cells[name]) for name in LABEL_COLUMNS)
        # An empty text beside a label stands for the text above.
        text = str(cells["text"]) if has_text else text if has_label else ""
        text = first_spelling.setdefault(text.strip(), text)
        if row.error:
            labels.problems.append(Problem(row.place, f"{row.error}."))
        elif not is_blank(cells.get("error")):
            labels.problems.append(Problem(row.place, "extract could not read this row, so it is left out.", True))
        elif has_label:
            _add_triplet(labels, text, cells, row.place)
        elif has_text:
            labels.add(Example(text), row.place)
    labels.merge_by_text()
    labels.examples = [replace(each, triplets=tuple(dict.fromkeys(each.triplets))) for each in labels.examples]
    return labels


def _inside_fences(rows: list[Cells], columns: dict[str, str], labels: Labels) -> list[Cells]:
    """What follows the closing fence, and has no labels, is a remark on the sheet."""
    end = max((number for number, row in enumerate(rows) if is_fence(row)), default=len(rows))
    after = rows[end + 1 :]
    if after and all(is_blank(row.values.get(columns["sentiment"])) for row in after):
        message = "this follows the closing Markdown fence, so the rest is left out. Remove the fence to keep it."
        labels.problems.append(Problem(after[0].place, message, True))
        rows = rows[:end]
    return [row for row in rows if not is_fence(row)]


def _add_triplet(labels: Labels, text: str, cells: dict[str, Any], place: str) -> None:
    typed = {name: "" if is_blank(cells[name]) else str(cells[name]).strip() for name in LABEL_COLUMNS}
    request = truth_of(cells.get("request"))
    if request and not typed["sentiment"]:
        typed["sentiment"] = "negative"
    errors = [
        f"the {name} is empty. Fill it in, or clear the row's other labels."
        for name in LABEL_COLUMNS[1:]
        if not typed[name]
    ]
    if not text:
        labels.problems.append(Problem(place, "there are labels but no text. Fill in the text."))
        return
    if request is None:
        message = (
            f"{str(cells['request'])[:40]!r} is neither yes nor no, so this is no request. Write yes if it is one."
        )
        labels.problems.append(Problem(place, message, True))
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
        kind = kind_named(typed["sentiment"] or "neutral", request=bool(request))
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
    for other in KINDS:
        if other != kind and (earlier := labels.places.get((text, triplet_of_kind(aspect, opinion, other)))):
            message = f"this pair is {kind} here and {other} in {earlier}. Keep one of them."
            labels.problems.append(Problem(place, message, True))
    labels.add(Example(text, (triplet_of_kind(aspect, opinion, kind),)), place)


def _at_offset(term: str, text: str, cells: dict[str, Any], role: str) -> list[Span]:
    """The offset that `extract` wrote counts for as long as the term still stands there as a whole."""
    start = whole_number(cells.get(f"{role}_start"))
    return [span for span in find_term(term, text).spans if span.start == start] if isinstance(start, int) else []


def _absent(role: str, term: str, text: str) -> str:
    similar = similar_words(term, text)
    fix = f"Did you mean {similar!r}?" if similar else "Copy its words from the text"
    implicit = ", or leave it empty if the text does not name it." if role == "aspect" else "."
    return f"the {role} {term[:80]!r} is not in the text. {fix}{'' if similar else implicit}"
