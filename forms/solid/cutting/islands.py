"""Slices as polygons, in which every island has a way to be placed.

An island that can be lined up on the slice below is a part of its own. One that would hang from
the slice above, or is too small to handle, stays on a bridge to its neighbour until it is glued.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ..solid import Outline
from .dowels import shows_on
from .parts import merged, polygons_of, shrunk

_RESTING = 0.25  # of its area, that an island must have on the slice below
_SMALLEST = 150.0  # mm², under which a part is lost through the cutter's bed
_PIN_ROOM = 3.0  # mm, the radius of a patch that takes pins
BRIDGE = 2.0  # mm wide


class Slice(NamedTuple):
    section: BaseGeometry  # of the solid
    shapes: list[Polygon]  # the same with bridges, largest first
    bridges: int


def slices_of(outlines: Sequence[Sequence[Outline]]) -> list[Slice]:
    sections = [_section(curves) for curves in outlines]
    belows = [Polygon(), *sections[:-1]]
    return [_bridged(section, below) for section, below in zip(sections, belows, strict=True)]


def bridge(one: BaseGeometry, other: BaseGeometry) -> Polygon:
    """The shortest strip between two shapes, which reaches a little into both."""
    (strip,) = polygons_of(shapely.shortest_line(one, other).buffer(BRIDGE / 2, quad_segs=2))
    return strip


def _section(curves: Sequence[Outline]) -> BaseGeometry:
    """Outlines run counter-clockwise around material, and may lie in each other's holes."""
    section: BaseGeometry = Polygon()
    for ring in sorted(map(Polygon, curves), key=lambda ring: -ring.area):
        area = merged(polygons_of(shapely.make_valid(ring)))
        section = section.union(area) if ring.exterior.is_ccw else section.difference(area)
    return section


def _bridged(section: BaseGeometry, below: BaseGeometry) -> Slice:
    islands = polygons_of(section)
    if len(islands) < 2:
        return Slice(section, islands, 0)
    areas, resting = shapely.area(islands), shapely.area(shapely.intersection(islands, below))
    is_placed = (resting >= _RESTING * areas) & (areas >= _SMALLEST)
    for k in np.flatnonzero(is_placed):
        has_room = not shrunk(islands[k].intersection(below), _PIN_ROOM).is_empty
        is_placed[k] = has_room or shows_on(islands[k], [below])
    is_placed[resting.argmax()] = True
    gaps, bridges = shapely.distance(np.array(islands)[:, None], islands), []
    while not is_placed.all():  # Prim's tree, so that bridges are short and cross nothing
        open_gaps = np.where(~is_placed[:, None] & is_placed, gaps, np.inf)
        loose, held = np.unravel_index(open_gaps.argmin(), gaps.shape)
        bridges.append(bridge(islands[loose], islands[held]))
        is_placed[loose] = True
    return Slice(section, polygons_of(merged([section, *bridges])), len(bridges))
