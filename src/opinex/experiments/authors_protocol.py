"""What SBN's authors would have reported of a run. It is optimistic, since test chooses the epoch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from opinex.scoring.counts import Counts
from opinex.training.job import Predict
from opinex.types import Example, Triplet

_KEY = "authors_protocol"


def authors_counts(examples: Sequence[Example], predictions: Sequence[Sequence[Triplet]]) -> Counts:
    """Matches lower-cased strings, at any confidence, in the sentences that the authors' loader keeps."""
    texts = zip(examples, predictions, strict=True)
    return sum((Counts.of(_strings(each.triplets), _strings(found)) for each, found in texts if _kept(each)), Counts())


def epoch_scores(test: Sequence[Example], predict: Predict) -> dict[str, Any]:
    """What a scored epoch adds to the run's history."""
    counts = authors_counts(test, predict(test))
    return {_KEY: {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}}


def best_on_test(history: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """What the history adds to the run record: nothing, if no epoch was scored in this way."""
    scored = [entry for entry in history if _KEY in entry]
    if not scored:
        return {}
    best = max(scored, key=lambda entry: entry[_KEY]["f1"])
    return {_KEY: {"epoch": best["epoch"], "epochs_scored": len(scored), **best[_KEY]}}


def _kept(example: Example) -> bool:
    """They drop a sentence in which one opinion has two sentiments."""
    judgements = {(triplet.opinion, triplet.sentiment) for triplet in example.triplets}
    return len(judgements) == len({opinion for opinion, _ in judgements})


def _strings(triplets: Iterable[Triplet]) -> set[tuple[str | None, str, str]]:
    return {(t.aspect.text.lower() if t.aspect else None, t.opinion.text.lower(), t.sentiment) for t in triplets}
