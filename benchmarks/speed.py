"""The speed of the whole `opinex extract` process with each bundled model, and its yardsticks. Run it on idle cores."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from processes import OPINEX, WARM_UP, compile_package, run, text_file
from recording import Record, RecordOption, Round, in_turn, print_summary, summary
from sentences import CountOption, DataOption, benchmark_sentences

from opinex.bundle import read_manifest

EXTRACT = [*OPINEX, "extract"]
YARDSTICKS = Path(__file__).parent / "yardsticks"
RELEASE_1 = "71c2601"
LENGTHS = (30_000, 300_000)
# An fp32 model on BERT-base would take minutes over all the sentences.
SAMPLE_STEP = 20
# Each of these would hold a yardstick below what the machine can do.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
CODEBOOK = [
    "topic,description",
    'Food,"meals, drinks, taste"',
    'Staff,"waiters, service, support"',
    'Price,"cost, value for money"',
    'Hardware,"screen, battery, keyboard"',
    'Software,"programs, operating system"',
]
BASES = ("default", "fast", "release 1", "ceiling")
Measure = Callable[[], dict[str, Any]]


def extraction(file: Path, *flags: object, environment: Mapping[str, str] | None = None) -> Measure:
    """Warms the command up, and gives the function that times it."""
    run("extract", text_file(file.with_name("warm-up.txt"), WARM_UP), *flags, environment=environment)

    def measure() -> dict[str, Any]:
        done = run("extract", file, *flags, environment=environment)
        if len(done.lines) != (count := file.read_bytes().count(b"\n")):
            raise SystemExit(f"{count:,} sentences gave {len(done.lines):,} records.")
        return {
            "rate": round(count / done.seconds, 2),
            "first_result": round(done.first_line or 0, 2),
            "megabytes": round(done.megabytes),
            "read_by": dict(Counter(json.loads(line)["model"] for line in done.lines).most_common()),
        }

    return measure


def yardstick(script: str, python: str | Path = sys.executable) -> dict[str, Any]:
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    printed = subprocess.check_output([python, YARDSTICKS / script], env=environment)
    return {"rate": round(float(printed.split()[-1]), 2)}


def release_1_environment(folder: Path) -> dict[str, str]:
    """Unpacks release 1. In this environment, the same Python and libraries run its code and its model."""
    archive = subprocess.check_output(["git", "archive", RELEASE_1, "src/opinex"], cwd=Path(__file__).parent.parent)
    subprocess.run(["tar", "-xf", "-", "-C", folder], input=archive, check=True)
    compile_package(folder / "src")
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    where = [sys.executable, "-c", "import opinex; print(opinex.__file__)"]
    imported = Path(subprocess.check_output(where, env=environment, text=True).strip())
    if not imported.is_relative_to(folder):
        raise SystemExit(f"Release 1 would not be the code that runs: Python imports {imported}.")
    return environment


def contenders_on(file: Path) -> dict[str, Measure]:
    """Those whose ratio matters most are neighbours."""
    return {
        "ceiling": partial(yardstick, "bert_ceiling.py"),
        "fast with topics": extraction(file, "--fast", "--topics", text_file(file.with_name("topics.csv"), CODEBOOK)),
        "fast": extraction(file, "--fast"),
        "default": extraction(file),
        "release 1": extraction(file, environment=release_1_environment(file.parent)),
        "multilingual": extraction(file, "--model", "multilingual"),
    }


def take_turns(contenders: dict[str, Measure], once: dict[str, Measure], repeats: int, record: Record) -> None:
    rounds: list[Round] = []
    for number in range(repeats):
        rounds.append({})
        for name, measure in in_turn((contenders if number else contenders | once).items(), number):
            rounds[-1][name] = measure()
            print(f"round {number + 1}, {name}: {rounds[-1][name]}", flush=True)
            record.update(summary=summary(rounds, BASES), rounds=rounds)
    print_summary(summary(rounds, BASES), "default")


def one_long_text(text: str, file: Path) -> dict[str, float]:
    file.write_text(json.dumps({"text": text}), encoding="utf-8")
    done = run("extract", file, "--column", "text")
    return {"characters": len(text), "seconds": round(done.seconds, 1), "megabytes": round(done.megabytes)}


def main(
    data: DataOption = Path("data"),
    model: Annotated[list[Path] | None, typer.Option(help="A model folder to time too. Can be repeated.")] = None,
    pyabsa: Annotated[Path | None, typer.Option(help="The Python of an environment with pyabsa==2.4.2.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="The rounds, of which the median is shown.")] = 3,
    count: CountOption = None,
    record_file: RecordOption = None,
) -> None:
    sentences = benchmark_sentences(data, count)
    compile_package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = text_file(folder / "sentences.txt", sentences)
        sample = text_file(folder / "sample.txt", sentences[::SAMPLE_STEP])
        contenders = contenders_on(file)
        for path in model or ():
            manifest = read_manifest(path)
            texts = file if manifest.quantised else sample
            contenders[f"{manifest.arch}, {path.name}"] = extraction(texts, "--model", path)
        if pyabsa:
            contenders["PyABSA's network"] = partial(yardstick, "pyabsa_network.py", pyabsa)
        record = Record(record_file, sentences=len(sentences))
        take_turns(contenders, {"one thread": extraction(file, "--threads", 1)}, repeats, record)
        joined, long_texts = " ".join(sentences), []
        for text in dict.fromkeys(joined[:length] for length in LENGTHS):
            long_texts.append(one_long_text(text, folder / "long.jsonl"))
            print(f"one long text: {long_texts[-1]}", flush=True)
            record.update(long_texts=long_texts)


if __name__ == "__main__":
    typer.run(main)
