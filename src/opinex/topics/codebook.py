"""The topics that findings are sorted into, whether a user wrote them or they were discovered."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

OVERALL = "overall"
OTHER = "Other"
BETWEEN_KEY_WORDS = re.compile(r"[,;\n，、；،]")


class Placement(NamedTuple):
    topic: str
    subtopic: str | None = None


class Category(NamedTuple):
    """A topic, or a subtopic of one, that is filled by meaning."""

    topic: str
    subtopic: str | None = None
    description: str = ""


# It takes only the remarks that name nothing.
OVERALL_CATEGORY = Category(
    OVERALL, None, "great, terrible, love it, very disappointed, would recommend, never again, okay, very happy"
)


@dataclass(frozen=True)
class Codebook:
    """`aspects` binds aspects to topics, whatever is said of them. The empty aspect stands for the implicit one."""

    aspects: dict[str, Placement] = field(default_factory=dict)
    categories: list[Category] = field(default_factory=list)

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys([*(each.topic for each in self.categories), *(t for t, _ in self.aspects.values())]))
