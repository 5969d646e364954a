"""The atlas: the best form of each kind that search has met.

The kinds are niches: the cells around centres that k-means spreads over the library's embeddings.
In so many dimensions, many cells touch at one point, and near-copies of one good form could fill
them all. So a niche's form must also keep its distance from those of the other niches.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats, Indices
from ..models.kernel import distances
from .outcome import Outcome

NICHES = 300
SPACING = 0.5  # between embeddings, where library forms lie about 1.4 apart


def niche_centres(library: Floats) -> NDArray[np.float32]:
    """From the library's embeddings."""
    count = min(len(library), NICHES)
    with warnings.catch_warnings(action="ignore"):  # of a centre with no forms, which may stay
        centres, _ = kmeans2(library, count, minit="points", rng=np.random.default_rng(0))
    return np.asarray(centres, np.float32)


@dataclass(eq=False)
class Atlas:
    """Each array has a row for each niche. An empty niche has a value of minus infinity."""

    centres: NDArray[np.float32]
    points: Bytes
    values: Floats  # of the objective
    scores: Floats  # the judge's own
    embeddings: NDArray[np.float32]
    starts: list[str]  # the form that each descends from
    visits: Indices  # how often search has set out from it since it last improved

    @classmethod
    def empty(cls, centres: NDArray[np.float32], size: int) -> "Atlas":
        count = len(centres)
        points, lowest = np.zeros((count, size), np.uint8), np.full(count, -np.inf)
        visits = np.zeros(count, np.int64)
        return cls(centres, points, lowest, lowest.copy(), 0 * centres, [""] * count, visits)

    def filled(self) -> Indices:
        """The niches that have a form, best first."""
        return np.argsort(-self.values, kind="stable")[: np.isfinite(self.values).sum()]

    def niches(self, embeddings: Floats) -> Indices:
        return np.asarray(distances(embeddings, self.centres).argmin(axis=1))

    def offer(self, points: Bytes, outcome: Outcome, starts: list[str]) -> Floats:
        """Keep those that beat their niche's form. Returns by how much each did, or fell short.

        An empty niche counts as holding the atlas's worst form. One that is refused for a rule, or
        for looking like another niche's form, falls short without end.
        """
        gains, filled = np.full(len(points), -np.inf), self.filled()
        worst = self.values[filled[-1]] if len(filled) else outcome.values.min()
        niches = self.niches(outcome.embeddings)
        for k in np.argsort(-outcome.values, kind="stable"):
            niche, value, embedding = niches[k], outcome.values[k], outcome.embeddings[k]
            is_better = value > self.values[niche]
            if not outcome.obeys[k] or (is_better and self._is_crowded(niche, embedding)):
                continue
            gains[k] = value - max(self.values[niche], worst)
            if is_better:
                self.points[niche], self.embeddings[niche] = points[k], embedding
                self.values[niche], self.scores[niche] = value, outcome.scores[k]
                self.starts[niche], self.visits[niche] = starts[k], 0
        return gains

    def _is_crowded(self, niche: int, embedding: Floats) -> bool:
        is_near = distances(embedding[None], self.embeddings)[0] < SPACING
        is_near[niche] = False
        return bool((is_near & np.isfinite(self.values)).any())
