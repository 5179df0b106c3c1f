"""Tells whether a source's next text can be read without waiting.

The time that a source takes cannot tell that. One that is fed from the answers gives each text at once, and
would hang or end early if it were asked for one more. So only what a source is counts, and a doubt means no.
"""

import dis
import inspect
import io
import operator
import os
import stat
import sys
from collections.abc import Callable, Collection
from types import CodeType, GeneratorType

# None of these waits, whereas `get`, `readline` and `result` may.
_TEXT_METHODS = frozenset(dir(str)) - {"join"}


def at_hand(source: object) -> Callable[[], bool]:
    """A function that says whether the next item of `source` is certainly there, or else its end."""
    filters = False
    while isinstance(source, GeneratorType) and _only_picks(source.gi_code):
        filters |= any("_IF_" in step.opname for step in dis.get_instructions(source.gi_code))
        # This is where a generator expression keeps what it loops over.
        source = inspect.getgeneratorlocals(source).get(".0")
    if type(source).__module__ == "builtins" and hasattr(source, "__length_hint__"):
        # The caller may lengthen a list after each answer, so its iterator must not be run out early, as a filter may.
        return lambda: not filters and operator.length_hint(source) > 0
    is_stored = isinstance(source, Collection) or _is_file_on_disk(source) or _is_sqlite_cursor(source)
    return lambda: is_stored


def _only_picks(code: CodeType) -> bool:
    """Whether it is a generator expression with one loop that uses only its items, and calls only methods of `str`."""
    if code.co_name != "<genexpr>" or code.co_freevars or any(isinstance(each, CodeType) for each in code.co_consts):
        return False
    steps = [step.opname for step in dis.get_instructions(code)]
    if steps.count("FOR_ITER") != 1 or "LOAD_GLOBAL" in steps:
        return False
    calls = any(step.startswith("CALL") and not step.startswith("CALL_INTRINSIC") for step in steps)
    return not calls or (bool(code.co_names) and _TEXT_METHODS.issuperset(code.co_names))


def _is_file_on_disk(source: object) -> bool:
    try:
        return isinstance(source, io.IOBase) and stat.S_ISREG(os.fstat(source.fileno()).st_mode)
    except (OSError, ValueError):
        return isinstance(source, io.StringIO)


def _is_sqlite_cursor(source: object) -> bool:
    return "sqlite3" in sys.modules and isinstance(source, sys.modules["sqlite3"].Cursor)
