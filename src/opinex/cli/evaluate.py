import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import markdown_table, printable, with_progress
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.labelled import read_labelled
from opinex.io.output import check_output, write_text
from opinex.io.predictions import read_predictions
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import SIGNATURE, Scores, score
from opinex.scoring.significance import paired_bootstrap

_FIGURES = ("precision", "recall", "f1", "correct", "predicted", "gold")


def evaluate(
    gold: Annotated[Path, Argument(help="A labelled file, in any known format.")],
    model: flags.Model = None,
    predictions: Annotated[
        Path | None,
        Option(help="Score this file instead of a model: labelled, extract's records or a run record."),
    ] = None,
    against: Annotated[Path | None, Option(help="Other predictions, to compare with by a paired bootstrap.")] = None,
    style: flags.Style = None,
    min_confidence: flags.MinConfidence = None,
    threads: flags.Threads = None,
    errors: Annotated[Path | None, Option(help="Write the mistakes, by kind, to this .html file.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print unrounded figures as JSON.")] = False,
) -> None:
    """Score a model, or a file of predictions, against gold labels."""
    if predictions and (model or style or min_confidence is not None):
        raise OpinexError("--predictions are scored as they stand. Leave out --model, --style and --min-confidence.")
    check_output(errors, gold, predictions, against)
    examples = read_labelled(gold)
    others = read_predictions(against, examples) if against else None
    if predictions:
        predicted, source = read_predictions(predictions, examples), f"predictions:{predictions.name}"
    else:
        extractor = Extractor(model, threads=threads, min_confidence=min_confidence, style=style)
        predicted = list(with_progress(extractor._stream_examples(examples), None))
        source = extractor._signature(examples[0])
    scores = score(examples, predicted)
    summary: dict[str, Any] = {
        "texts": len(examples),
        "signature": f"{SIGNATURE}|{source}|opinex:{version('opinex')}",
    }
    if others is not None:
        summary["against"] = paired_bootstrap(examples, predicted, others)._asdict()
    if errors:
        from opinex.report.error_page import render_error_page

        title = f"{gold.name}, triplet F1 {scores.measures['triplet'].f1:.2f} ({source.partition('|')[0]})"
        write_text(errors, [render_error_page(examples, predicted, title)])
    if as_json:
        print(json.dumps({**scores.to_dict(), **summary}, indent=2))
    else:
        _print_scores(scores, summary)


def _print_scores(scores: Scores, summary: dict[str, Any]) -> None:
    def show(title: str, groups: dict[str, Counts]) -> None:
        rows = ([name, *(getattr(counts, figure) for figure in _FIGURES)] for name, counts in groups.items())
        print(markdown_table([title, *_FIGURES], rows), end="\n\n")

    show("measure", scores.measures)
    for name, groups in scores.breakdowns.items():
        show(name.replace("_", " "), dict(sorted(groups.items())))
    if against := summary.get("against"):
        print(
            f"Triplet F1 minus that of --against: {against['difference']:+.2f} (95 % interval {against['low']:+.2f} "
            f"to {against['high']:+.2f}, p = {against['p_value']:.4f}, {against['resamples']:,} resamples)"
        )
    print(printable(f"{summary['texts']:,} texts; {summary['signature']}"))
