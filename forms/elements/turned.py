"""What all elements that are turned about the z axis share: a stack of bands."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.element import Element, Shape
from ..geometry.revolution import revolved
from ..geometry.zones import NO_ZONE, Joins, Zones

Floats = NDArray[np.float64]
SIDES = (4, 6, 8, 12, 16)
STEPS = np.linspace(0, 1, 513)  # where a band's profile is sampled, from its bottom to its top
UNSET: Any = None  # a size that follows the others unless it is given


class Band(NamedTuple):
    """One ring of the cage's faces, and the plain surface over it at each of STEPS."""

    zone: str | None  # None for a moulding or a slab, which no weights move
    radius: Floats
    height: Floats
    flats: Floats = np.zeros(len(STEPS))  # 0 where it is round, 1 where it has the cage's sides
    run: Floats = np.zeros(len(STEPS))  # 1 where flutes and the like run straight, on no lobes
    lean: float = 0.0  # how far a point also rises for each unit that it moves out


@dataclass(frozen=True, kw_only=True)
class Turned(Element):
    """Every form lies within `diameter` and `height`, and clear of `bore`."""

    height: float = UNSET
    diameter: float = UNSET
    bore: float = 0.0
    sides: int = 8
    joins: Joins = "crisp"

    @abstractmethod
    def _bands(self) -> list[Band]: ...

    @property
    @abstractmethod
    def least_radius(self) -> float:
        """No point of a form comes nearer to the axis."""

    @property
    def unwinding(self) -> tuple[float, float] | None:
        """The heights of a round moulding that takes up all twist, so that slabs stay aligned."""
        return None

    @cached_property
    def bands(self) -> list[Band]:
        return self._bands()

    def shape(self) -> Shape:
        rings = [(band.radius[0], band.height[0]) for band in self.bands]
        rings.append((self.bands[-1].radius[-1], self.bands[-1].height[-1]))
        return revolved(rings, self.sides, closed=False)

    def zones(self) -> Zones:
        names = tuple(dict.fromkeys(band.zone for band in self.bands if band.zone))
        numbers = [names.index(band.zone) if band.zone else NO_ZONE for band in self.bands]
        return Zones(names, tuple(np.repeat(numbers, self.sides).tolist()), self.joins)

    @property
    def box(self) -> Floats:
        return np.array([self.diameter, self.diameter, self.height])

    def describe(self) -> str:
        bore = f", around a bore of {self.bore:,g} mm" * bool(self.bore)
        sizes = (
            f"{round(self.height, 1):,g} mm high and at most {round(self.diameter, 1):,g} mm across"
        )
        return f"a {self.kind} {sizes}{bore}"

    def chart(self) -> Floats:
        """(2, corners) each corner of each face, counted in bands up and in sides around."""
        band, side = np.divmod(np.arange(len(self.bands) * self.sides), self.sides)
        up, around = np.add.outer(band, [0, 0, 1, 1]), np.add.outer(side, [0, 1, 1, 0])
        return np.array([up.ravel(), around.ravel()], float)

    def along(self, name: str, up: Floats) -> Floats:
        """One of the bands' curves, at those places of the chart."""
        places = np.add.outer(np.arange(len(self.bands)), STEPS).ravel()
        values = np.concatenate([getattr(band, name) for band in self.bands])
        return np.asarray(np.interp(up, places, values))

    def plain_points(self, up: Floats, around: Floats) -> Floats:
        """(3, ...) the plain surface at those places of the chart."""
        radius, height, flats = (self.along(name, up) for name in ("radius", "height", "flats"))
        sector = 2 * np.pi / self.sides
        to_flat = np.cos(sector / 2) / np.cos((around % 1 - 0.5) * sector)
        radius, angle = radius * (1 + flats * (to_flat - 1)), (around + 0.5) * sector
        return np.array([radius * np.cos(angle), radius * np.sin(angle), height])

    def leans(self, up: Floats) -> Floats:
        """The bands' lean at those places of the chart. It has no steps."""
        middles = np.arange(len(self.bands)) + 0.5
        zoned = [k for k, band in enumerate(self.bands) if band.zone]
        return np.interp(up, middles[zoned], [self.bands[k].lean for k in zoned])
