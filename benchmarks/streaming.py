"""On one thread: each way to hand texts to opinex from Python, and what repeated answers save. Run it on idle cores."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Annotated

import spacy
import typer
from processes import WARM_UP, text_file
from recording import Record, RecordOption, Round, in_turn, print_summary, summary
from sentences import DataOption, benchmark_sentences

import opinex

Reader = Callable[[list[str]], Iterable[object]]
STOCK_ANSWERS = 10


def generated(texts: list[str]) -> Iterator[str]:
    yield from texts


def ways() -> dict[str, Reader]:
    """Each has its own extractor, since a shared one would remember what the others had read."""
    listed, plain, ahead, expression = (opinex.load(threads=1) for _ in range(4))
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex", config={"threads": 1})
    return {
        "list": listed.extract_many,
        "generator function": lambda texts: plain.stream(generated(texts)),
        "read ahead": lambda texts: ahead.stream(generated(texts), read_ahead=True),
        "generator expression": lambda texts: expression.stream(text for text in texts),
        "spaCy": nlp.pipe,
    }


def file_reader(file: Path) -> Reader:
    extractor = opinex.load(threads=1)
    return lambda texts: opinex.extract_records(text_file(file, texts), model=extractor)


def survey_of(answers: list[str]) -> list[str]:
    """Every other answer is replaced by one of a few, which are about as long as the rest."""
    stock = cycle(answers[:: max(len(answers) // STOCK_ANSWERS, 1)][:STOCK_ANSWERS])
    return [next(stock) if index % 2 else answer for index, answer in enumerate(answers)]


def take_turns(readers: dict[str, Reader], texts: dict[str, list[str]], repeats: int) -> dict[str, object]:
    """Each round is the next part of a reader's texts, so none is read twice. The first reader is the base."""
    for read in readers.values():
        list(read(WARM_UP))
    rounds: list[Round] = [{} for _ in range(repeats)]
    for number, figures in enumerate(rounds):
        for name, read in in_turn(readers.items(), number):
            count = len(texts[name])
            part = texts[name][number * count // repeats : (number + 1) * count // repeats]
            start = time.perf_counter()
            results = sum(1 for _ in read(part))
            figures[name] = {"rate": round(results / (time.perf_counter() - start), 2)}
            if results != len(part):
                raise SystemExit(f"{name}: {len(part)} texts gave {results} results.")
    base = next(iter(readers))
    print_summary(summarised := summary(rounds, [base]), base)
    return {"summary": summarised, "rounds": rounds}


def main(
    data: DataOption = Path("data"),
    count: Annotated[int, typer.Option("--sentences", min=20, help="How many each reads in all.")] = 640,
    repeats: Annotated[int, typer.Option(min=1, max=20, help="The rounds that they are divided into.")] = 5,
    record_file: RecordOption = None,
) -> None:
    sentences, readers = benchmark_sentences(data, count), ways()
    record = Record(record_file, sentences=len(sentences))
    record.update(ways=take_turns(readers, dict.fromkeys(readers, sentences), repeats))
    everything = benchmark_sentences(data)
    shortest = set(sorted(everything, key=len)[:count])
    answers = [sentence for sentence in everything if sentence in shortest]
    files = {"distinct": answers, "repeated": survey_of(answers)}
    with tempfile.TemporaryDirectory() as folder:
        readers = {name: file_reader(Path(folder, f"{name}.txt")) for name in files}
        record.update(survey={"stock_answers": STOCK_ANSWERS, **take_turns(readers, files, repeats)})


if __name__ == "__main__":
    typer.run(main)
