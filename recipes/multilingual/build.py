"""Builds the bundled multilingual model from public data. Run it again after a kill and it goes on."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import torch
import typer

from opinex.bundle import MULTILINGUAL, RUN_RECORD, Bundle
from opinex.cli import flags
from opinex.cli.terminal import log_to_stderr
from opinex.training.trainer import write_quantised
from recipes.english.build import trained_once
from recipes.english.teacher import Teacher
from recipes.multilingual import guided, student
from recipes.multilingual.corpus import Corpus
from recipes.multilingual.words import ENCODER, ship_words, use_shipped_words, write_encoder

COMMAND = "python -m recipes.multilingual.build"


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="For the encoder, the students and their labels.")] = Path("models/multi"),
    device: flags.Device = None,
    threads: flags.Threads = None,
) -> None:
    log_to_stderr()
    corpus, machine = Corpus(data), {"device": device or "cpu", "threads": threads}
    torch.set_num_threads(threads or torch.get_num_threads())
    work.mkdir(parents=True, exist_ok=True)

    trained = partial(trained_once, work=work, held_out=corpus.held_out, machine=machine)

    if not (encoder := work / "words").exists():
        write_encoder(encoder)
    first = trained(student.first_job(corpus, encoder, COMMAND), "first-student")
    second = trained(student.second_job(corpus, first, COMMAND), "second-student")
    gold = corpus.held_out.learnable(guided.sentences_to_complete(data))
    readings = Teacher(second.folder, work / "labels", device or "cpu").label(gold)
    completed = [guided.completed(each, read.triplets) for each, read in zip(gold, readings, strict=True)]
    job = student.third_job(corpus, list(filter(None, completed)), second, COMMAND)
    third = trained(job, "third-student")

    f1 = write_quantised(third.folder, student.shipping_job(corpus, job), MULTILINGUAL, student.THRESHOLDS)
    shipped = Bundle.open(MULTILINGUAL)
    shipped.manifest.encoder = ENCODER
    record = MULTILINGUAL / RUN_RECORD
    record.write_bytes(record.read_bytes().replace(json.dumps(str(encoder)).encode(), json.dumps(ENCODER).encode()))
    ship_words(encoder)
    use_shipped_words(shipped, "spans.onnx")
    print(f"Wrote {MULTILINGUAL}. Its triplet F1 on dev is {f1:.2f}.")


if __name__ == "__main__":
    typer.run(main)
