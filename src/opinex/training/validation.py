"""Scores on dev: in torch to choose the epoch, and in the exported model to choose the thresholds."""

from collections.abc import Sequence
from typing import Any

from opinex.bundle import Bundle
from opinex.runtime.predictor import Predictor
from opinex.scoring.calibration import calibrated, fit_calibration
from opinex.scoring.scorer import Scores, score
from opinex.scoring.threshold import best_threshold, confident, f1_at
from opinex.text.windows import place_in_text, windows_of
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
        return best_threshold(dev, predictions)
    return settings.threshold, f1_at(settings.threshold, dev, predictions)


def folder_f1(bundle: Bundle, dev: Sequence[Example], settings: TrainerSettings) -> float:
    return f1_at(bundle.manifest.threshold, dev, Predictor(bundle, settings.threads).stream(dev))


def set_thresholds(bundle: Bundle, dev: Sequence[Example], settings: TrainerSettings) -> Scores:
    """Writes the calibration, the best thresholds, and the scores under them, into the manifest."""
    predictor = Predictor(bundle, settings.threads)
    grid = predictor.scheme.threshold_grid() if settings.tune_thresholds else [{}]
    trials = [
        (*threshold_and_f1(dev, predictions, settings), changes, predictions)
        for changes, predictions in zip(grid, zip(*predictor.stream_variants(dev, grid), strict=True), strict=True)
    ]
    threshold, _, changes, predictions = max(trials, key=lambda trial: trial[1])
    if settings.calibrate:
        bundle.manifest.calibration = fit_calibration(dev, predictions)
        predictions = tuple(calibrated(found, bundle.manifest.calibration) for found in predictions)
        threshold, _ = threshold_and_f1(dev, predictions, settings)
    scores = score(dev, [confident(found, threshold) for found in predictions])
    bundle.manifest.threshold = threshold
    bundle.manifest.options.update(changes)
    bundle.manifest.dev_scores = {name: counts.to_dict() for name, counts in scores.measures.items()}
    bundle.save_manifest()
    return scores
