"""Builds the bundled English model from public data. Run it again after a kill and it goes on."""

import io
import subprocess
import tarfile
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from opinex.bundle import BUNDLED, Bundle
from opinex.cli import flags
from opinex.cli.terminal import log_to_stderr
from opinex.training.job import Job
from opinex.training.trainer import run_job, write_quantised
from opinex.types import Example
from recipes.english import student
from recipes.english.corpus import Corpus
from recipes.english.held_out import HeldOut
from recipes.english.teacher import Teacher, averaged, sentences_to_teach, teacher_job
from recipes.sharing import lend_words

COMMAND = "python -m recipes.english.build"
# The student starts from en-reviews-2, which this commit holds together with its own recipe.
_START_COMMIT, _START_PATH = "71c2601", "src/opinex/model"


def earlier_model(folder: Path) -> Bundle:
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", f"{_START_COMMIT}:{_START_PATH}"])
        unfinished = folder.with_suffix(".partial")
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(unfinished, filter="data")
        unfinished.rename(folder)
    return Bundle.open(folder)


def trained_once(job: Job, name: str, work: Path, held_out: HeldOut, machine: Mapping[str, object]) -> Bundle:
    held_out.check(job.train)
    if not (work / name).exists():
        run_job(replace(job, settings={**job.settings, **machine}), work / name, resume=True)
    return Bundle.open(work / name)


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="For the teacher, its labels and the students.")] = Path("models"),
    output: Annotated[Path, typer.Option(help="Where the model that ships goes.")] = BUNDLED,
    only: Annotated[
        Literal["teacher", "first-student"] | None,
        typer.Option(help="Run one of the first two stages alone, so that they can run side by side."),
    ] = None,
    device: flags.Device = None,
    threads: flags.Threads = None,
) -> None:
    log_to_stderr()
    corpus, machine = Corpus(data), {"device": device or "cpu", "threads": threads}
    work.mkdir(parents=True, exist_ok=True)

    trained = partial(trained_once, work=work, held_out=corpus.held_out, machine=machine)

    def taught_by(model: Bundle) -> list[Example]:
        return Teacher(model.folder, work / "labels", device or "cpu").label(sentences_to_teach(corpus))

    if only != "first-student":
        teacher = trained(teacher_job(corpus, COMMAND), "teacher")
        taught_by(teacher)
    if only != "teacher":
        first = trained(student.first_job(corpus, earlier_model(work / "start"), COMMAND), "first-student")
        taught_by(first)
    if not only:
        taught = list(map(averaged, taught_by(teacher), taught_by(first)))
        job = student.second_job(corpus, taught, first, COMMAND)
        second = trained(job, "second-student")
        f1 = write_quantised(second.folder, student.shipping_job(corpus, job), output, student.THRESHOLDS)
        lend_words(Bundle.open(output), "spans.onnx")
        print(f"Wrote {output}. Its triplet F1 on dev, over all styles, is {f1:.2f}.")


if __name__ == "__main__":
    typer.run(main)
