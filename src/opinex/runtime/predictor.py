"""Texts to triplets with a model folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from opinex.bundle import MODELS, Bundle, Cutoff
from opinex.runtime.background import in_background
from opinex.runtime.recent_answers import Answer, RecentAnswers
from opinex.runtime.sessions import Sessions
from opinex.runtime.workers import GroupWork, ordered_map, usable_cores
from opinex.schemes import scheme_of
from opinex.schemes.base import Array, Arrays, RunEach, Scheme
from opinex.scoring.calibration import reported
from opinex.scoring.threshold import confident
from opinex.text.windows import Window, place_in_text, windows_of
from opinex.types import Example, Triplet

_WINDOWS_PER_TASK = 8
WINDOWS_PER_GROUP = 16


class Task(NamedTuple):
    """Some windows of one text. Never of two: a result must not depend on its neighbours."""

    text: str
    windows: list[Window]
    ends_text: bool
    reader: "Predictor"


FinishedTask = tuple[Task, list[list[Answer]]]
"""A task, and under each variant the triplets of each of its windows."""
TaskRunner = Callable[[Iterable[Task]], Iterator[FinishedTask]]
"""Has `Predictor.work` done somewhere, in order."""


class Predictor:
    """Gives every triplet above the decoders' floor; callers apply a threshold."""

    def __init__(self, bundle: Bundle, threads: int | None = None) -> None:
        self.bundle = bundle
        self.manifest = bundle.manifest
        self.scheme = scheme_of(bundle)
        self.threads = threads or usable_cores()
        self._recent = RecentAnswers()
        load = partial(Sessions, bundle, self.scheme.stages)
        # A bundled model's graphs are known to load and to take lists, so the first texts can be read meanwhile.
        if self.threads > 1 and bundle.folder.parent == MODELS:
            self._sessions, self._takes_lists = in_background(load), True
        else:
            sessions = load()
            self._sessions, self._takes_lists = lambda: sessions, sessions.take_lists

    def cutoff(self, style: str | None) -> Cutoff:
        """The cutoff of the style that answers when `style` is asked for."""
        return self.manifest.cutoff(self.scheme.style_for(style))

    def confident(self, examples: Sequence[Example], found: Iterable[Sequence[Triplet]]) -> list[list[Triplet]]:
        """Of each example's triplets, those that reach the threshold of its style."""
        texts = zip(examples, found, strict=True)
        return [confident(triplets, self.cutoff(example.style).threshold) for example, triplets in texts]

    def stream(self, examples: Iterable[Example], runner: TaskRunner | None = None) -> Iterator[list[Triplet]]:
        return (triplets for (triplets,) in self.stream_variants(examples, [{}], runner))

    def stream_variants(
        self, examples: Iterable[Example], variants: Sequence[Mapping[str, Any]], runner: TaskRunner | None = None
    ) -> Iterator[list[list[Triplet]]]:
        """For each text, its triplets under each change of the decoding options."""
        runner = runner or partial(ordered_map, self.work(variants), threads=self.threads)
        finished = runner(task for example in examples for task in self.tasks(example))
        return (self.triplets_of_text(first, finished) for first in finished)

    def triplets_of_text(self, first: FinishedTask, following: Iterator[FinishedTask]) -> list[list[Triplet]]:
        """Under each variant. It takes from `following` the other tasks of the text that `first` begins."""
        windows: list[Window] = []
        answers: list[list[Answer]] = [[] for _ in first[1]]
        for task, new_answers in chain([first], following):
            windows += task.windows
            for answer, new in zip(answers, new_answers, strict=True):
                answer += new
            if task.ends_text:
                break
        rescale = partial(reported, self.cutoff(windows[0].style).calibration if windows else None)
        return [place_in_text(task.text, windows, answer, rescale) for answer in answers]

    def work(self, variants: Sequence[Mapping[str, Any]] = ({},)) -> GroupWork[Task, FinishedTask]:
        schemes = [self.scheme.varied(**changes) for changes in variants]

        def do(tasks: list[Task]) -> list[FinishedTask]:
            run = _remembering(self._sessions().each) if len(schemes) > 1 else self._sessions().each
            answers = [iter(self._answers(tasks, scheme, run)) for scheme in schemes]
            return [(task, [list(islice(answer, len(task.windows))) for answer in answers]) for task in tasks]

        full = WINDOWS_PER_GROUP if self._takes_lists else 1
        return GroupWork(do, lambda task: len(task.windows) or 1, full)

    def tasks(self, example: Example) -> Iterator[Task]:
        windows: list[Window] = []
        for window in windows_of(example, self.scheme.tokenizer):
            if len(windows) == _WINDOWS_PER_TASK:
                yield Task(example.text, windows, ends_text=False, reader=self)
                windows = []
            windows.append(window)
        yield Task(example.text, windows, ends_text=True, reader=self)

    def _answers(self, tasks: list[Task], scheme: Scheme[Any], run: RunEach) -> Iterable[Answer]:
        if not self.manifest.quantised:
            return chain.from_iterable(scheme.predict_batches([task.windows for task in tasks if task.windows], run))

        def predict(windows: list[Window]) -> Iterable[Answer]:
            # int8 takes its scale from the whole batch, so there each sentence is a batch.
            return chain.from_iterable(scheme.predict_batches([[window] for window in windows], run))

        windows = [window for task in tasks for window in task.windows]
        return self._recent.answers(windows, predict) if scheme.options == self.scheme.options else predict(windows)


def _remembering(run: RunEach) -> RunEach:
    """Decoding variants mostly ask the network the same things."""
    answers: dict[tuple[object, ...], Sequence[Array]] = {}

    def remembered(stage: str, arrays: Arrays) -> Sequence[Array]:
        key = (stage, *((array.shape, array.tobytes()) for array in arrays.values()))
        if key not in answers:
            (answers[key],) = run(stage, [arrays])
        return answers[key]

    return lambda stage, batches: [remembered(stage, arrays) for arrays in batches]
