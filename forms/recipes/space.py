"""The space: the map from bytes to recipes, through a range for each weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..geometry.boundary import Boundary
from ..geometry.cage import Axis, Cage
from .recipe import Recipe

Bytes = NDArray[np.uint8]
DECIMALS = 6  # so that recipes are short enough to read


@dataclass(frozen=True, eq=False)
class Space:
    """`low` and `high` are (sets, levels, 7). Each weight whose range has a width takes a byte."""

    cage: Cage
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    boundary: Boundary = Boundary.FREE
    axis: Axis | None = None
    stops: tuple[float, ...] = (0.0,)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Which weights take a byte. Bytes run through the sets, then levels, then weights."""
        return np.asarray(self.high > self.low)

    @property
    def size(self) -> int:
        return int(self.free.sum())

    def recipe(self, point: Bytes) -> Recipe:
        """The recipe of `size` bytes."""
        weights = self.low.copy()
        widths = (self.high - self.low)[self.free]
        weights[self.free] = (weights[self.free] + widths * (point / 255)).round(DECIMALS)
        return self.recipe_with(weights)

    def recipe_with(self, weights: NDArray[np.float64]) -> Recipe:
        """The recipe of any (sets, levels, 7) weights on this space's cage."""
        return Recipe(self.cage, weights, self.boundary, self.axis, self.stops)

    def nearest(self, weights: NDArray[np.float64]) -> Bytes:
        """The (..., size) bytes nearest to (..., sets, levels, 7) weights."""
        share = (weights - self.low)[..., self.free] / (self.high - self.low)[self.free]
        return np.asarray(np.rint(np.clip(share, 0, 1) * 255), np.uint8)

    def draw(self, rng: np.random.Generator, count: int) -> Bytes:
        """(count, size) uniformly random bytes."""
        return rng.integers(256, size=(count, self.size), dtype=np.uint8)
