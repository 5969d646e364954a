"""The space: the map from bytes to recipes, through a range for each weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays
from ..geometry.boundary import Boundary
from ..geometry.cage import Axis, Cage
from .checks import checked_layout, checked_weights
from .dials import Dials
from .recipe import Recipe

Bytes = NDArray[np.uint8]
DECIMALS = 6  # so that recipes are short enough to read


@dataclass(frozen=True, eq=False)
class Space(ReadOnlyArrays):
    """`low` and `high` are (sets, levels, 7). Each weight whose range has a width takes a byte."""

    cage: Cage
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    boundary: Boundary = Boundary.FREE
    axis: Axis | None = None
    stops: tuple[float, ...] = (0.0,)
    dials: Dials | None = None

    def __post_init__(self) -> None:
        low, high = (checked_weights(bound, "the ranges") for bound in (self.low, self.high))
        if low.shape != high.shape or (low > high).any():
            raise VenustasError("every range needs a low end, and a high end that is no lower")
        layout = checked_layout(self.cage, self.boundary, self.axis, self.stops, len(low))
        self._set(low=low, high=high, **layout)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Which weights take a byte. Bytes run through the sets, then levels, then weights."""
        free = np.asarray(self.high > self.low)
        free.flags.writeable = False
        return free

    @property
    def size(self) -> int:
        return int(self.free.sum()) + (len(self.dials.table) if self.dials else 0)

    def recipe(self, point: Bytes) -> Recipe:
        """The recipe of `size` bytes."""
        if np.shape(point) != (self.size,):
            raise VenustasError(f"this space takes {self.size} bytes, not {np.shape(point)}")
        weights = self.low.copy()
        widths = (self.high - self.low)[self.free]
        weights[self.free] = (weights[self.free] + widths * (point[: len(widths)] / 255)).round(
            DECIMALS
        )
        if self.dials is None:
            return self.recipe_with(weights)
        ornament, table = self.dials.low.copy(), self.dials.table
        ornament[self.dials.high > self.dials.low] = table[
            np.arange(len(table)), point[len(widths) :].astype(int)
        ]
        return self.recipe_with(weights, ornament)

    def recipe_with(self, weights: NDArray[np.float64], ornament: object = None) -> Recipe:
        """The recipe of any (sets, levels, 7) weights on this space's cage."""
        return Recipe(self.cage, weights, self.boundary, self.axis, self.stops, ornament)

    def nearest(self, weights: NDArray[np.float64]) -> Bytes:
        """The (..., size) bytes nearest to (..., sets, levels, 7) weights."""
        share = (weights - self.low)[..., self.free] / (self.high - self.low)[self.free]
        return np.asarray(np.rint(np.clip(share, 0, 1) * 255), np.uint8)

    def draw(self, rng: np.random.Generator, count: int) -> Bytes:
        """(count, size) uniformly random bytes."""
        return rng.integers(256, size=(count, self.size), dtype=np.uint8)
