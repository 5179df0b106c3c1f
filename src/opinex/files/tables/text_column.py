"""Finds the column that holds the reviews, by its name and its content."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from opinex.errors import OpinexError
from opinex.files.tables.base import Cells, Question, Table, is_blank
from opinex.files.tables.names import (
    column_named,
    comparable,
    listed,
    name_words,
    names_a_reply,
    names_a_text,
    names_something_else,
    side_named,
)

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 200
_WORD = re.compile(r"[^\W\d_]+(?![^\s.,!?;:)\"'’-])|[\u3040-\u9fff]")
_COUNTED_CHARACTERS = 2000
# A column wins on its content only when it has this many times the next one's words.
_CLEAR_LEAD = 3
# A likely name wins unless another column has this many times its words.
_NAME_ADVANTAGE = 6
# Names of products and places are mostly shorter.
_PROSE_WORDS = 4
_TITLES = frozenset(("title", "headline", "summary"))


def with_text_columns(table: Table, wanted: Sequence[str]) -> tuple[Table, list[str]]:
    """The table with its `text_columns` chosen, and the columns that are known before its end."""
    sample = _sample(table, () if table.text_columns else wanted)
    columns = table.columns or list(dict.fromkeys(key for row in sample if not row.error for key in row.values))
    if not columns:
        chosen = ["text"]
    elif table.text_columns:
        chosen = list(table.text_columns)
    elif wanted:
        named = (column_named(name, columns, table.name, questions=table.questions) for name in wanted)
        chosen = list(dict.fromkeys(named))
    else:
        chosen = _find_text_columns(table.text_candidates or columns, sample, table)
        if chosen != ["text"] or len(columns) > 1:
            noun = "column" if len(chosen) == 1 else "columns"
            shown = listed(chosen, table.questions)
            log.info("Reading the %s %s of %s; `column=` picks another.", noun, shown, table.name)
        if sample and not any(_values(column, sample) for column in chosen):
            log.warning("%s is empty in the first %d rows of %s.", listed(chosen), len(sample), table.name)
    return replace(table, rows=chain(sample, table.rows), text_columns=chosen), columns


def _sample(table: Table, wanted: Sequence[str]) -> list[Cells]:
    """As few rows as the choice needs, so that a slow pipe gets its first results."""
    if table.columns is not None:
        return [] if wanted or len(table.columns) == 1 else list(islice(table.rows, _SAMPLE_ROWS))
    sample, missing = [], {comparable(name) for name in wanted}
    for row in islice(table.rows, _SAMPLE_ROWS):
        sample.append(row)
        missing -= set(map(comparable, row.values))
        if wanted and not missing:
            break
    return sample


def _find_text_columns(columns: Sequence[str], sample: Sequence[Cells], table: Table) -> list[str]:
    if len(columns) == 1:
        return list(columns)
    words = {column: _fresh_words(column, sample) for column in columns}
    own = _without_replies(columns, sample, words)
    if pair := _liked_and_disliked(own, sample, words, table.questions):
        together = sum(words[column] for column in pair)
        others = [column for column in own if column not in pair and not names_something_else(column)]
        if not any(
            words[each] * (_CLEAR_LEAD if names_a_text(each) else 1 / _CLEAR_LEAD) > together for each in others
        ):
            return pair
        log.info("%s also has %s; repeat `column=` to read several.", table.name, listed(pair, table.questions))
        own = others
    rivals = _rivals(own, sample, words, table.questions) or _rivals(columns, sample, words, table.questions)
    if len(rivals) == 1:
        return rivals
    if rivals:
        raise OpinexError(
            f"Several columns of {table.name} could hold the reviews: {listed(rivals, table.questions)}. "
            "Choose with `column=`; repeat it to read more than one."
        )
    choices = listed(columns, table.questions)
    raise OpinexError(f"No column of {table.name} looks like reviews. Give `column=` one of: {choices}.")


def _without_replies(columns: Sequence[str], sample: Sequence[Cells], words: Mapping[str, int]) -> list[str]:
    """A "response" is a survey's answer, but beside a review it is the owner's."""
    own = [column for column in columns if not names_a_reply(column)]
    responses = [column for column in own if names_a_text(column) and "response" in name_words(column)]
    reviewed = any(
        (names_a_text(column) or side_named(column))
        and (words[column] > len(sample) or ("review" in name_words(column) and _is_text(column, sample, words)))
        for column in own
        if column not in responses
    )
    return [column for column in own if not (reviewed and column in responses)]


def _liked_and_disliked(
    columns: Sequence[str], sample: Sequence[Cells], words: Mapping[str, int], questions: Mapping[str, Question]
) -> list[str]:
    sides = {
        column: side_named(column) or (side_named(questions[column].text) if column in questions else None)
        for column in columns
        if _is_text(column, sample, words)
    }
    liked, disliked = ([column for column in sides if sides[column] == side] for side in ("liked", "disliked"))
    return liked + disliked if len(liked) == len(disliked) == 1 else []


def _rivals(
    columns: Sequence[str], sample: Sequence[Cells], words: Mapping[str, int], questions: Mapping[str, Question]
) -> list[str]:
    """The likeliest column, and those that come close to it."""
    ranked = sorted(columns, key=lambda column: -words[column])
    named = [each for each in ranked if names_a_text(each) or (each in questions and questions[each].free_text)]
    likely = [column for column in ranked if not names_something_else(column) and words[column]]
    most = max((words[column] for column in likely), default=0)
    candidates = [column for column in named if words[column] and _NAME_ADVANTAGE * words[column] >= most]
    prose = [column for column in ranked if words[column] >= _PROSE_WORDS * len(set(_values(column, sample))) > 0]
    if not candidates and set(prose).isdisjoint(likely):
        # Where most people gave stars and no words, any column of names has more words than the reviews.
        candidates = [column for column in named if 2 * len(_values(column, sample)) <= len(sample)]
    likely = likely or [column for column in ranked if column in prose or _TITLES.intersection(name_words(column))]
    candidates = candidates or [column for column in likely if words[column] > len(sample) / 2] or named
    return [column for column in candidates if _CLEAR_LEAD * words[column] >= words[candidates[0]]]


def _values(column: str, sample: Sequence[Cells]) -> list[str]:
    return [str(value) for row in sample if not is_blank(value := row.values.get(column))]


def _is_text(column: str, sample: Sequence[Cells], words: Mapping[str, int]) -> bool:
    """It has words or nothing, unlike a count of likes."""
    return bool(words[column]) or not _values(column, sample)


def _fresh_words(column: str, sample: Sequence[Cells]) -> int:
    """Words in the column's distinct values: a product's title may be long, but it repeats."""
    values = {value[:_COUNTED_CHARACTERS] for row in sample if isinstance(value := row.values.get(column), str)}
    return sum(len(_WORD.findall(value)) for value in values if not re.fullmatch(r"\S*[/@_]\S*", value))
