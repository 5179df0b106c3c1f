"""What reading a labelled file gives: examples, and everything that is wrong with it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opinex.types import Example, Triplet


class Problem(NamedTuple):
    """Something that is wrong in a label file.

    Attributes:
        place: The line, row or task.
        message: What is wrong, ending with the fix.
        is_warning: Whether the file can be used all the same.
    """

    place: str
    message: str
    is_warning: bool = False


@dataclass
class Labels:
    examples: list[Example] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    places: dict[tuple[str, Triplet], str] = field(default_factory=dict)

    def add(self, example: Example, place: str) -> None:
        self.examples.append(example)
        for triplet in example.triplets:
            self.places.setdefault((example.text, triplet), place)

    def merge_by_text(self) -> None:
        """For the formats that give one text several records."""
        first = {example.text: example for example in reversed(self.examples)}
        triplets: dict[str, list[Triplet]] = {}
        for example in self.examples:
            triplets.setdefault(example.text, []).extend(example.triplets)
        self.examples = [replace(first[text], triplets=tuple(own)) for text, own in triplets.items()]
