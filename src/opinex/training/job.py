"""A request to train, and the split and settings that follow from it."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from opinex.bundle import Bundle
from opinex.errors import OpinexError
from opinex.schemes import DEFAULT_ARCH, SCHEMES
from opinex.text.alphabets import has_other_script
from opinex.text.language import ENGLISH, language_of
from opinex.training.settings import Settings
from opinex.types import Example, Triplet

log = logging.getLogger(__name__)

# With fewer, choosing an epoch or a threshold on them would mostly follow luck.
ENOUGH_DEV_TRIPLETS = 100
_HELD_OUT_SHARE = 10
_SAMPLE_TEXTS = 200
_FINE_TUNING = {"encoder_rate": 5e-5, "head_rate": 3e-4, "epochs": 6}
_WITHOUT_CHOOSING = {"score_from_epoch": 100_000, "tune_thresholds": False, "threshold": 0.4}

Predict = Callable[[Sequence[Example]], list[list[Triplet]]]
Observer = Callable[[Predict], Mapping[str, Any]]
"""Is lent the model of each scored epoch, before any threshold. Its answer only goes into the history."""


class Setup(NamedTuple):
    train: Sequence[Example]
    dev: Sequence[Example]
    settings: Settings


@dataclass(frozen=True)
class Job:
    """What to train on, with which settings, and what the records are to say of it."""

    train: Sequence[Example]
    dev: Sequence[Example] | None
    settings: Mapping[str, Any]
    sources: Sequence[str] = ()
    command: str = ""
    start: Bundle | None = None
    observer: Observer | None = None

    def setup(self, name: str) -> Setup:
        values = self._values(name)
        settings = Settings.of(values)
        self._warn_of_english_model(settings)
        if self.dev:
            return Setup(self._in_start_styles(self.train), self._in_start_styles(self.dev), settings)
        if self.start and (seen := [name for name in self.sources if name in self.start.manifest.training_data]):
            log.warning(
                "The model in `start_from=` was trained on a file called %s. If it knows the held-out texts, "
                "both scores are too high: give `dev=`, or train on all your labels with `start_from='default'`.",
                seen[0],
            )
        train, dev = _hold_out(self._in_start_styles(self.train), settings.trainer.seed)
        if sum(len(example.triplets) for example in dev) < ENOUGH_DEV_TRIPLETS:
            settings = Settings.of({**_WITHOUT_CHOOSING, **values})
        return Setup(train, dev, settings)

    def _warn_of_english_model(self, settings: Settings) -> None:
        is_english = settings.trainer.splitter == "english" if self.start else "encoder" not in self.settings
        if is_english and _many(self.train, lambda text: language_of(text) not in (None, ENGLISH)):
            log.warning(
                "Many of the texts are not in English, and this model is made for English. "
                "For other languages, give `start_from='multilingual'`."
            )

    def styles(self) -> tuple[str, ...]:
        """The styles that the trained model will have."""
        return tuple(getattr(Settings.of(self._values("")).options, "styles", ()))

    def _values(self, name: str) -> dict[str, Any]:
        values = {"name": name, **self.settings}
        if not self.start:
            splitter = {"splitter": "any-script"} if _many(self.train, has_other_script) else {}
            return {**splitter, **self._request_option(values.get("arch", DEFAULT_ARCH)), **values}
        manifest = self.start.manifest
        fixed = {"arch": manifest.arch, "encoder": manifest.encoder, "splitter": manifest.splitter}
        for key, value in fixed.items():
            if values.get(key, value) != value:
                raise OpinexError(
                    f"The model in `start_from=` has the {key} {value}, which cannot change. Leave out `{key}=`."
                )
        options = {**manifest.options, **self._request_option(manifest.arch)}
        if styles := options.get("styles"):
            # The tuned model answers in the style that it was tuned in.
            used = Counter(example.style for example in self._in_start_styles(self.train))
            options["styles"] = sorted(styles, key=lambda style: -used[style])
        return {**options, **_FINE_TUNING, **values, **fixed}

    def _in_start_styles(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Labels without a style of the start model go to its default, even if the tuned model has another."""
        styles = self.start.manifest.options.get("styles") if self.start else None
        if not styles or "styles" in self.settings:
            return examples
        return [each if each.style in styles else replace(each, style=styles[0]) for each in examples]

    def _request_option(self, arch: str) -> dict[str, bool]:
        """Labels with requests teach them, where the architecture can tell them apart."""
        if arch not in SCHEMES or not any(triplet.request for example in self.train for triplet in example.triplets):
            return {}
        if "requests" in SCHEMES[arch].options_type.__struct_fields__:
            return {"requests": True}
        log.warning("%s cannot mark requests, and learns them as complaints. Use %s to keep them.", arch, DEFAULT_ARCH)
        return {}


def _many(examples: Sequence[Example], holds: Callable[[str], bool]) -> bool:
    """Whether it holds for over a tenth of an even sample of the texts."""
    sample = examples[:: len(examples) // _SAMPLE_TEXTS + 1]
    return 10 * sum(holds(example.text) for example in sample) > len(sample)


def _hold_out(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Every tenth text, of those with triplets first, so that there is always something to find."""
    texts = sorted({example.text for example in examples if example.text.strip()})
    if len(texts) < _HELD_OUT_SHARE:
        raise OpinexError(f"{len(texts)} texts are too few to hold a tenth out. Label more, or give `dev=`.")
    with_triplets = {example.text for example in examples if example.triplets}
    shuffled = [texts[index] for index in np.random.default_rng(seed).permutation(len(texts))]
    held = set(sorted(shuffled, key=lambda text: text not in with_triplets)[::_HELD_OUT_SHARE])
    log.info("No `dev=` was given: holding out %d of %d texts.", len(held), len(texts))
    return [each for each in examples if each.text not in held], [each for each in examples if each.text in held]
