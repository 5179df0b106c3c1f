"""What a resumed run must share with the run that wrote its checkpoint."""

import hashlib
from collections.abc import Mapping
from typing import Any

from opinex.training.job import Job, Setup
from opinex.training.settings import Settings

_DATA = "the data"
_FIELDS_SINCE_RELEASE_1 = ", request=False, topic=None, subtopic=None"


class Identity:
    def __init__(self, job: Job, setup: Setup) -> None:
        self._job, self._setup = job, setup
        self.values = {**setup.settings.recipe(), _DATA: _digest(ascii((setup.train, setup.dev)))}

    def differences(self, saved: Mapping[str, Any]) -> list[str]:
        """A checkpoint that is older than a setting was trained as that setting's default trains."""
        earlier = {**Settings.of({"arch": self.values["arch"]}).recipe(), **saved}
        if earlier[_DATA] == self._data_in_release_1():
            earlier[_DATA] = self.values[_DATA]
        return [key for key, value in self.values.items() if earlier[key] != value]

    def _data_in_release_1(self) -> str:
        """It left the labels in the styles that they came in, and its triplets had fewer fields."""
        train, dev = self._job.train, self._job.dev
        if not dev:
            held = {example.text for example in self._setup.dev}
            dev = [example for example in train if example.text in held]
            train = [example for example in train if example.text not in held]
        return _digest(ascii((train, dev)).replace(_FIELDS_SINCE_RELEASE_1, ""))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
