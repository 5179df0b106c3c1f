"""The public object: texts in, triplets out."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from opinex.bundle import FAST, Bundle, model_folder, names_a_model
from opinex.errors import OpinexError
from opinex.result import Result
from opinex.runtime.at_hand import at_hand
from opinex.runtime.engine import Engine
from opinex.runtime.routing import Routing
from opinex.types import MAX_TEXT_CHARACTERS, Example

FAST_WHEN_LOADED = "A loaded extractor has its own model. Give `fast=True` to `load`."


class Extractor:
    """A loaded model, as `load` returns it. It takes the same arguments.

    A text's triplets never depend on the other texts or on the number of threads. Threads can share an extractor,
    and a pickled one works on a machine that does not have its model folder.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        threads: int | None = None,
        min_confidence: float | None = None,
        style: str | None = None,
        language: str | None = None,
        fast: bool = False,
    ) -> None:
        self._engine = engine_of(model, threads, min_confidence, style, language=language, fast=fast)

    def __repr__(self) -> str:
        engine = self._engine
        settings = f"style={engine.style()!r} min_confidence={engine.threshold()} threads={engine.threads}"
        return f"<opinex.Extractor {self.name} {settings}>"

    @property
    def name(self) -> str:
        """The name of the model that was asked for, or else of the English one. Each result names its own."""
        return self._engine.name

    def extract(self, text: str) -> Result:
        """Finds the triplets of one text.

        Args:
            text: A review of up to 2,000,000 characters.

        Returns:
            The triplets in reading order, with the text's `language`.

        Raises:
            TypeError: The text is not a string.
            OpinexError: The text is too long.
        """
        return self.extract_many([text])[0]

    def extract_many(self, texts: Iterable[str]) -> list[Result]:
        """Finds the triplets of several texts, which is faster than calling `extract` for each.

        Args:
            texts: Any iterable of strings.

        Returns:
            One result per text, in order.
        """
        return list(self._engine.results(_examples(texts)))

    def stream(self, texts: Iterable[str], *, read_ahead: bool = False) -> Iterator[Result]:
        """Like `extract_many`, but reads only a few texts ahead, so that memory stays flat.

        Args:
            texts: Any iterable of strings, even an endless one.
            read_ahead: Say that `texts` never waits for an answer, so that even one thread may read it in groups,
                which is faster. Lists, files and cursors are read so in any case.

        Returns:
            An iterator with one result per text, in order.
        """
        return self._engine.results(_examples(texts), source_may_wait=not read_ahead, next_is_at_hand=at_hand(texts))


Model = str | Path | Extractor | None
"""What a job takes as its model: a folder, a loaded extractor, or `None` for the bundled models."""


def engine_of(
    model: Model,
    threads: int | None = None,
    min_confidence: float | None = None,
    style: str | None = None,
    *,
    language: str | None = None,
    any_language: bool = False,
    fast: bool = False,
) -> Engine:
    """For the other parts of opinex. With `any_language`, no text is left unread."""
    if not isinstance(model, Extractor):
        routing = Routing(names_a_model(model), language, any_language)
        return Engine(Bundle.open(_first_folder(model, fast)), routing, threads, min_confidence, style)
    if fast:
        raise OpinexError(FAST_WHEN_LOADED)
    if (threads, min_confidence, style, language) != (None, None, None, None):
        raise OpinexError(
            "A loaded extractor has its own threads, minimum confidence, style and language. Give them to `load`."
        )
    return model._engine.reading_any_language() if any_language else model._engine


def _first_folder(model: str | Path | None, fast: bool) -> Path:
    """The folder of the model that was named, or else of the English model that was chosen."""
    if fast and names_a_model(model):
        raise OpinexError("`fast=True` and `model=` both choose the model. Give only one of them.")
    return FAST if fast else model_folder(model)


def _examples(texts: Iterable[str]) -> Iterator[Example]:
    if isinstance(texts, str):
        raise TypeError("Expected several texts, but got one string. Use extract(text), or pass [text].")
    return map(_example, texts)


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
    language: str | None = None,
    fast: bool = False,
) -> Extractor:
    """Loads a model.

    Args:
        model: A folder that training wrote, "multilingual" or "fast". That model then reads every text. With `None`
            or "default", each text goes to the bundled model for its language.
        threads: How many cores to use. The default is all of them.
        min_confidence: Triplets below this confidence are left out. The default is the style's own threshold.
        style: The labelling style. The English model has "finding", which is its default, "phrase", "word" and "term".
        language: The ISO 639 code of every text, such as "de". By default each text's language is identified.
        fast: Read English with the fast model, which is smaller and a little less accurate. Other languages are read
            as usual. It does not go with `model`.

    Returns:
        The loaded model.

    Example:
        >>> [(t.aspect.text, t.sentiment) for t in opinex.load().extract("The waiter was rude.")]
        [('waiter', 'negative')]
    """
    return Extractor(model, threads=threads, min_confidence=min_confidence, style=style, language=language, fast=fast)
