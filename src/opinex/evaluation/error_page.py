"""A page with gold and predicted triplets side by side, by kind of mistake."""

from collections.abc import Sequence
from typing import Any

from opinex.evaluation.mistakes import KINDS, Mistake, mistakes
from opinex.templating import environment
from opinex.text.highlights import marked_pieces
from opinex.types import Example, Triplet

_SHOWN_PER_KIND = 1000
_CONTEXT_CHARACTERS = 150


def render_error_page(examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]], title: str) -> str:
    counts = dict.fromkeys(KINDS, 0)
    shown: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KINDS}
    for number, (example, predicted) in enumerate(zip(examples, predictions, strict=True), 1):
        for mistake in mistakes(example.triplets, predicted):
            counts[mistake.kind] += 1
            if counts[mistake.kind] <= _SHOWN_PER_KIND:
                shown[mistake.kind].append({"number": number, "sides": _sides(example.text, mistake)})
    return environment("opinex.evaluation").get_template("errors.html").render(title=title, counts=counts, shown=shown)


def _sides(text: str, mistake: Mistake) -> list[tuple[Triplet | None, list[tuple[str, str]]]]:
    """For gold and predicted: the triplet, and the text around it as pieces with their classes."""
    triplets = (mistake.gold, mistake.predicted)
    spans = [span for triplet in triplets if triplet for span in (triplet.aspect, triplet.opinion) if span]
    start = max(0, min(span.start for span in spans) - _CONTEXT_CHARACTERS)
    end = min(len(text), max(span.end for span in spans) + _CONTEXT_CHARACTERS)
    before, after = ("…" * (start > 0), ""), ("…" * (end < len(text)), "")
    return [
        (triplet, [before, *marked_pieces(text, [triplet] if triplet else [], start, end), after])
        for triplet in triplets
    ]
