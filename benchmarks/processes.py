"""Runs a command as a user does, and takes its time and its peak memory."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import opinex

OPINEX = [sys.executable, "-m", "opinex"]
# The second makes the language identifier keep its unpacked copy, and has the multilingual model read from disk.
WARM_UP = ["The waiter was rude.", "Das Zimmer war leider sehr schmutzig."]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    first_line: float | None
    """The seconds until the first of `lines` was printed."""
    lines: list[bytes]


def run(*arguments: object, environment: Mapping[str, str] | None = None) -> Run:
    """A child's peak memory starts from its parent's, so the caller must not have loaded a model."""
    command = [*OPINEX, *map(str, arguments)]
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages, env=environment) as process:
            arrivals = [(time.perf_counter() - start, line) for line in process.stdout or ()]
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{messages.read().decode(errors='replace')}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(seconds, megabytes, arrivals[0][0] if arrivals else None, [line for _, line in arrivals])


def compile_package(folder: Path = Path(opinex.__file__).parent) -> None:
    """An installed wheel has bytecode, which a checkout under PYTHONDONTWRITEBYTECODE never gets."""
    if not compileall.compile_dir(folder, quiet=1):
        raise SystemExit(f"{folder} could not be compiled.")


def text_file(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
