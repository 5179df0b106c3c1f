"""Writes docs/python.md from the docstrings of the public names: python scripts/python_reference.py"""

import ast
import dataclasses
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import opinex.integrations

PAGE = Path(__file__).resolve().parent.parent / "docs" / "python.md"
_MODULES = ["opinex", "opinex.training", "opinex.labels", "opinex.server", "opinex.experiments"]
_WIDTH = 100
_INTRODUCTION = """\
# Python reference

<!-- Written by scripts/python_reference.py. Edit the docstrings, and run it again. -->

Use this page to look up a function's arguments. For a first program, see [Extracting](extracting.md#python) or the
[tutorial](tutorial.md#the-same-from-a-notebook). Whatever the docs do not name is internal, and may change.

Arguments after a `*` must be given by name. The examples assume `import opinex`, and `opinex.__version__` is the
installed version. The signatures use these short names for types:

| Name | Stands for |
|---|---|
| `File` | A file's name, as a string or a path |
| `Source` | A `File`, a pandas DataFrame, or a list of texts or of dictionaries |
| `Model` | A model folder, a loaded `Extractor`, or `None` for the bundled model |
| `Progress` | A function that takes the number of rows done, and the share of the input read or `None` |
| `Sentiment` | `"positive"`, `"neutral"` or `"negative"` |
| `DateOrder` | `"dmy"` or `"mdy"` |
| `TextFormat` | `"csv"`, `"json"` or `"text"` |
"""


def public_objects() -> dict[str, dict[str, Any]]:
    """The functions and classes in each public module's `__all__`, with the functions first."""
    integrations = [each.name for each in pkgutil.iter_modules(opinex.integrations.__path__, "opinex.integrations.")]
    found = {}
    for module in map(import_module, [*_MODULES, *integrations]):
        named = [(name, getattr(module, name)) for name in getattr(module, "__all__", ())]
        if public := sorted((each for each in named if callable(each[1])), key=lambda each: inspect.isclass(each[1])):
            found[module.__name__] = dict(public)
    return found


def members_of(cls: type) -> dict[str, Any]:
    """The public methods and properties that a class defines itself."""
    return {
        name: getattr(cls, name)
        for name, value in vars(cls).items()
        if not name.startswith("_") and (inspect.isfunction(value) or isinstance(value, property))
    }


def sections_of(thing: Any) -> dict[str, str]:
    """A docstring's sections by their headings. The opening paragraphs are under ""."""
    opening, *rest = re.split(r"^(Args|Attributes|Returns|Raises|Example):\n", inspect.getdoc(thing) or "", flags=re.M)
    bodies = (textwrap.dedent(body).strip() for body in rest[1::2])
    return {"": opening.strip(), **dict(zip(rest[::2], bodies, strict=True))}


def entries_of(section: str) -> dict[str, str]:
    entries = re.findall(r"^(\w+): (.*(?:\n +.*)*)", section, re.M)
    return {name: " ".join(meaning.split()) for name, meaning in entries}


def _signature(name: str, function: Any) -> str:
    """Types are shown as the source writes them, and defaults by their values."""
    (definition, *_) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(definition, ast.FunctionDef)
    types = {each.arg: each.annotation for each in ast.walk(definition.args) if isinstance(each, ast.arg)}
    returned = f" -> {ast.unparse(definition.returns)}" if definition.returns and definition.name != "__init__" else ""
    return _call(name, function, {key: ast.unparse(value) for key, value in types.items() if value}) + returned


def _call(name: str, function: Any, types: dict[str, str]) -> str:
    parts = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if each.name != "self":
            default = "" if each.default is each.empty else f" = {each.default!r}".replace("<factory>", "{}")
            parts.append(f"{each.name}: {types[each.name]}{default}".replace("'", '"'))
    line = f"{name}({', '.join(parts)})"
    return line if len(line) <= _WIDTH else f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _constructor(name: str, cls: type) -> str | None:
    """Only for the classes that a program builds. The others are what functions return."""
    if cls.__name__ not in ("AddTriplets", "Extractor", "Span", "TrainingSettings", "Triplet"):
        return None
    if not dataclasses.is_dataclass(cls):
        return _signature(name, vars(cls)["__init__"])
    fields = (each for each in ast.walk(ast.parse(inspect.getsource(cls))) if isinstance(each, ast.AnnAssign))
    return _call(name, cls, {ast.unparse(each.target): ast.unparse(each.annotation) for each in fields})


def _described(thing: Any, signature: str | None) -> Iterator[str]:
    if signature:
        # Not `python`, since a signature is no program.
        yield f"```py\n{signature}\n```"
    for heading, body in sections_of(thing).items():
        if heading in ("Args", "Attributes", "Raises"):
            title = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Raises"}[heading]
            rows = (f"| `{name}` | {meaning} |" for name, meaning in entries_of(body).items())
            yield "\n".join([f"| {title} | {'When' if heading == 'Raises' else 'Meaning'} |", "|---|---|", *rows])
        elif heading == "Example":
            yield f"```pycon\n{body}\n```"
        else:
            yield f"**{heading}:** {body}" if heading else body


def _entry(module: str, name: str, thing: Any) -> Iterator[str]:
    yield f"### `{name}`"
    is_class = inspect.isclass(thing)
    yield from _described(thing, (_constructor if is_class else _signature)(f"{module}.{name}", thing))
    for own, member in members_of(thing).items() if is_class else ():
        yield f"#### `{name}.{own}`"
        yield from _described(member, None if isinstance(member, property) else _signature(own, member))


def reference() -> str:
    modules = public_objects()
    links = {module: ", ".join(f"[`{name}`](#{name.lower()})" for name in names) for module, names in modules.items()}
    contents = ["| Module | Names |", "|---|---|", *(f"| `{module}` | {names} |" for module, names in links.items())]
    parts = [_INTRODUCTION.strip(), "## Contents", "\n".join(contents)]
    for module, names in modules.items():
        parts += [f"## `{module}`", inspect.getdoc(import_module(module)) or ""]
        parts += [part for name, thing in names.items() for part in _entry(module, name, thing)]
    return "\n\n".join([*parts, "The spaCy component is added by its name, and has [its own page](spacy.md)."]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
