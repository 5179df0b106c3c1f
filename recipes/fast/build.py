"""Builds the bundled fast model from the default one. Run it again after a kill and it goes on."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from opinex.bundle import BUNDLED, FAST, Bundle
from opinex.cli import flags
from opinex.cli.terminal import log_to_stderr
from opinex.training.loop.hardware import describe
from opinex.training.settings import TrainerSettings
from recipes.english.corpus import Corpus
from recipes.fast.cutting import cut_from
from recipes.fast.distillation import Distillation
from recipes.fast.export import write_model
from recipes.fast.states import States, teacher_network
from recipes.fast.texts import sentences_to_imitate

COMMAND = "python -m recipes.fast.build"
LAYERS, UNITS = (1, 4, 7, 10), 768
STEPS = 8000
_RATES: dict[str, Any] = {"encoder_rate": 7e-4, "head_rate": 5e-4, "warmup": 0.02}
_SETTINGS = TrainerSettings(**_RATES)
_SAMPLE_STEP = 500


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="For the teacher's states and the checkpoint.")] = Path("models/fast"),
    output: Annotated[Path, typer.Option(help="Where the model that ships goes.")] = FAST,
    threads: flags.Threads = None,
) -> None:
    log_to_stderr()
    torch.set_num_threads(threads or torch.get_num_threads())
    corpus, default = Corpus(data), Bundle.open(BUNDLED)
    teacher = teacher_network(default)
    sentences = sentences_to_imitate(corpus, teacher.scheme)
    windows = [each.window for each in sentences]
    states = States(default, windows, work / "states")
    student = cut_from(teacher, LAYERS, UNITS, windows[::_SAMPLE_STEP])
    seconds = Distillation(student, teacher, sentences, states).run(_SETTINGS, work / "student.pt", STEPS)
    record = {
        "arch": default.manifest.arch,
        "teacher": default.manifest.name,
        "command": COMMAND,
        "seed": _SETTINGS.seed,
        "hardware": describe(teacher.device, teacher.precision),
        "training_seconds": round(seconds),
        "training_sentences": len(sentences),
        "labelled_sentences": sum(each.labelled for each in sentences),
        "settings": {"layers": LAYERS, "units": UNITS, "steps": STEPS, **_RATES},
        "versions": {name: version(name) for name in ("opinex", "torch", "transformers", "onnxruntime")},
    }
    f1 = write_model(student, default, windows, corpus.dev(), record, output)
    print(f"Wrote {output}. Its triplet F1 on dev, over all styles, is {f1:.2f}.")


if __name__ == "__main__":
    typer.run(main)
