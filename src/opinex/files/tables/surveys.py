"""The further header rows of survey tools, which hold the questions."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from opinex.files.tables.base import Question

_QUALTRICS_CODE = re.compile(r"Q(ID)?\d[\w.#]*")
_QUALTRICS_IMPORT = re.compile(r"""\{\s*["']ImportId["']""")
_QUALTRICS_FREE_TEXT = re.compile(r"QID\d+[_-]TEXT")
_QUALTRICS_OWN = frozenset(("startdate", "enddate", "recordeddate", "responseid"))
_MONKEY_CHOICE, _MONKEY_FREE_TEXT = "Response", "Open-Ended Response"


def survey_header(rows: Sequence[Sequence[Any]]) -> tuple[int, list[Question]]:
    """How many rows below the first belong to the header, and each column's question."""
    names, second, third = ([str(cell).strip() for cell in row] for row in [*rows, (), ()][:3])
    if _are_import_ids(second):
        return 0, []
    if _are_import_ids(third):
        pairs = zip_longest(second, third, fillvalue="")
        return 2, [Question(text, bool(_QUALTRICS_FREE_TEXT.search(code))) for text, code in pairs]
    if _are_qualtrics_questions(names, second):
        return 1, [Question(text) for text in second]
    if _are_monkey_choices(names, second):
        return 1, _monkey_questions(names, second)
    return 0, []


def _are_import_ids(row: list[str]) -> bool:
    return any(row) and all(_QUALTRICS_IMPORT.match(cell) for cell in row if cell)


def _are_qualtrics_questions(names: list[str], row: list[str]) -> bool:
    """Its workbooks have no row of import ids."""
    if row == names:
        return False
    if any(name and cell.replace(" ", "").lower() in _QUALTRICS_OWN for name, cell in zip(names, row, strict=False)):
        return any(name.lower() in _QUALTRICS_OWN or _QUALTRICS_CODE.fullmatch(name) for name in names)
    asked = [cell for name, cell in zip(names, row, strict=False) if _QUALTRICS_CODE.fullmatch(name)]
    return len(asked) > 1 and all(cell.endswith("?") for cell in asked)


def _are_monkey_choices(names: list[str], row: list[str]) -> bool:
    if not row or sum(map(bool, names)) < 2:
        return _MONKEY_FREE_TEXT in row and names[row.index(_MONKEY_FREE_TEXT) :][:1] not in ([], [""])
    return _MONKEY_FREE_TEXT in row or (not row[0] and (_MONKEY_CHOICE in row or names[0] == "Respondent ID"))


def _monkey_questions(names: list[str], choices: list[str]) -> list[Question]:
    """A question stands only over the first of its columns."""
    questions, asked = [], ""
    for name, choice in zip_longest(names, choices, fillvalue=""):
        asked = name or asked
        text = name if choice in ("", _MONKEY_CHOICE, _MONKEY_FREE_TEXT) else f"{asked} - {choice}"
        questions.append(Question(text, choice == _MONKEY_FREE_TEXT))
    return questions
