"""The one way into the runtime, which the public object, the jobs, the server and the integrations all take."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self

import msgspec

from opinex.bundle import MULTILINGUAL, Bundle, read_manifest
from opinex.errors import OpinexError
from opinex.result import Result
from opinex.runtime.pickling import bundled_folder, packed_model, unpacked_predictor
from opinex.runtime.predictor import FinishedTask, Predictor, Task, TaskRunner
from opinex.runtime.routing import Route, Routing, multilingual
from opinex.runtime.workers import MAX_THREADS, GroupWork, Workers, ordered_map
from opinex.scoring.threshold import confident
from opinex.types import NO_MODEL, Example

# The thread that reads the texts also loads the multilingual model. This many keep the others busy meanwhile.
_WINDOWS_IN_RESERVE = 256


class Engine:
    """The loaded models, together with the user's choice of language, style and threshold.

    `bundle` is the model that the user named, or else the English one. `name` and the style concern it alone.
    """

    def __init__(
        self, bundle: Bundle, routing: Routing, threads: int | None, min_confidence: float | None, style: str | None
    ) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise OpinexError(f"The number of threads must be from 1 to {MAX_THREADS}, not {threads}.")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise OpinexError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
        self._predictor = Predictor(bundle, threads)
        self._threads, self._min_confidence, self._style = threads, min_confidence, style
        self.routing = routing
        self._second_model = None if routing.only_model else read_manifest(MULTILINGUAL)
        check_style(style, self._predictor.scheme.styles, self.name)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_predictor": packed_model(self._predictor.bundle)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _predictor=unpacked_predictor(state["_predictor"], state["_threads"]))
        if self._second_model:
            bundled_folder(self._second_model)

    def reading_any_language(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), routing=replace(self.routing, any_language=True))
        return twin

    @property
    def name(self) -> str:
        return self._predictor.manifest.name

    @property
    def bundle(self) -> Bundle:
        return self._predictor.bundle

    @property
    def threads(self) -> int:
        return self._predictor.threads

    @property
    def identity(self) -> dict[str, Any]:
        """What decides the results, and so must be the same when a run is resumed."""
        second = self._second_model and zlib.crc32(msgspec.json.encode(self._second_model))
        routing = {"second_model": second, "language": self.routing.language, "any_language": self.routing.any_language}
        first = {"model": self.bundle.manifest_checksum, "style": self._style, "min_confidence": self._min_confidence}
        return first | {key: value for key, value in routing.items() if value}

    @property
    def languages(self) -> frozenset[str]:
        """Those that the loaded models are made for."""
        return self.routing.languages(self.bundle.manifest)

    def style(self, of_labels: str | None = None, model: str | None = None) -> str | None:
        """The style that answers: the user's choice, or else that of the labels, or else the model's default."""
        reader = self._reader_named(model)
        return reader.scheme.style_for(self._asked_style(reader, of_labels))

    def threshold(self, of_labels: str | None = None, model: str | None = None) -> float:
        """`model` is a result's, here and in `style`."""
        own = self._reader_named(model).cutoff(self.style(of_labels, model)).threshold
        return own if self._min_confidence is None else self._min_confidence

    def results(
        self,
        examples: Iterable[Example],
        *,
        source_may_wait: bool = False,
        next_is_at_hand: Callable[[], bool] = lambda: False,
        runner: TaskRunner | None = None,
        threshold: float | None = None,
    ) -> Iterator[Result]:
        """One result per example, in order. A `runner` does the work in place of this engine's own threads.

        Groups are faster, but a lone thread that waits for the next text would hold back the answer to the last.
        So it reads ahead in a source that may wait only while `next_is_at_hand` says that it will not.
        """
        if runner is None:
            runner = partial(
                ordered_map,
                self._work(),
                threads=self.threads,
                next_is_at_hand=next_is_at_hand if source_may_wait else lambda: True,
                reserve=_WINDOWS_IN_RESERVE if self._second_model and not source_may_wait else 0,
            )
        waiting: deque[tuple[Example, Route]] = deque()

        def tasks() -> Iterator[Task]:
            for example in examples:
                route = self.routing.route(example.text, self._predictor)
                waiting.append((example, route))
                if route.reader:
                    style = self._asked_style(route.reader, example.style)
                    yield from route.reader.tasks(example if style == example.style else replace(example, style=style))
                else:
                    # An empty task keeps the text's place in the order.
                    yield Task(example.text, [], ends_text=True, reader=self._predictor)

        finished = runner(tasks())
        for first in finished:
            example, (language, reader) = waiting.popleft()
            if reader is None:
                yield Result((), example.text, language=language, model=NO_MODEL, unread=True)
                continue
            (found,), model = reader.triplets_of_text(first, finished), reader.manifest.name
            least = self.threshold(example.style, model) if threshold is None else threshold
            yield Result(confident(found, least), example.text, language=language, model=model)

    def shared_workers(self) -> Workers[Task, FinishedTask]:
        """Threads that several callers can share, each through a `runner` of its own."""
        return Workers(self._work(), self.threads)

    def _work(self) -> GroupWork[Task, FinishedTask]:
        """Each model does its own part of a group."""
        work_of = cache(Predictor.work)

        def do(tasks: list[Task]) -> list[FinishedTask]:
            done = {
                reader: iter(work_of(reader).run([task for task in tasks if task.reader is reader]))
                for reader in {task.reader for task in tasks}
            }
            return [next(done[task.reader]) for task in tasks]

        return replace(work_of(self._predictor), run=do)

    def _reader_named(self, model: str | None) -> Predictor:
        return multilingual() if self._second_model and model == self._second_model.name else self._predictor

    def _asked_style(self, reader: Predictor, of_labels: str | None) -> str | None:
        return (self._style or of_labels) if reader is self._predictor else of_labels


def check_style(style: str | None, styles: tuple[str, ...], model: str) -> None:
    if style is not None and style not in styles:
        fix = f"Choose one of {', '.join(styles)}." if styles else "It was trained in one style; leave the style out."
        raise OpinexError(f"The model {model} has no style {style!r}. {fix}")
