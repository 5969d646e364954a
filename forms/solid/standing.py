"""A foot for a form that would stand on a point or topple, and pads for one on fine tips."""

import numpy as np

from ..geometry.polygons import Points, box_of, triangles_of
from .closing import ClosedSurface

_TOUCHING = 0.001  # of the size: points this near to the floor carry the form
_STEADY = 0.05  # of its width, that its stance must reach beyond its middle on every side
_RADIUS = 0.2  # of its width
_HEIGHTS = 0.03, 0.1  # of its height, the least and the most
_COLLAR = 0.04  # of its width, by which the foot's top is wider than the form there
_PAD = 0.02, 0.1  # of the size, a pad's usual radius and its greatest
_LEAST_PAD = 1.5  # mm of radius, in which a nozzle can draw a few rings
_RIM = 20  # radii of a pad: a rim that touches the floor for so long needs none
_ANGLES = np.arange(96) * 2 * np.pi / 96
_WAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def with_foot(surface: ClosedSurface) -> ClosedSurface:
    """A low cone around its lowest point, if it needs one. The form keeps its box and its tip."""
    points, (low, high) = surface.points, box_of(surface.points)
    (*plan, height), heights = high - low, points[:, 2] - low[2]
    width, middle = min(plan), _middle(surface)

    def reach(below: float) -> Points:
        """How far the part under that height reaches from the middle, in each direction."""
        under = points[heights <= below, :2] - middle
        return np.array([(under @ way).max() for way in _WAYS])

    stance = reach(_TOUCHING * (high - low).max())
    if stance.min() >= _STEADY * width:
        return surface
    for top in np.linspace(*_HEIGHTS, 8) * height:
        if (held := reach(top)).min() >= _RADIUS * width / 2:
            break
    lower = np.maximum(stance + 2 * _COLLAR * width, _RADIUS * width)
    upper = np.minimum(np.maximum(stance, max(held.min(), 0)) + _COLLAR * width, 0.9 * lower)
    return _with_cones(surface, middle[None], lower, upper, top)


def with_pads(surface: ClosedSurface, size: float | None, *, is_shell: bool) -> ClosedSurface:
    """A small cone under each tip, if they are too fine for a printer's first layer.

    `size` is its longest side in mm, unless the cage's units are millimetres.
    """
    points, (low, high) = surface.points, box_of(surface.points)
    longest = float((high - low).max())
    radius = longest * float(np.clip(_LEAST_PAD / (size or max(longest, _LEAST_PAD)), *_PAD))
    is_low = points[:, 2] <= low[2] + _TOUCHING * longest
    corners = is_low[surface.faces].sum(axis=1)
    a, b, c = points[surface.faces[corners == 3]].swapaxes(0, 1)
    if np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 >= np.pi * radius**2:
        return surface
    if is_shell or surface.is_pierced:  # a rim has no area here, but will be a wall thick
        faces = surface.faces[corners == 2]
        ends = points[faces[is_low[faces]]]
        if np.linalg.norm(ends[::2] - ends[1::2], axis=1).sum() >= _RIM * radius:
            return surface
    tips, middles = points[is_low], []
    tips = np.where(surface.mirrors, np.abs(tips), tips)[tips[:, 2].argsort(), :2]
    while len(tips):  # on the side of each mirror plane that is computed
        middles.append(tips[0])
        tips = tips[np.linalg.norm(tips - tips[0], axis=1) > radius / 2]
    top, radii = min(0.6 * radius, _HEIGHTS[1] * (high - low)[2]), np.full(len(_WAYS), radius)
    return _with_cones(surface, np.array(middles), radii, radii / 2, top)


def _with_cones(
    surface: ClosedSurface, middles: Points, lower: Points, upper: Points, top: float
) -> ClosedSurface:
    """On its floor and within its box. `lower` and `upper` are radii in each of _WAYS."""
    low, high = box_of(surface.points)
    radii = np.array([0 * lower, lower, lower, upper, 0 * upper])
    plans = (middles[:, None, None] + radii[..., None] * _WAYS).clip(low[:2], high[:2])
    heights = low[2] + top * np.array([0, 0, 0.25, 1, 1])[:, None, None] + 0 * plans[..., :1]
    k = len(surface.points) + np.arange(heights.size, dtype=np.int32).reshape(plans.shape[:3])
    after = np.roll(k, -1, axis=2)
    quads = np.stack([k[:, :-1], after[:, :-1], after[:, 1:], k[:, 1:]], axis=-1).reshape(-1, 4)
    return surface._replace(
        points=np.vstack([surface.points, np.concatenate([plans, heights], -1).reshape(-1, 3)]),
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
