"""Scores on dev: in torch to choose the epoch, and in the exported model to choose the thresholds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from opinex.bundle import Bundle, Cutoff
from opinex.runtime.predictor import Predictor
from opinex.scoring.calibration import calibrated, fit_calibration, on_scale, outcomes
from opinex.scoring.scorer import score
from opinex.scoring.threshold import best_threshold, f1_at
from opinex.text.windows import place_in_text, windows_of
from opinex.training.job import ENOUGH_DEV_TRIPLETS
from opinex.training.networks.base import Network
from opinex.training.settings import TrainerSettings
from opinex.types import Example, Triplet, WordTriplet


def predict_in_torch(network: Network[Any], examples: Sequence[Example], batch_size: int = 32) -> list[list[Triplet]]:
    network.eval()
    of_example = [list(windows_of(example, network.scheme.tokenizer)) for example in examples]
    by_length = sorted((window for own in of_example for window in own), key=lambda window: window.piece_count)
    answers: dict[int, list[WordTriplet]] = {}
    for start in range(0, len(by_length), batch_size):
        batch = by_length[start : start + batch_size]
        answers.update(zip(map(id, batch), network.scheme.predict(batch, network.run), strict=True))
    return [
        place_in_text(example.text, own, [answers[id(window)] for window in own])
        for example, own in zip(examples, of_example, strict=True)
    ]


def threshold_and_f1(
    dev: Sequence[Example], predictions: Sequence[Sequence[Triplet]], settings: TrainerSettings
) -> tuple[float, float]:
    if settings.tune_thresholds:
        return best_threshold(dev, predictions, settings.threshold_smoothing)
    return settings.threshold, f1_at(settings.threshold, dev, predictions)


def folder_predictions(bundle: Bundle, dev: Sequence[Example], settings: TrainerSettings) -> list[list[Triplet]]:
    predictor = Predictor(bundle, settings.threads)
    return predictor.confident(dev, predictor.stream(dev))


def set_thresholds(
    bundle: Bundle,
    dev: Sequence[Example],
    settings: TrainerSettings,
    inherited: Mapping[str, Cutoff],
    chosen: Mapping[str, float],
) -> list[list[Triplet]]:
    """Writes each style's calibration and threshold, and the scores under them, into the manifest.

    A style that dev says too little about keeps its `inherited` cutoff, and a `chosen` threshold, which is on the
    network's own scale, wins over dev's. Returns the predictions that were scored.
    """
    predictor, manifest = Predictor(bundle, settings.threads), bundle.manifest
    grid = predictor.scheme.threshold_grid() if settings.tune_thresholds else [{}]
    trials = zip(grid, zip(*predictor.stream_variants(dev, grid), strict=True), strict=True)
    changes, raw = max(trials, key=lambda trial: threshold_and_f1(dev, trial[1], settings)[1])

    by_style: dict[str | None, list[int]] = defaultdict(list)
    for index, example in enumerate(dev):
        by_style[predictor.scheme.style_for(example.style)].append(index)
    cutoffs = {
        style: _cutoff(
            [dev[index] for index in indexes],
            [raw[index] for index in indexes],
            settings,
            loosely=predictor.scheme.pools(style),
        )
        for style, indexes in by_style.items()
    }
    for style, threshold in chosen.items():
        calibration = cutoffs[style].calibration
        cutoffs[style] = Cutoff(round(on_scale(threshold, calibration), 2), calibration)
    sizes = {style: sum(len(dev[index].triplets) for index in indexes) for style, indexes in by_style.items()}
    default = predictor.scheme.style_for(None)
    main = default if sizes.get(default, 0) >= ENOUGH_DEV_TRIPLETS else max(sizes, key=sizes.__getitem__)
    own = {style: cutoff for style, cutoff in cutoffs.items() if style and sizes[style] >= ENOUGH_DEV_TRIPLETS}
    manifest.threshold, manifest.calibration = cutoffs[main].threshold, cutoffs[main].calibration
    manifest.by_style = {style: cutoff for style, cutoff in {**inherited, **own}.items() if style != main}
    manifest.options.update(changes)

    texts = zip(dev, raw, strict=True)
    predictions = predictor.confident(
        dev, (calibrated(found, predictor.cutoff(example.style).calibration) for example, found in texts)
    )
    manifest.dev_scores = {name: counts.to_dict() for name, counts in score(dev, predictions).measures.items()}
    bundle.save_manifest()
    return predictions


def _cutoff(
    dev: Sequence[Example], raw: Sequence[list[Triplet]], settings: TrainerSettings, *, loosely: bool
) -> Cutoff:
    calibration = fit_calibration(outcomes(dev, raw, loosely=loosely)) if settings.calibrate else None
    threshold, _ = threshold_and_f1(dev, [calibrated(found, calibration) for found in raw], settings)
    return Cutoff(threshold, calibration)
