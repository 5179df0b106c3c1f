"""Groups findings whose vectors lie close."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from opinex.topics.findings import Finding
from opinex.topics.meaning import Vectors, unit

_SETTLING_ROUNDS = 10
_ALWAYS_JOINABLE = 150


@dataclass(frozen=True, eq=False)
class Cluster:
    findings: list[Finding]
    vectors: Vectors

    def __len__(self) -> int:
        return len(self.findings)

    @cached_property
    def centre(self) -> Vectors:
        return unit(self.vectors.mean(axis=0))

    def part(self, chosen: ArrayLike) -> Self:
        """The findings for which `chosen` is true."""
        indexes = np.flatnonzero(chosen)
        return type(self)([self.findings[index] for index in indexes], self.vectors[indexes])

    def __add__(self, other: Self) -> Self:
        return type(self)(self.findings + other.findings, np.concatenate([self.vectors, other.vectors]))


def split(whole: Cluster, most: int, alike: float) -> list[Cluster]:
    """At most so many clusters, the largest first.

    Two whose centres are as `alike` as this are one, unless that would dwarf the others: reviews of seats say so much
    about seats that legroom and padding each deserve a topic.
    """
    if len(whole) < 2 or most < 2:
        return [whole] if len(whole) else []
    # Imported here, since it takes half a second and sorting by a codebook may not need it.
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    # For vectors of length 1, one product gives the distances, in a tenth of SciPy's time.
    distances = np.sqrt((2 - 2 * squareform(whole.vectors @ whole.vectors.T, checks=False)).clip(min=0))
    labels = hierarchy.fcluster(hierarchy.ward(distances), most, "maxclust")
    # Ward's method never takes a merge back, so findings then move to their nearest centre.
    for _ in range(_SETTLING_ROUNDS):
        centres = np.stack([whole.vectors[labels == label].mean(axis=0) for label in np.unique(labels)])
        labels = (whole.vectors @ unit(centres).T).argmax(axis=1)
    clusters = [whole.part(labels == label) for label in np.unique(labels)]
    largest = max(_ALWAYS_JOINABLE, 3 * len(whole) / most)
    while len(clusters) > 1:
        centres = np.stack([each.centre for each in clusters])
        likeness = np.triu(centres @ centres.T, k=1)
        sizes = np.array([len(each) for each in clusters])
        likeness[np.add.outer(sizes, sizes) > largest] = 0
        if likeness.max() < alike:
            break
        first, second = divmod(int(likeness.argmax()), len(clusters))
        clusters[first] += clusters.pop(second)
    return sorted(clusters, key=len, reverse=True)
