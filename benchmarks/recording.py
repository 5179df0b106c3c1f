"""A benchmark's record, and the figures of contenders that took turns."""

import json
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Annotated, Any, TypeVar

import typer

from opinex.runtime.workers import usable_cores

RecordOption = Annotated[Path | None, typer.Option("--record", help="A JSON file to write the figures to.")]
Round = dict[str, dict[str, Any]]
"""Each contender's figures in one round, of which one is its "rate"."""
Contender = TypeVar("Contender")


class Record:
    """Is written again with each part, so that a run which is cut off keeps what it has measured."""

    def __init__(self, path: Path | None, **parts: object) -> None:
        self._path, self._parts = path, {"machine": machine()}
        self.update(**parts)

    def update(self, **parts: object) -> None:
        self._parts |= parts
        if self._path:
            self._path.write_text(json.dumps(self._parts, indent=1) + "\n", encoding="utf-8")


def machine() -> dict[str, object]:
    described = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    named = re.search(r"^model name\s*: (.*)", described, re.M)
    return {
        "processor": named[1] if named else platform.processor(),
        "cores": usable_cores(),
        "python": platform.python_version(),
        "onnxruntime": version("onnxruntime"),
    }


def in_turn(contenders: Iterable[Contender], round_number: int) -> list[Contender]:
    """Every other round goes backwards, so that a machine which is slowing down favours nobody."""
    return list(contenders)[:: -1 if round_number % 2 else 1]


def summary(rounds: Sequence[Round], bases: Sequence[str]) -> Round:
    """Each contender's medians, and its rate over that of each base.

    A machine's speed drifts, so a ratio is taken within each round that both ran in, and never between medians.
    """
    summarised = {}
    for name in dict.fromkeys(name for each in rounds for name in each):
        own = [each for each in rounds if name in each]
        numbers = [key for key, value in own[0][name].items() if isinstance(value, int | float)]
        ratios = {base: [each[name]["rate"] / each[base]["rate"] for each in own if base in each] for base in bases}
        summarised[name] = {
            "rounds": len(own),
            **{key: round(median(each[name][key] for each in own), 2) for key in numbers},
            "over": {base: _spread(values) for base, values in ratios.items() if values},
        }
    return summarised


def _spread(values: list[float]) -> dict[str, float]:
    return {"median": round(median(values), 3), "lowest": round(min(values), 3), "highest": round(max(values), 3)}


def print_summary(summarised: Round, base: str) -> None:
    for name, figures in summarised.items():
        print(f"{name}: {figures['rate']:.1f} a second, {figures['over'][base]['median']:.2f} times that of {base}")
