"""The job that scores a model, or stored predictions, against labels."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opinex.errors import OpinexError
from opinex.evaluation.predictions import read_predictions
from opinex.extractor import Model, engine_of
from opinex.files.output import STDOUT, check_output, write_text
from opinex.labels.reading import read_labelled
from opinex.progress import Progress, reporting
from opinex.result import Result
from opinex.runtime.engine import Engine
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import MEASURES, SIGNATURE, Scores, score
from opinex.scoring.significance import Bootstrap, paired_bootstrap
from opinex.text.messages import counted
from opinex.types import Example, File, Triplet
from opinex.version import __version__

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation:
    """The scores on a label file.

    Each measure has `precision`, `recall` and `f1` in percent, and the counts `correct`, `predicted` and `gold`.

    Attributes:
        triplet: Both spans and the sentiment are exactly right. The papers report this measure.
        pair: Both spans are exactly right.
        aspect: An aspect is exactly right.
        opinion: An opinion is exactly right.
        overlap: Both spans overlap the labelled ones, and the sentiment is right.
        complaints: A thing that is complained about is found. The aspects need only overlap.
        praise: A thing that is praised is found.
        requests: A thing that is asked for is found.
        breakdowns: Scores by the number of aspects and triplets in a text, and by the length of a span.
        texts: How many texts were scored.
        signature: Everything that decides the scores, for quoting beside them.
        against: The `difference` in triplet F1 from the other predictions, with its 95 % interval from `low` to
            `high` and its `p_value`. It is `None` without a comparison.
    """

    triplet: Counts
    pair: Counts
    aspect: Counts
    opinion: Counts
    overlap: Counts
    complaints: Counts
    praise: Counts
    requests: Counts
    breakdowns: dict[str, dict[str, Counts]]
    texts: int
    signature: str
    against: Bootstrap | None = None

    def __repr__(self) -> str:
        scores = " ".join(f"{name}={self.measures[name].f1:.2f}" for name in ("triplet", "complaints", "praise"))
        return f"<opinex.Evaluation of {self.texts:,} texts, F1: {scores}>"

    @property
    def measures(self) -> Mapping[str, Counts]:
        """All the measures, by name."""
        return {name: getattr(self, name) for name in MEASURES}

    def to_dict(self) -> dict[str, Any]:
        """What `opinex evaluate --json` prints."""
        figures = Scores(dict(self.measures), self.breakdowns).to_dict()
        against = {"against": self.against._asdict()} if self.against else {}
        return {**figures, "texts": self.texts, "signature": self.signature, **against}


def evaluate(
    gold: File,
    *,
    model: Model = None,
    fast: bool = False,
    predictions: File | None = None,
    against: File | None = None,
    style: str | None = None,
    language: str | None = None,
    min_confidence: float | None = None,
    threads: int | None = None,
    errors: File | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Scores a model, or a file of predictions, against labels, as `opinex evaluate` does.

    Args:
        gold: Labels of any known format.
        model: A model folder or a loaded `Extractor`. By default each text goes to the bundled model for its
            language.
        fast: Whether to read English with the fast model, as for `load`.
        predictions: A file to score instead of a model: labels, results or a run record.
        against: Other predictions, which are compared with these by a paired bootstrap.
        style: The style to answer in. By default it is that of the labels, or the model's own if they name none.
        language: The language of every text. By default each text's language is identified.
        min_confidence: The lowest confidence that is kept.
        threads: How many cores to use.
        errors: An .html file to write the mistakes to, sorted by kind. An earlier file that someone typed or edited
            is kept as NAME.bak.
        progress: A function that is told how far the job is, as for `extract_file`.

    Returns:
        The scores.

    Example:
        >>> _ = open("gold.txt", "w").write("The waiter was rude .####[([1], [3], 'NEG')]")
        >>> opinex.evaluate("gold.txt").triplet.f1
        100.0
    """
    if predictions and (model or fast or style or language or min_confidence is not None):
        raise OpinexError(
            "`predictions=` are scored as they stand. "
            "Leave out `model=`, `fast=True`, `style=`, `language=` and `min_confidence=`."
        )
    page = Path(errors) if errors else None
    if page == STDOUT:
        raise OpinexError("The mistakes are a web page, and standard output is for the scores. Give `errors=` a file.")
    check_output(page, *map(Path, filter(None, [gold, predictions, against])))
    examples = read_labelled(Path(gold))
    others = read_predictions(Path(against), examples) if against else None
    predicted: Sequence[Sequence[Triplet]]
    if predictions:
        predicted, source = read_predictions(Path(predictions), examples), f"predictions:{Path(predictions).name}"
    else:
        engine = engine_of(model, threads, min_confidence, style, language=language, fast=fast)
        results = list(reporting(engine.results(examples), progress))
        _warn_of_other_languages(results, engine)
        predicted, source = results, _signature(engine, examples[0], results)
    scores = score(examples, predicted)
    if page:
        from opinex.evaluation.error_page import render_error_page

        title = f"{Path(gold).name}, triplet F1 {scores.measures['triplet'].f1:.2f} ({source.partition('|')[0]})"
        write_text(page, [render_error_page(examples, predicted, title)], backup="if_edited")
    return Evaluation(
        **scores.measures,
        breakdowns={name: dict(sorted(groups.items())) for name, groups in scores.breakdowns.items()},
        texts=len(examples),
        signature=f"{SIGNATURE}|{source}|opinex:{__version__}",
        against=None if others is None else paired_bootstrap(examples, predicted, others),
    )


def _warn_of_other_languages(results: Sequence[Result], engine: Engine) -> None:
    if others := [each.language for each in results if each.language and each.language not in engine.languages]:
        log.warning(
            "No loaded model is made for the language of %s (%s).%s",
            counted(len(others), "text"),
            ", ".join(dict.fromkeys(others)),
            " Their labels count as missed." if any(each.unread for each in results) else "",
        )


def _signature(engine: Engine, example: Example, results: Sequence[Result]) -> str:
    """What, beside the scorer, decides a score on examples like this one. A plus joins the values of two models."""
    models = sorted({result.model for result in results if not result.unread}) or [engine.name]
    thresholds = "+".join(str(engine.threshold(example.style, model)) for model in models)
    styles = "+".join(engine.style(example.style, model) or "none" for model in models)
    words = "given" if example.pretokenised else "own"
    return f"model:{'+'.join(models)}|threshold:{thresholds}|style:{styles}|words:{words}"
