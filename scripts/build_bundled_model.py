"""Rebuilds the bundled model from public data. Run it again after a kill and it goes on."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opinex.bundle import BUNDLED, Bundle
from opinex.cli import flags
from opinex.cli.terminal import log_to_stderr
from opinex.training.bundled import corpus, student
from opinex.training.bundled.teacher import Teacher, teacher_job
from opinex.training.job import Job
from opinex.training.trainer import run_job, write_quantised

COMMAND = "python scripts/build_bundled_model.py"


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="For the teacher, its labels and the students.")] = Path("models"),
    encoder: Annotated[str, typer.Option(help="The student's. It must ignore capitals.")] = student.ENCODER,
    epochs: Annotated[int, typer.Option(help="The student's passes over the labelled sets, before the teacher's.")] = 3,
    output: Annotated[Path, typer.Option(help="Where the int8 student goes.")] = BUNDLED,
    device: flags.Device = None,
    threads: flags.Threads = None,
) -> None:
    log_to_stderr()
    scored, dev = corpus.scored_sentences(data), corpus.unseen_dev(data)
    labelled, unlabelled = corpus.labelled_sentences(data, scored), corpus.unlabelled_sentences(data, scored)
    machine = {"device": device or "cpu", "threads": threads}

    def trained(job: Job, folder: Path) -> Path:
        corpus.check_none_scored(job.train, scored)
        print(f"None of the {len(job.train):,} sentences for {folder} stands in a dev or test split.")
        if not folder.exists():
            run_job(replace(job, settings={**job.settings, **machine}), folder, resume=True)
        return folder

    work.mkdir(parents=True, exist_ok=True)
    teacher = Teacher(trained(teacher_job(labelled, dev, COMMAND), work / "teacher"), work / "labels", device or "cpu")
    lessons = student.lessons(labelled, unlabelled, teacher, scored)

    command, name = f"{COMMAND} --encoder {encoder} --epochs {epochs}", f"{Path(encoder).name}-{epochs}"
    first_lessons = corpus.labelled_sentences(data, scored, corpus.BEGINNERS_SETS)
    beginner = trained(student.beginner_job(first_lessons, dev, encoder, epochs, command), work / f"beginner-{name}")
    job = student.student_job(lessons, dev, Bundle.open(beginner), command)
    shipped = replace(job, settings={**job.settings, **student.SHIPPED_SETTINGS})
    f1 = write_quantised(trained(job, work / f"student-{name}"), shipped, output)
    print(f"Wrote {output}. Its triplet F1 on dev is {f1:.2f}.")


if __name__ == "__main__":
    typer.run(main)
