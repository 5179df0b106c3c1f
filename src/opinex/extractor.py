"""The public object: texts in, triplets out."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from opinex.bundle import Bundle, model_folder
from opinex.errors import OpinexError
from opinex.result import Result
from opinex.runtime.carrying import carried, received
from opinex.runtime.predictor import Predictor, Spread
from opinex.runtime.workers import MAX_THREADS
from opinex.scoring.threshold import confident
from opinex.types import MAX_TEXT_CHARACTERS, Example


class Extractor:
    """A loaded model. A text's triplets never depend on the other texts or on the thread count.

    Threads can share it, and a pickled one works on a machine that does not have its folder.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        threads: int | None = None,
        min_confidence: float | None = None,
        style: str | None = None,
    ) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise OpinexError(f"The number of threads must be from 1 to {MAX_THREADS}, not {threads}.")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise OpinexError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
        self._predictor = Predictor(Bundle.open(model_folder(model)), threads)
        self._threads = threads
        self._min_confidence = min_confidence
        self._style = style
        styles = self._predictor.scheme.styles
        if style is not None and style not in styles:
            fix = (
                f"Choose one of {', '.join(styles)}." if styles else "It was trained in one style; leave the style out."
            )
            raise OpinexError(f"The model {self.name} has no style {style!r}. {fix}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_predictor": carried(self._predictor.bundle)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _predictor=received(state["_predictor"], state["_threads"]))

    @property
    def name(self) -> str:
        """The model's name, as it stands in result records."""
        return self._predictor.manifest.name

    def extract(self, text: str) -> Result:
        """The triplets of one text, in reading order."""
        return self.extract_many([text])[0]

    def extract_many(self, texts: Iterable[str]) -> list[Result]:
        """One result per text, in order."""
        return list(self._stream(texts, source_may_wait=False))

    def stream(self, texts: Iterable[str]) -> Iterator[Result]:
        """One result per text, in order, reading only a few texts ahead."""
        return self._stream(texts, source_may_wait=not isinstance(texts, Collection))

    def _stream(self, texts: Iterable[str], *, source_may_wait: bool) -> Iterator[Result]:
        if isinstance(texts, str):
            raise TypeError("Expected several texts, but got one string. Use extract(text), or pass [text].")
        # Groups are faster, but a lone thread that waits for the next text would hold back the answer to the last.
        in_turn = source_may_wait and self._predictor.threads == 1
        return self._stream_examples(map(_example, texts), self._predictor.one_by_one if in_turn else None)

    def _stream_examples(self, examples: Iterable[Example], spread: Spread | None = None) -> Iterator[Result]:
        waiting: deque[Example] = deque()

        def styled(example: Example) -> Example:
            waiting.append(example)
            return replace(example, style=self._style or example.style)

        for found in self._predictor.stream(map(styled, examples), spread):
            example = waiting.popleft()
            yield Result(confident(found, self._threshold(example)), example.text)

    def _threshold(self, example: Example) -> float:
        own = self._predictor.cutoff(self._style or example.style).threshold
        return own if self._min_confidence is None else self._min_confidence

    def _signature(self, example: Example) -> str:
        """What, beside the scorer, decides a score on examples like this one."""
        style = self._predictor.scheme.style_for(self._style or example.style)
        words = "given" if example.pretokenised else "own"
        return f"model:{self.name}|threshold:{self._threshold(example)}|style:{style or 'none'}|words:{words}"


def _example(text: str) -> Example:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a string, not {type(text).__name__}. Pass '' for a missing one.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise OpinexError(f"A text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}. Split it.")
    return Example(text)


def load(
    model: str | Path | None = None,
    *,
    threads: int | None = None,
    min_confidence: float | None = None,
    style: str | None = None,
) -> Extractor:
    """Loads the bundled model, or a folder that `opinex train` wrote.

    `threads` defaults to every core, and `min_confidence` to the threshold that was chosen on dev data.
    `style` picks among the labelling styles of a model that has several.
    """
    return Extractor(model, threads=threads, min_confidence=min_confidence, style=style)
