"""A foot for a form that would stand on a point, or topple."""

import numpy as np

from ..geometry.polygons import Points, triangles_of
from .closing import ClosedSurface

_TOUCHING = 0.001  # of the size: points this near to the floor carry the form
_STEADY = 0.05  # of its width, that its stance must reach beyond its middle on every side
_RADIUS = 0.2  # of its width
_HEIGHTS = 0.03, 0.1  # of its height, the least and the most
_COLLAR = 0.04  # of its width, by which the foot's top is wider than the form there
_CORNERS = 96


def with_foot(surface: ClosedSurface) -> ClosedSurface:
    """A low cone around its lowest point, if it needs one. The form keeps its box and its tip."""
    points = surface.points
    low, high = np.array([(axis.min(), axis.max()) for axis in points.T]).T
    (*plan, height), heights = high - low, points[:, 2] - low[2]
    width, middle = min(plan), _middle(surface)
    angles = np.arange(_CORNERS) * 2 * np.pi / _CORNERS
    ways = np.column_stack([np.cos(angles), np.sin(angles)])

    def reach(below: float) -> Points:
        """How far the part under that height reaches from the middle, in each direction."""
        under = points[heights <= below, :2] - middle
        return np.array([(under @ way).max() for way in ways])

    stance = reach(_TOUCHING * (high - low).max())
    if stance.min() >= _STEADY * width:
        return surface
    for top in np.linspace(*_HEIGHTS, 8) * height:
        if (held := reach(top)).min() >= _RADIUS * width / 2:
            break
    lower = np.maximum(stance + 2 * _COLLAR * width, _RADIUS * width)
    upper = np.minimum(np.maximum(stance, max(held.min(), 0)) + _COLLAR * width, 0.9 * lower)
    rings = [
        np.column_stack([(middle + ways * radii[:, None]).clip(low[:2], high[:2]), 0 * radii + z])
        for radii, z in (
            (0 * lower, 0),
            (lower, 0),
            (lower, top / 4),
            (upper, top),
            (0 * upper, top),
        )
    ]
    k = len(points) + np.arange(len(rings) * _CORNERS, dtype=np.int32).reshape(len(rings), -1)
    after = np.roll(k, -1, axis=1)
    quads = np.stack([k[:-1], after[:-1], after[1:], k[1:]], axis=-1).reshape(-1, 4)
    return surface._replace(
        points=np.vstack([points, np.vstack(rings) + np.array([0, 0, low[2]])]),
        faces=np.vstack([surface.faces, triangles_of(quads)]).astype(np.int32),
        mirrors=surface.mirrors & [True, True, False],
        has_foot=True,
    )


def _middle(surface: ClosedSurface) -> Points:
    """(2,) where its weight bears, taken as the middle of its area."""
    if surface.mirrors[:2].all():
        return np.zeros(2)
    a, b, c = surface.points[surface.faces[:: len(surface.faces) // 50_000 | 1]].swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) + 1e-300
    return np.where(surface.mirrors, 0, np.average(a + b + c, axis=0, weights=areas) / 3)[:2]
