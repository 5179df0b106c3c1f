"""Builds the bundled meaning model from public data. Run it again after a kill and it goes on."""

from pathlib import Path
from typing import Annotated

import torch
import typer

from opinex.bundle import MEANING
from opinex.cli import flags
from opinex.cli.terminal import log_to_stderr
from opinex.topics.sorter import key_words
from recipes.meaning import lessons, texts, themes
from recipes.meaning.export import write_model
from recipes.meaning.network import MeaningNetwork
from recipes.multilingual.words import ship_words, write_encoder

STUDENT_LAYERS = (0, 1, 2, 3)
_FROZEN_TEACHER_LAYERS = 2


def tuned_teacher(encoder: Path, domains: list[themes.Domain], work: Path) -> MeaningNetwork:
    """The full encoder, taught to place findings by theme and to ignore their sentiment."""
    teacher = MeaningNetwork(encoder)
    for part in (teacher.encoder.embeddings, *teacher.encoder.encoder.layer[:_FROZEN_TEACHER_LAYERS]):
        part.requires_grad_(False)
    lessons.learn(teacher, {lessons.sorting(domains): 1.0}, 400, 8e-5, work / "theme-teacher.pt", stop_at=200)
    return teacher


def texts_of(domains: list[themes.Domain]) -> list[str]:
    categories = [each for domain in domains for each in domain.categories]
    return [
        *(text for domain in domains for each, _ in domain.findings for text in (each.phrase, each.aspect) if text),
        *(text for each in categories for text in (f"{each.topic}: {each.description}", *key_words(each))),
    ]


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="For the encoder, the teacher and its vectors.")] = Path("models/multi"),
    threads: flags.Threads = None,
) -> None:
    log_to_stderr()
    torch.set_num_threads(threads or torch.get_num_threads())
    work.mkdir(parents=True, exist_ok=True)
    if not (encoder := work / "words").exists():
        write_encoder(encoder)
    domains = [*themes.written_domains(), *themes.labelled_domains(data)]
    if not (taught := work / "theme-vectors.pt").exists():
        # Each text of the student's, with the text whose vector it is to get.
        own = [*texts.texts_to_imitate(data), *texts_of(domains), *themes.topic_names()]
        read_as = {text.lower(): text for text in own} | texts.translations(data)
        index_of = {text: index for index, text in enumerate(dict.fromkeys(read_as.values()))}
        vectors = lessons.vectors_of(tuned_teacher(encoder, domains, work), list(index_of))
        torch.save(
            (list(read_as), vectors[[index_of[text] for text in read_as.values()]]), taught.with_suffix(".partial")
        )
        taught.with_suffix(".partial").replace(taught)
    chosen, vectors = torch.load(taught)
    student = MeaningNetwork(encoder, STUDENT_LAYERS)
    lessons.learn(student, {lessons.imitating(chosen, vectors, 384): 1.0}, 900, 5e-4, work / "imitating.pt")
    both = {lessons.imitating(chosen, vectors, 192): 10.0, lessons.sorting(domains): 1.0}
    lessons.learn(student, both, 200, 1.5e-4, work / "sorting.pt")
    index_of = {text: index for index, text in enumerate(chosen)}
    aspects = themes.specific_aspects(domains)
    verdicts = lessons.ignoring_verdicts(aspects, vectors[[index_of[each] for each in aspects]], 48)
    all_three = {lessons.imitating(chosen, vectors, 96): 6.0, lessons.sorting(domains): 1.0, verdicts: 4.0}
    lessons.learn(student, all_three, 150, 1.2e-4, work / "verdicts.pt")
    ship_words(encoder)
    write_model(student, themes.topic_names(), texts.SOURCES, MEANING)
    print(f"Wrote {MEANING}.")


if __name__ == "__main__":
    typer.run(main)
