"""Invented labelled sentences, and ways to run the command."""

import io
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest

from opinex.cli import main
from opinex.labels.public_formats import indexed_line

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
# Where `opinex data download` puts the public sets, unless they lie beside the checkout.
DATA = SHARED / "data" if (SHARED / "data").is_dir() else ROOT / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="it reads ../shared, which is not beside the checkout")


def needs_data(*names):
    """Skips a test unless these public sets or files are there."""
    missing = [name for name in names if not (DATA / name).exists()]
    return pytest.mark.skipif(bool(missing), reason=f"it needs {missing} from `opinex data download`")


V2_LINES = [
    "The soup was great but the waiter was rude .####[([1], [3], 'POS'), ([6], [8], 'NEG')]",
    "Battery life is really short .####[([0, 1], [3, 4], 'NEG')]",
    "The screen is bright and sharp .####[([1], [3], 'POS'), ([1], [5], 'POS')]",
    "Average pasta and salad .####[([1], [0], 'NEU'), ([3], [0], 'NEU')]",
    "We came on Monday .####[]",
]
EXAMPLES = [indexed_line(line) for line in V2_LINES]
ARCHS = ("span-pair", "com-mrc", "sbn")
OVERFITTING = {
    "epochs": 100,
    "score_from_epoch": 100,
    "batch_size": 5,
    "clip": 0,
    "encoder_rate": 3e-3,
    "head_rate": 3e-3,
    "precision": "fp32",
}


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.code == 0, self.err
        return self.printed_records

    @property
    def printed_records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one error line of a refusal."""
        assert self.code == 1, self.err
        (line,) = (line for line in self.err.splitlines() if line.startswith("error: "))
        return line


def opinex(*arguments, stdin=b""):
    """Runs the command in this process, where a traceback fails the test."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with (
        patch.object(sys, "argv", ["opinex", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit_,
    ):
        main()
    return Outcome(exit_.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())


def start(*arguments, **options):
    """Starts the command as a process of its own."""
    return subprocess.Popen([sys.executable, "-m", "opinex", *map(str, arguments)], **options)


def run(*arguments):
    """Runs the command to its end, as a process of its own."""
    with start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        out, err = process.communicate()
    return Outcome(process.returncode, out, err)


@dataclass
class Server:
    process: subprocess.Popen
    client: httpx.Client
    port: int

    def extract(self, *texts, **options):
        return self.client.post("/v1/extract", json={"texts": texts}, **options)

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.client.get("/metrics").text, re.M)
        return float(found[1]) if found else 0


@contextmanager
def serving(*flags, **environment):
    with start(
        "serve", "--port", 0, *flags, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            port = int(re.fullmatch(r"Serving on http://127.0.0.1:(\d+)\n", process.stderr.readline())[1])
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
                yield Server(process, client, port)
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def examples_in(page):
    """The language and the code of each example in a docs page."""
    return re.findall(r"```(sh|console|python)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


def jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def found(triplets):
    return {(t.aspect and t.aspect.text, t.opinion.text, t.sentiment) for t in triplets}


def set_flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def result_record(text, *triplets, **fields):
    """A record as `extract` writes it, from (aspect, opinion, sentiment) in words."""

    def span(words):
        return words and {"text": words, "start": text.index(words), "end": text.index(words) + len(words)}

    listed = [{"aspect": span(a), "opinion": span(o), "sentiment": s, "confidence": 0.9} for a, o, s in triplets]
    return {"text": text, "fields": fields, "model": "toy", "triplets": listed}


def saved_results(path, records):
    whole = (each if isinstance(each, dict) else result_record(*each) for each in records)
    return written(path, "".join(json.dumps({"row": row, **each}) + "\n" for row, each in enumerate(whole, 1)))
