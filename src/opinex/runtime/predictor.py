"""Texts to triplets with a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from opinex.bundle import Bundle
from opinex.runtime.sessions import Sessions
from opinex.runtime.workers import Spread, ordered_map, usable_cores
from opinex.schemes import scheme_of
from opinex.schemes.base import Array, Arrays, Run
from opinex.text.windows import Window, place_in_text, windows_of
from opinex.types import Example, Triplet, WordTriplet

_WINDOWS_PER_TASK = 8


class _Task(NamedTuple):
    """Some windows of one text. Never of two: a result must not depend on its neighbours."""

    text: str
    windows: list[Window]
    ends_text: bool


class Predictor:
    """Gives every triplet above the decoders' floor; callers apply a threshold."""

    def __init__(self, bundle: Bundle, threads: int | None = None) -> None:
        self.bundle = bundle
        self.manifest = bundle.manifest
        self.scheme = scheme_of(bundle)
        self.threads = threads or usable_cores()
        self._sessions = Sessions(bundle, self.scheme.stages)

    def stream(self, examples: Iterable[Example], spread: Spread | None = None) -> Iterator[list[Triplet]]:
        return (triplets for (triplets,) in self.stream_variants(examples, [{}], spread))

    def stream_variants(
        self, examples: Iterable[Example], variants: Sequence[Mapping[str, Any]], spread: Spread | None = None
    ) -> Iterator[list[list[Triplet]]]:
        """For each text, its triplets under each change of the decoding options."""
        schemes = [self.scheme.varied(**changes) for changes in variants]

        def work(task: _Task) -> tuple[_Task, list[list[list[WordTriplet]]]]:
            run = _remembering(self._sessions) if len(schemes) > 1 else self._sessions
            batches = self._batches(task.windows)
            return task, [[found for batch in batches for found in scheme.predict(batch, run)] for scheme in schemes]

        windows: list[Window] = []
        answers: list[list[list[WordTriplet]]] = [[] for _ in schemes]
        spread = spread or partial(ordered_map, threads=self.threads)
        for task, new_answers in spread(work, self._tasks(examples)):
            windows += task.windows
            for answer, new in zip(answers, new_answers, strict=True):
                answer += new
            if task.ends_text:
                yield [place_in_text(task.text, windows, answer) for answer in answers]
                windows, answers = [], [[] for _ in schemes]

    def _tasks(self, examples: Iterable[Example]) -> Iterator[_Task]:
        for example in examples:
            windows: list[Window] = []
            for window in windows_of(example, self.scheme.tokenizer):
                if len(windows) == _WINDOWS_PER_TASK:
                    yield _Task(example.text, windows, ends_text=False)
                    windows = []
                windows.append(window)
            yield _Task(example.text, windows, ends_text=True)

    def _batches(self, windows: list[Window]) -> list[list[Window]]:
        # int8 takes its scale from the whole batch, so there each sentence runs alone.
        if self.manifest.quantised:
            return [[window] for window in windows]
        return [windows] if windows else []


def _remembering(run: Run) -> Run:
    """Decoding variants mostly ask the network the same things."""
    answers: dict[tuple[object, ...], Sequence[Array]] = {}

    def remembered(stage: str, arrays: Arrays) -> Sequence[Array]:
        key = (stage, *((array.shape, array.tobytes()) for array in arrays.values()))
        if key not in answers:
            answers[key] = run(stage, arrays)
        return answers[key]

    return remembered
