"""Invented labelled sentences, and ways to run the command."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from opinex.cli import main
from opinex.io.public_formats import indexed_line

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
needs_shared = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not in ../shared beside the checkout")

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
