"""The spaCy component `opinex`, which sets `doc._.triplets`."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import Any, NamedTuple, cast

from opinex.errors import requires_extra
from opinex.extractor import Extractor
from opinex.types import Sentiment

with requires_extra("spacy", "opinex.integrations.spacy"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span


class _FourValues(NamedTuple):
    aspect: Span | None
    opinion: Span
    sentiment: Sentiment
    confidence: float


class SpacyTriplet(_FourValues):
    """Unpacks into aspect, opinion, sentiment and confidence. `request` is an attribute only."""

    request: bool = False


def _triplets(doc: Doc) -> list[SpacyTriplet] | None:
    """Spans cannot be serialised, so the document stores offsets, and these are made from them when asked for."""

    def span(stored: dict[str, Any], label: str) -> Span:
        return cast(Span, doc.char_span(stored["start"], stored["end"], label, alignment_mode="expand"))

    def triplet(stored: dict[str, Any]) -> SpacyTriplet:
        aspect = span(stored["aspect"], "ASPECT") if stored["aspect"] else None
        made = SpacyTriplet(aspect, span(stored["opinion"], "OPINION"), stored["sentiment"], stored["confidence"])
        made.request = stored.get("request", False)
        return made

    return None if doc._.opinex is None else list(map(triplet, doc._.opinex))


Doc.set_extension("opinex", default=None, force=True)
Doc.set_extension("opinex_language", default=None, force=True)
Doc.set_extension("opinex_unread", default=False, force=True)
# spaCy imports every entry point, used or not, and another package may have taken so plain a name.
if not Doc.has_extension("triplets"):
    Doc.set_extension("triplets", getter=_triplets)


class Component:
    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor
        Doc.set_extension("triplets", getter=_triplets, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """Reads ahead as far as fills the extractor's groups, but never past the end of a batch."""
        for first in (rest := iter(docs)):
            ahead, waiting = tee(islice(chain([first], rest), batch_size))
            results = self._extractor.stream((doc.text for doc in ahead), read_ahead=True)
            for result, doc in zip(results, waiting, strict=True):
                doc._.opinex = [triplet.to_dict() for triplet in result]
                doc._.opinex_language, doc._.opinex_unread = result.language, result.unread
                yield doc


@Language.factory(
    "opinex",
    default_config={
        "model": None,
        "threads": None,
        "min_confidence": None,
        "style": None,
        "language": None,
        "fast": False,
    },
    assigns=["doc._.triplets", "doc._.opinex", "doc._.opinex_language", "doc._.opinex_unread"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    threads: int | None,
    min_confidence: float | None,
    style: str | None,
    language: str | None = None,
    fast: bool = False,
) -> Component:
    return Component(
        Extractor(model, threads=threads, min_confidence=min_confidence, style=style, language=language, fast=fast)
    )
