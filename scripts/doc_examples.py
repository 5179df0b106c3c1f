"""Finds the examples of a docs page and runs them, in order, in a folder that holds a copy of examples/.

- In a `console` block, a line that starts with "$ " is a command, and the lines below it are what it prints.
  A command with nothing below it need only succeed, and one that shows an "error: " must fail.
- A `text` block that directly follows a `python` block is what that prints. A `python` block without an import goes
  on from the one before it.
- A block whose fence says title="NAME" is saved as that file.
- A block directly below <!-- not run: REASON --> is left out.
"""

import os
import pty
import re
import shutil
import subprocess
import sys
import tty
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from opinex.labels import convert_labels

ROOT = Path(__file__).resolve().parent.parent
# The reference's examples are doctests, and the commands behind the measurements take hours.
_NOT_RUN = ("python.md", "model-card.md", "performance.md")
USER_PAGES = [ROOT / "README.md", *(page for page in sorted((ROOT / "docs").glob("*.md")) if page.name not in _NOT_RUN)]
# Their `sh` and `python` blocks train or start Ray, which is left to the tests of those subjects.
_ONLY_CONSOLE_BLOCKS = ("own-domain.md", "ray.md", "training.md")
_GOLD = "The soup was great but the waiter was rude .####[([1], [3], 'POS'), ([6], [8], 'NEG')]\n"

_BLOCK = re.compile(
    r"^(?P<left_out><!-- not run: [^\n]*-->\n+)?"
    r"```(?P<language>\w*)(?: title=\"(?P<file>[^\"]+)\")?\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<printed>.*?)^```\n)?",
    re.M | re.S,
)
_COMMAND = re.compile(r"^\$ (?P<code>(?:.*\\\n)*.*)\n(?P<printed>(?:(?!\$ ).*\n)*?)\n*(?=\$ |\Z)", re.M)
# These need a network, the public sets, or a model that the reader trained.
_LEFT_OUT = re.compile(r"^(make|pip|git|docker|opinex data download) | data/| --model mine\b")
_PROGRESS = re.compile(r"^[\d,]+ rows? so far.*\n", re.M)
_DECIMAL = re.compile(r"(\d+\.\d+)")
# Processors round the model's arithmetic differently.
_TOLERANCE = 0.025
_SERVER = "127.0.0.1:8000"


@dataclass(frozen=True)
class Output:
    """What an example printed, beside what the page shows from `start` to `end`."""

    code: str
    shown: str
    printed: str
    start: int
    end: int

    @property
    def agrees(self) -> bool:
        shown, printed = _DECIMAL.split(self.shown), _DECIMAL.split(self.printed)
        numbers = zip(shown[1::2], printed[1::2], strict=True)
        return shown[::2] == printed[::2] and all(abs(float(a) - float(b)) <= _TOLERANCE for a, b in numbers)


def run_page(page: Path, folder: Path) -> list[Output]:
    """Returns the outputs that the page shows. An example that fails raises RuntimeError."""
    _furnish(folder, page)
    outputs, program, printed_before = [], "", ""
    for block in _BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, code = block["language"], block["code"]
        if block["file"]:
            (folder / block["file"]).write_text(code, encoding="utf-8")
        elif block["left_out"] or (page.name in _ONLY_CONSOLE_BLOCKS and language != "console"):
            continue
        elif language == "console":
            outputs += _run_console(code, block.start("code"), folder)
        elif language == "sh":
            commands = code.replace("\\\n", "").splitlines()
            _run("\n".join(line for line in commands if not _LEFT_OUT.search(line)), folder)
        elif language == "python":
            if re.search(r"^(from|import) ", code, re.M):
                program, printed_before = "", ""
            program += code
            (folder / "example.py").write_text(program, encoding="utf-8")
            printed = _run("python example.py", folder)
            if block["printed"] is not None:
                new = printed.removeprefix(printed_before)
                outputs.append(Output(code, block["printed"], new, *block.span("printed")))
            printed_before = printed
    return outputs


def _furnish(folder: Path, page: Path) -> None:
    """Puts invented files in the place of those that a page takes to be the reader's own."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(ROOT / "examples" / "invented-reviews.csv", folder / "reviews.csv")
    (folder / "gold.txt").write_text(_GOLD, encoding="utf-8")
    if page.name == "labelled-data.md":
        for name in ("labels.xlsx", "a.jsonl", "b.jsonl"):
            convert_labels(folder / "gold.txt", folder / name)


def _run_console(block: str, offset: int, folder: Path) -> Iterator[Output]:
    for command in _COMMAND.finditer(block):
        code, shown = command["code"], command["printed"]
        if _LEFT_OUT.search(code):
            continue
        printed = _run(code, folder, fails=bool(re.search("^error: ", shown, re.M)))
        if shown:
            yield Output(code, shown, printed, offset + command.start("printed"), offset + command.end("printed"))


def _run(code: str, folder: Path, *, fails: bool = False) -> str:
    """Returns standard error and then standard output, which is a terminal, as it is for the reader."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
    }
    with ExitStack() as stack:
        if _SERVER in code:
            code = code.replace(_SERVER, stack.enter_context(_serving()))
        screen, terminal = pty.openpty()
        stack.callback(os.close, screen)
        tty.setraw(terminal)
        on_screen = stack.enter_context(ThreadPoolExecutor(1)).submit(_read_to_end, screen)
        try:
            done = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", code],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=terminal,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
        finally:
            os.close(terminal)
        printed = _PROGRESS.sub("", done.stderr) + on_screen.result()
    if bool(done.returncode) != fails:
        raise RuntimeError(f"This example ended with the status {done.returncode}:\n{code}\n{printed}")
    return "".join(f"{line.rstrip()}\n" for line in printed.replace("\ufeff", "").rstrip().splitlines())


def _read_to_end(screen: int) -> str:
    content = b""
    # Linux reports the end of a terminal as an error.
    with suppress(OSError):
        while chunk := os.read(screen, 65536):
            content += chunk
    return content.decode()


@contextmanager
def _serving() -> Iterator[str]:
    """The address of a server of our own, since the port on the page may be someone else's."""
    command = [sys.executable, "-m", "opinex", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline() if process.stderr else ""
            if not (started := re.fullmatch(r"Serving on http://(127\.0\.0\.1:\d+)\n", line)):
                raise RuntimeError(f"The server did not start: {line}")
            yield started[1]
        finally:
            process.kill()
