"""What a resumed run must share with the run that wrote its checkpoint."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from opinex.training.settings import Settings
from opinex.types import Example

_DATA = "the data"
_FIELDS_SINCE_RELEASE_1 = ", request=False, topic=None, subtopic=None"


class Identity:
    def __init__(self, settings: Settings, train: Sequence[Example], dev: Sequence[Example]) -> None:
        data = ascii((train, dev))
        self.values = {**settings.recipe(), _DATA: _digest(data)}
        self._data_in_release_1 = _digest(data.replace(_FIELDS_SINCE_RELEASE_1, ""))
        self._defaults = Settings.of({"arch": settings.trainer.arch}).recipe()

    def differences(self, saved: Mapping[str, Any]) -> list[str]:
        """A checkpoint that is older than a setting was trained as that setting's default trains."""
        earlier = {**self._defaults, **saved}
        if earlier[_DATA] == self._data_in_release_1:
            earlier[_DATA] = self.values[_DATA]
        return [key for key, value in self.values.items() if earlier[key] != value]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
