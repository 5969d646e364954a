"""A part, a dowel and a sheet, and the polygon arithmetic that all steps share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ..turning import turning

Line = NDArray[np.float64]  # (n, 2)
Placing = Literal["base", "dowels", "outline", "seam", "eye"]


@dataclass(frozen=True)
class Dowel:
    x: float
    y: float
    diameter: float
    first: int  # the lowest and the highest slice that it runs through, from 1
    last: int


@dataclass(frozen=True, eq=False)
class Part:
    """One piece of sheet, seen from above where it lies in the stack."""

    name: str
    slice: int  # from 1, at the bottom
    shape: Polygon  # with its dowel holes, bridges and tag
    scores: list[Line]
    engraving: list[Line]
    placed_by: Placing
    dowels: int

    @property
    def outer_area(self) -> float:
        """With its holes."""
        return Polygon(self.shape.exterior).area


@dataclass(frozen=True, eq=False)
class Placement:
    """A part on a sheet: turned counter-clockwise about the stack's axis, and then moved."""

    part: Part
    turn: float  # degrees
    shift: tuple[float, float]

    def moved(self, points: Line) -> Line:
        return np.asarray(turned(points, self.turn) + self.shift)


@dataclass(frozen=True, eq=False)
class Sheet:
    """Its origin is its lower left corner."""

    sides: tuple[float, float]
    placements: list[Placement]

    @property
    def used(self) -> float:
        """The share of it that becomes parts."""
        return sum(one.part.shape.area for one in self.placements) / float(np.prod(self.sides))


@dataclass(frozen=True, eq=False)
class CuttingPlan:
    sheets: list[Sheet]
    is_nested: bool  # otherwise each slice has a sheet of its own, with the axis in its middle
    thickness: float
    kerf: float
    segments: int
    dowels: list[Dowel]
    bridges: int  # strips that hold an island or a tag, and are cut off after gluing

    @property
    def parts(self) -> list[Part]:
        return [one.part for sheet in self.sheets for one in sheet.placements]


def turned(points: Line, degrees: float) -> Line:
    return np.asarray(points @ turning(degrees)[:2, :2].T)


def polygons_of(geometry: BaseGeometry) -> list[Polygon]:
    """Largest first."""
    pieces = shapely.get_parts(shapely.get_parts(geometry))
    found = [one for one in pieces if isinstance(one, Polygon) and one.area > 1e-9]
    return sorted(found, key=lambda one: -round(one.area, 6))


def lines_of(geometry: BaseGeometry) -> list[Line]:
    lines = [one for one in shapely.get_parts(geometry) if one.length > 0]
    if not lines:
        return []
    joined = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    return [shapely.get_coordinates(line) for line in joined]


def rings_of(shape: BaseGeometry) -> list[Line]:
    """Holes first, so that a part does not drop before they are cut."""
    rings = [ring for one in polygons_of(shape) for ring in (*one.interiors, one.exterior)]
    return [shapely.get_coordinates(ring) for ring in rings]


def merged(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    return shapely.union_all(list(shapes))


def shrunk(shape: BaseGeometry, by: float) -> BaseGeometry:
    """At least that far inside it. Fine detail is left out, which saves most of the time."""
    return shape.simplify(0.2 * by).buffer(-1.25 * by, quad_segs=3)
