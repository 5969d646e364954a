"""All that a tabu search knows, as plain data, so that a resumed search goes on identically."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from .atlas import Atlas
from .outcome import Outcome


@dataclass(eq=False)
class Peak:
    """The best point of one climb."""

    point: Bytes
    start: str  # the form that it descends from
    value: float = -np.inf  # of the objective
    score: float = -np.inf  # the judge's own
    obeys: bool = False  # the user's rules
    embedding: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    is_settled: bool = False  # a long search around it found nothing better

    @classmethod
    def among(cls, points: Bytes, outcome: Outcome, k: int, start: str) -> "Peak":
        value, score, obeys = outcome.values[k], outcome.scores[k], outcome.obeys[k]
        return cls(points[k], start, float(value), float(score), bool(obeys), outcome.embeddings[k])


@dataclass
class Climb:
    """One walk through the space, from a start to the peak that it finds."""

    best: Peak
    point: Bytes
    size: float  # of its steps, in bytes of the strongest weight
    is_scout: bool  # it ends early, to be taken up again if it proves good
    tabu_until: NDArray[np.int64]  # (2, bytes) the step from which each may fall, and rise, again
    tried: Bytes  # the latest candidates, which give the slope
    values: Floats  # their objectives
    asked: Bytes  # candidates that await their values
    visited: list[int] = field(default_factory=list)  # checksums of the latest candidates
    value: float = -np.inf  # of the objective at `point`
    steps: int = 0
    stalled: int = 0  # steps since the last gain
    is_survey: bool = False  # it climbs by its gains for the atlas

    @classmethod
    def starting_at(
        cls, start: Peak, size: float, *, is_scout: bool = False, is_survey: bool = False
    ) -> "Climb":
        nothing = np.empty((0, len(start.point)), np.uint8)
        no_tabu = np.zeros((2, len(start.point)), np.int64)
        begun = start, start.point, size, is_scout, no_tabu, nothing, np.empty(0), nothing
        return cls(*begun, is_survey=is_survey)

    def take_asked(self, memory: int) -> Bytes:
        """The candidates that were waiting, which now count as visited."""
        candidates, self.asked = self.asked, self.asked[:0]
        self.visited = [*self.visited, *map(zlib.crc32, candidates)][-memory:]
        return candidates


@dataclass
class State:
    rng: dict[str, Any]  # the state of NumPy's bit generator
    climbs: list[Climb] = field(default_factory=list)  # in the order in which they will be told
    peaks: list[Peak] = field(default_factory=list)  # best first, and all distinct
    finest: list[Peak] = field(default_factory=list)  # the best of all points, with near variants
    restarts: int = 0  # climbs begun
    scouts: int = 0  # those of them that began at a new start
    evaluations: int = 0
    surveyed: int = 0  # those of them that surveys asked for
    atlas: Atlas | None = None
