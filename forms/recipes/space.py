"""The space: the map from bytes to recipes, through a range for each weight and each control."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays, frozen_numbers
from ..geometry.boundary import Boundary
from ..geometry.cage import Axis, Cage
from .checks import check_ornament_suits, checked_layout, checked_weights, zone_names_of
from .controls import CONTROL_NAMES
from .dials import Dials
from .ornament import is_idle
from .recipe import Recipe, flattened
from .weights import NAMES

Bytes = NDArray[np.uint8]
Values = NDArray[np.float64]  # (..., values), laid out as `Recipe.values`
DECIMALS = 6  # so that recipes are short enough to read


class Slot(NamedTuple):
    """What one of a recipe's values is. Each set has a value for each slot."""

    level: int | None  # from 1; None for a control of ornament
    name: str
    zone: str | None = None  # where sets are zones, which have ranges of their own


@dataclass(frozen=True, eq=False)
class Space(ReadOnlyArrays):
    """`low` and `high` bound the (sets, levels, 7) weights, and `dials` the ornament.

    Each range that has a width takes a byte, in the order of `Recipe.values`.
    """

    cage: Cage
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    boundary: Boundary
    axis: Axis | None
    stops: tuple[float, ...]
    dials: Dials

    def __post_init__(self) -> None:
        low, high = (checked_weights(bound, "the ranges") for bound in (self.low, self.high))
        if low.shape != high.shape or (low > high).any():
            raise VenustasError("every range needs a low end, and a high end that is no lower")
        if not isinstance(self.dials, Dials) or len(self.dials.low) != len(low):
            raise VenustasError("a space needs dials for each of its sets")
        layout = checked_layout(self.cage, self.boundary, self.axis, self.stops, len(low))
        check_ornament_suits(self.cage, self.dials.low, self.dials.high)
        self._set(low=low, high=high, **layout)

    @property
    def zone_names(self) -> tuple[str, ...]:
        """The zone of each set, if it has zones."""
        return zone_names_of(self.cage, self.axis, len(self.stops))

    @cached_property
    def bounds(self) -> Values:
        """(2, values): the low and the high end of every range."""
        ends = flattened(self.low, self.dials.low), flattened(self.high, self.dials.high)
        return frozen_numbers(ends, "the ranges")

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """(values,): which take a byte."""
        free = np.asarray(self.bounds[1] > self.bounds[0])
        free.flags.writeable = False
        return free

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """What each value is."""
        sets, levels, _ = self.low.shape
        zones = self.zone_names or (None,) * sets
        weights = product(zones, range(1, levels + 1), NAMES)
        return (
            *(Slot(level, name, zone) for zone, level, name in weights),
            *(Slot(None, name, zone) for name, zone in product(CONTROL_NAMES, zones)),
        )

    @property
    def size(self) -> int:
        return int(self.free.sum())

    @cached_property
    def is_dial(self) -> NDArray[np.bool_]:
        """(size,): which bytes set ornament. They come last."""
        return np.arange(self.size) >= self.size - len(self.dials.table)

    def recipe(self, point: Bytes) -> Recipe:
        """The recipe of `size` bytes."""
        return self.recipe_with(*self.split(self.values(point)))

    def values(self, point: Bytes) -> Values:
        if np.shape(point) != (self.size,):
            raise VenustasError(f"this space takes {self.size} bytes, not {np.shape(point)}")
        (low, high), values = self.bounds[:, self.free], self.bounds[0].copy()
        chosen = (low + (high - low) * (point / 255)).round(DECIMALS)
        chosen[self.is_dial] = self.dials.values(point[self.is_dial])
        values[self.free] = chosen
        return np.asarray(values)

    def recipe_with(self, weights: NDArray[np.float64], ornament: Any = None) -> Recipe:
        """The recipe of any (sets, levels, 7) weights, and any ornament, on this space's cage."""
        return Recipe(self.cage, weights, self.boundary, self.axis, self.stops, ornament)

    def split(self, values: Values) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """One recipe's values as its weights and its ornament."""
        weights, controls = values[: self.low.size], values[self.low.size :]
        return weights.reshape(self.low.shape), controls.reshape(-1, len(self.low)).T

    def within(self, low: Values, high: Values) -> "Space":
        """The same space with other ranges."""
        (weights_low, dials_low), (weights_high, dials_high) = self.split(low), self.split(high)
        dials = replace(self.dials, low=dials_low, high=dials_high)
        return replace(self, low=weights_low, high=weights_high, dials=dials)

    def with_plain(self, zones: Iterable[str]) -> "Space":
        """With no weights and no ornament in those zones."""
        plain = {name.strip().lower() for name in zones}
        for name in sorted(plain - set(self.zone_names)):
            have = f"choose from {', '.join(self.zone_names)}" if self.zone_names else "it has none"
            raise VenustasError(f"this study has no zone {name!r:.40} to leave plain; {have}")
        if plain and plain == set(self.zone_names):
            raise VenustasError("with every zone plain there is nothing to vary; leave one out")
        is_plain = np.array([slot.zone in plain for slot in self.slots])
        low, high = np.where(is_plain, self.recipe_with(0 * self.low).values, self.bounds)
        return self.within(low, high)

    def values_of(self, recipe: Recipe) -> Values:
        """Its values, with the controls of any ornament that is off brought inside the ranges."""
        inside = recipe.ornament.clip(self.dials.low, self.dials.high)
        return flattened(
            recipe.weights, np.where(is_idle(recipe.ornament), inside, recipe.ornament)
        )

    def nearest(self, values: Values) -> Bytes:
        """The (..., size) bytes nearest to (..., values)."""
        (low, high), chosen = self.bounds[:, self.free], values[..., self.free]
        point = np.asarray(np.rint(np.clip((chosen - low) / (high - low), 0, 1) * 255), np.uint8)
        point[..., self.is_dial] = self.dials.nearest(chosen[..., self.is_dial])
        return point

    def draw(self, rng: np.random.Generator, count: int) -> Bytes:
        """(count, size) uniformly random bytes."""
        return rng.integers(256, size=(count, self.size), dtype=np.uint8)
