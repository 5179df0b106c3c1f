"""The spaCy component `opinex`, which sets `doc._.triplets`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any, NamedTuple, cast

from opinex.errors import needing
from opinex.extractor import Extractor
from opinex.types import Sentiment

with needing("spacy", "opinex.integrations.spacy"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span


class SpacyTriplet(NamedTuple):
    aspect: Span | None
    opinion: Span
    sentiment: Sentiment
    confidence: float


def _triplets(doc: Doc) -> list[SpacyTriplet] | None:
    """Spans cannot be serialised, so the document stores offsets, and these are made from them when asked for."""

    def span(stored: dict[str, Any], label: str) -> Span:
        return cast(Span, doc.char_span(stored["start"], stored["end"], label, alignment_mode="expand"))

    if doc._.opinex is None:
        return None
    return [
        SpacyTriplet(
            span(each["aspect"], "ASPECT") if each["aspect"] else None,
            span(each["opinion"], "OPINION"),
            each["sentiment"],
            each["confidence"],
        )
        for each in doc._.opinex
    ]


Doc.set_extension("opinex", default=None, force=True)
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
        """The extractor keeps enough documents in hand to fill its threads, whatever `batch_size` is."""
        ahead, waiting = tee(docs)
        for result, doc in zip(self._extractor.stream(doc.text for doc in ahead), waiting, strict=True):
            doc._.opinex = [triplet.to_dict() for triplet in result]
            yield doc


@Language.factory(
    "opinex",
    default_config={"model": None, "threads": None, "min_confidence": None, "style": None},
    assigns=["doc._.triplets", "doc._.opinex"],
)
def make_component(
    nlp: Language, name: str, model: str | None, threads: int | None, min_confidence: float | None, style: str | None
) -> Component:
    return Component(Extractor(model, threads=threads, min_confidence=min_confidence, style=style))
