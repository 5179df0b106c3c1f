"""The one way into the runtime, which the public object, the jobs, the server and the integrations all take."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from opinex.bundle import Bundle
from opinex.errors import OpinexError
from opinex.result import Result
from opinex.runtime.pickling import packed_model, unpacked_predictor
from opinex.runtime.predictor import FinishedTask, Predictor, Task, TaskRunner
from opinex.runtime.workers import MAX_THREADS, Workers
from opinex.scoring.threshold import confident
from opinex.types import Example


class Engine:
    """A loaded model together with the user's choice of style and threshold."""

    def __init__(self, bundle: Bundle, threads: int | None, min_confidence: float | None, style: str | None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise OpinexError(f"The number of threads must be from 1 to {MAX_THREADS}, not {threads}.")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise OpinexError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
        self._predictor = Predictor(bundle, threads)
        self._threads, self._min_confidence, self._style = threads, min_confidence, style
        check_style(style, self._predictor.scheme.styles, self.name)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_predictor": packed_model(self._predictor.bundle)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _predictor=unpacked_predictor(state["_predictor"], state["_threads"]))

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
        return {"model": self.bundle.manifest_checksum, "style": self._style, "min_confidence": self._min_confidence}

    def style(self, of_labels: str | None = None) -> str | None:
        """The style that answers: the user's choice, or else that of the labels, or else the model's default."""
        return self._predictor.scheme.style_for(self._style or of_labels)

    def threshold(self, of_labels: str | None = None) -> float:
        own = self._predictor.cutoff(self.style(of_labels)).threshold
        return own if self._min_confidence is None else self._min_confidence

    def results(
        self,
        examples: Iterable[Example],
        *,
        source_may_wait: bool = False,
        runner: TaskRunner | None = None,
        threshold: float | None = None,
    ) -> Iterator[Result]:
        """One result per example, in order. A `runner` does the work in place of this engine's own threads."""
        # Groups are faster, but a lone thread that waits for the next text would hold back the answer to the last.
        if source_may_wait and self.threads == 1:
            runner = runner or self._predictor.one_by_one
        waiting: deque[Example] = deque()

        def styled(example: Example) -> Example:
            waiting.append(example)
            return replace(example, style=self._style or example.style)

        for found in self._predictor.stream(map(styled, examples), runner):
            example = waiting.popleft()
            least = self.threshold(example.style) if threshold is None else threshold
            yield Result(confident(found, least), example.text)

    def shared_workers(self) -> Workers[Task, FinishedTask]:
        """Threads that several callers can share, each through a `runner` of its own."""
        return Workers(self._predictor.work(), self.threads)


def check_style(style: str | None, styles: tuple[str, ...], model: str) -> None:
    if style is not None and style not in styles:
        fix = f"Choose one of {', '.join(styles)}." if styles else "It was trained in one style; leave the style out."
        raise OpinexError(f"The model {model} has no style {style!r}. {fix}")
