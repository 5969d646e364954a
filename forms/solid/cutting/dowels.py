"""Dowels that line each part up with the slice below it.

A dowel runs upward for as long as it stays hidden in the stack, and a new one starts wherever a
part would have fewer than two. Where there is no room for that, a thin pin serves for one joint.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from .parts import Dowel, Line, merged, polygons_of, shrunk

PIN = 1.5  # mm
SHOWN = 0.2  # of a part's outline, that must lie on the slice below to place it by
_LEAST_COVER = 0.75  # mm around a pin, on a neck that has no more
_NEEDED = 2  # dowels that fix a part's place and its turn
_AHEAD = 60  # slices: how far a new dowel looks for a long run
_CANDIDATES = 150  # places that are tried for one


def dowels_for(
    sections: Sequence[BaseGeometry],
    stack: Sequence[Sequence[Polygon]],
    diameters: tuple[float, float],
    wall: float,
    *,
    everywhere: bool,
) -> list[Dowel]:
    """`stack` has each slice's parts, and `diameters` are those of a dowel and of a pin.

    A dowel's hole keeps `wall` of material around it, and a pin's half as much if there is room.
    Unless they are wanted `everywhere`, none starts where a scored outline would do.
    """
    diameter, pin = diameters
    cover = max(wall, diameter / 2)
    inside = [shrunk(section, diameter / 2 + cover) for section in sections]
    # Seams matter only in the slices that a dowel passes through.
    rooms = [merged(shrunk(one, diameter / 2 + cover) for one in shapes) for shapes in stack]
    shapely.prepare(inside), shapely.prepare(rooms)

    def has_room(k: int, points: Line) -> NDArray[np.bool_]:
        """In slice k, with the slices on both sides covering the hole."""
        around = [rooms[k], *inside[max(k - 1, 0) : k + 2]]
        return np.asarray(np.all([shapely.contains_xy(one, points) for one in around], axis=0))

    dowels: list[Dowel] = []
    for k in range(1, len(stack)):
        for index, dowel in enumerate(dowels):
            if dowel.last == k and dowel.diameter == diameter and has_room(k, _places([dowel]))[0]:
                dowels[index] = replace(dowel, last=k + 1)
        for shape in stack[k]:
            if len(_through(dowels, k, shape)) >= _NEEDED:
                continue
            if not everywhere and shows_on(shape, stack[k - 1]):
                continue
            points = _candidates(shape.intersection(rooms[k - 1]).intersection(rooms[k]))
            points = points[has_room(k - 1, points) & has_room(k, points)]
            runs, is_running = np.ones(len(points)), np.ones(len(points), np.bool_)
            for ahead in range(k + 1, min(k + _AHEAD, len(stack))):
                is_running[is_running] = has_room(ahead, points[is_running])
                if not is_running.any():
                    break
                runs += is_running
            _add(dowels, k, shape, points, runs, diameter, cover)
            if len(_through(dowels, k, shape)) < _NEEDED and not shows_on(shape, stack[k - 1]):
                shared = shapely.intersection([shape.intersection(sections[k])], stack[k - 1])
                for thin in dict.fromkeys((wall / 2, min(wall / 2, _LEAST_COVER))):
                    points = _candidates(merged(shrunk(one, pin / 2 + thin) for one in shared))
                    _add(dowels, k, shape, points, np.ones(len(points)), pin, thin)
                    if len(_through(dowels, k, shape)):
                        break
    return dowels


def shows_on(shape: Polygon, below: Sequence[BaseGeometry]) -> bool:
    """Whether enough of its outline can be scored on the slice below to place it by."""
    return bool(
        shapely.length(shapely.intersection(shape.exterior, below)).sum()
        >= SHOWN * shape.exterior.length
    )


def holding(dowels: Sequence[Dowel], number: int, shape: Polygon) -> int:
    """How many run from the slice below into this part of the slice of that number."""
    return len(_through(dowels, number - 1, shape))


def _through(dowels: Sequence[Dowel], k: int, shape: Polygon) -> Line:
    places = _places([one for one in dowels if one.first <= k < one.last])
    return np.asarray(places[shapely.contains_xy(shape, places)])


def _add(
    dowels: list[Dowel],
    k: int,
    shape: Polygon,
    points: Line,
    runs: Line,
    diameter: float,
    cover: float,
) -> None:
    """Prefer long runs, and places far from the part's other dowel and from its middle."""
    while len(have := _through(dowels, k, shape)) < _NEEDED:
        for other in (one for one in dowels if one.last >= k - 1):
            gaps = np.hypot(*(points - (other.x, other.y)).T)
            is_clear = gaps >= (diameter + other.diameter) / 2 + cover
            points, runs = points[is_clear], runs[is_clear]
        if not len(points):
            return
        away = have[0] if len(have) else shapely.get_coordinates(shape.centroid)[0]
        x, y = points[(runs * np.hypot(*(points - away).T) ** 0.7).argmax()].tolist()
        dowels.append(Dowel(x, y, diameter, k, k + 1))


def _candidates(region: BaseGeometry) -> Line:
    """Places all over a region, on a grid of tenths of a millimetre."""
    if not (pieces := polygons_of(region)):
        return np.empty((0, 2))
    left, bottom, right, top = region.bounds
    step = max(np.sqrt(region.area / _CANDIDATES), (right - left + top - bottom) / 400)
    grid = np.mgrid[left:right:step, bottom:top:step].reshape(2, -1).T
    points = np.vstack([grid, shapely.get_coordinates(shapely.point_on_surface(pieces))]).round(1)
    shapely.prepare(region)
    return np.asarray(points[shapely.contains_xy(region, points)])


def _places(dowels: Sequence[Dowel]) -> Line:
    return np.array([(one.x, one.y) for one in dowels]).reshape(-1, 2)
