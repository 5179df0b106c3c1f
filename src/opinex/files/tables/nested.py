"""Records of JSON as a table, with a row for each review, however deep it lies."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from opinex.files.tables.base import Cells, Table, are_plain, is_blank, plain
from opinex.files.tables.dotted import dotted
from opinex.files.tables.json_shapes import records_in
from opinex.files.tables.names import comparable
from opinex.files.tables.review_search import SAMPLE_RECORDS, KeyPath, Layout, Survey, holds_payload

log = logging.getLogger(__name__)

MAX_NESTING = 100
# Each review repeats the fields of what holds it.
_MAX_PARENT_FIELDS = 50
_MAX_PARENT_CHARACTERS = 300


class Item(NamedTuple):
    """A value at the top of the file."""

    place: str
    value: Any
    error: str | None = None


def is_row(value: Any, wanted: Sequence[str]) -> bool:
    """Whether it has a wanted column, or is a result of ours, so that nothing need be looked for."""
    if not isinstance(value, dict):
        return False
    if value.keys() >= {"text", "triplets"} and not any("." in name for name in wanted):
        return True
    names = set(map(comparable, wanted))
    # An envelope has a message, and so may the records in it.
    payloads = (cell for key, cell in value.items() if isinstance(cell, list) and cell and holds_payload(key))
    if "message" in names and any(isinstance(records[0], dict) and "message" in records[0] for records in payloads):
        return False
    return any(comparable(key) in names and not isinstance(cell, dict | list | None) for key, cell in value.items())


def records_table(items: Iterator[Item], name: str, wanted: Sequence[str]) -> Table:
    """With `wanted`, it reads no further than the first record that has it: a pipe's results are awaited."""
    survey, sample, layout = Survey(name), [], None
    for item in islice(items, SAMPLE_RECORDS):
        sample.append(item)
        if item.error:
            continue
        if is_row(item.value, wanted):
            layout = Layout()
            break
        survey.see(item.value)
        if survey.is_full or survey.is_certain_of(wanted):
            break
    layout = layout or survey.named(wanted) or survey.likeliest(alone=False)
    if layout.level:
        rows = _nested_rows(chain(sample, items), layout, survey, name)
    else:
        rows = (_cells(item, layout) for item in chain(sample, items))
    return Table(name, None, rows, text_candidates=layout.candidates)


def document_table(document: dict[str, Any], place: str, name: str, wanted: Sequence[str]) -> Table:
    """A file that is one object: a review, or an envelope whose own fields say nothing about the reviews."""
    survey = Survey(name)
    survey.see(document)
    layout = survey.named(wanted) or (Layout() if is_row(document, wanted) else survey.likeliest(alone=True))
    if not layout.level:
        return Table(name, None, iter([_cells(Item(place, document), layout)]), text_candidates=layout.candidates)
    descent = _Descent(layout.level, survey, name)
    found = list(descent.records(document, (), {}, is_parent=layout.named_in_full))
    descent.say_childless()
    done = 0

    def rows() -> Iterator[Cells]:
        nonlocal done
        for done, (record, parents) in enumerate(found, 1):
            yield _cells(Item(f"record {done}", record), layout, parents)

    return Table(name, None, rows(), lambda: done / max(len(found), 1), text_candidates=layout.candidates)


def _nested_rows(items: Iterator[Item], layout: Layout, survey: Survey, name: str) -> Iterator[Cells]:
    descent = _Descent(layout.level, survey, name)
    for item in items:
        if item.error or not isinstance(item.value, dict):
            yield _cells(item._replace(error=item.error or "an object was expected"), Layout())
            continue
        for number, (record, parents) in enumerate(descent.records(item.value, (), {}, is_parent=True), 1):
            yield _cells(Item(f"{item.place}, review {number}", record), layout, parents)
    descent.say_childless()


class _Descent:
    """Goes down to the records at `level`, and gives each the fields of the records around it."""

    def __init__(self, level: KeyPath, survey: Survey, name: str) -> None:
        self._level, self._lists, self._name, self._childless = level, survey.lists, name, 0
        log.info("Taking the records under %r in %s.", ".".join(level)[:200], name)

    def records(
        self, value: Any, path: KeyPath, parents: dict[str, Any], *, is_parent: bool
    ) -> Iterator[tuple[Any, dict[str, Any]]]:
        if path == self._level:
            yield value, parents
            return
        key = self._level[len(path)]
        inner, path = value.get(key) if isinstance(value, dict) else None, (*path, key)
        if is_blank(inner) or inner in ([], {}):
            self._childless += 1
            return
        if is_parent:
            parents = {f"parent.{name}": cell for name, cell in (_short_fields(value, key) | parents).items()}
        records = records_in(inner)
        # Feeds write a list of one as the record itself.
        for record in [inner] if records is None else records:
            yield from self.records(record, path, parents, is_parent=records is not None or path in self._lists)

    def say_childless(self) -> None:
        if self._childless:
            level = ".".join(self._level)
            log.info("In %s, %d of the records have nothing under %r.", self._name, self._childless, level)


def _short_fields(record: dict[str, Any], but: str) -> dict[str, Any]:
    fields = dotted({key: value for key, value in record.items() if key != but})
    short = (
        (name, plain(value))
        for name, value in fields.items()
        if not isinstance(value, dict | list) and len(name) + len(str(value)) <= _MAX_PARENT_CHARACTERS
    )
    return dict(islice(short, _MAX_PARENT_FIELDS))


def _cells(item: Item, layout: Layout, parents: dict[str, Any] | None = None) -> Cells:
    place, value, error = item
    is_flat = isinstance(value, dict) and are_plain(value.values())
    if not is_flat and _deeper_than(value, MAX_NESTING):
        return Cells(place, {}, f"nested more than {MAX_NESTING} levels deep")
    if isinstance(value, list):
        return Cells(place, {"line": plain(value)}, "a list, where an object or a string was expected")
    values = dict(value) if is_flat else plain(value if isinstance(value, dict) else {"text": value})
    if error:
        return Cells(place, values, error)
    if layout.text_is_nested:
        values = _with_bare_texts(dotted(values), layout.candidates)
    if layout.renamed:
        values = {layout.renamed.get(name, name): cell for name, cell in values.items()}
    for name, cell in (parents or {}).items():
        values.setdefault(name, cell)
    return Cells(place, values)


def _with_bare_texts(values: dict[str, Any], texts: Sequence[str]) -> dict[str, Any]:
    """One record may have `"review": "Good"` where the others have `"review": {"text": "Good"}`."""
    for name in texts:
        holder = name.rpartition(".")[0]
        if name not in values and isinstance(values.get(holder), str | list):
            values[name] = values.pop(holder)
    return values


def _deeper_than(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(each, levels - 1) for each in inner)
