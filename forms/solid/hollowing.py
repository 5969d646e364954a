"""Hollowing a solid, with a drain hole under each cavity and a vent above it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .distance import depths_of
from .holes import end_of_material, ring_values
from .layout import Layout, support_thickness
from .regions import regions_of
from .voxels import INSIDE, OUTSIDE, UNIT, Field, Voxels, mirrored, stamp_cylinder
from .well_composed import make_well_composed

_SMALLEST_CAVITY = 0.02  # of the largest: a smaller one is not worth its holes
_HOLE_WALLS = 1.5  # a hole's diameter, in walls
_SMALLEST_HOLE = 1 / 100  # of the size


class _Hole(NamedTuple):
    """An upright hole, in voxels."""

    start: tuple[int, int, int]  # in the cavity
    way: int  # up is 1, and down is -1
    end: float  # the height at which it opens

    @property
    def centre(self) -> tuple[float, float]:
        return float(self.start[0]), float(self.start[1])

    def span(self, inward: float, outward: float) -> tuple[float, float]:
        """Its bottom and top, when it is lengthened at each end."""
        low, high = sorted([self.start[2] - self.way * inward, self.end + self.way * outward])
        return low, high


def hollow_out(voxels: Voxels, layout: Layout, wall: float, core: float) -> tuple[Voxels, Points]:
    """The solid with walls of `wall` mm, and where its holes open. They keep clear of a core."""
    voxels = voxels.unfolded([2])
    field, step = voxels.field, voxels.step
    cavity = _cavity_field(field, wall / step)
    rooms = regions_of(cavity, 0, OUTSIDE)
    radius = max(_HOLE_WALLS * wall, _SMALLEST_HOLE * layout.size) / 2 / step
    outer = radius + support_thickness(layout.wall, step) / step
    volumes = rooms.volumes * voxels.copies / 2 ** rooms.clear_of(voxels.folded).sum(axis=1)
    is_kept = volumes > max(_SMALLEST_CAVITY * volumes.max(initial=0), (4 * radius) ** 3)

    holes: list[_Hole] = []
    for room in np.flatnonzero(is_kept):
        starts = rooms.run_ends(rooms.labels == room)
        starts = starts[_has_room(voxels, layout, starts, radius, outer, core)]
        is_kept[room] = len(starts) > 0
        if is_kept[room]:
            holes += [_furthest_hole(voxels, starts, way, radius) for way in (-1, 1)]
    rooms.paint(cavity, ~is_kept, INSIDE)

    # A hole reaches one radius into its cavity, which may end in a point.
    for hole in holes:
        stamp_cylinder(field, hole.centre, outer, hole.span(outer, 0), False)
    np.maximum(field, cavity, out=field, where=field < 0)
    for hole in holes:
        stamp_cylinder(field, hole.centre, radius, hole.span(radius, 1), True)
    make_well_composed(field)  # which fills a cavity whose holes lead nowhere
    openings = [(*hole.centre, hole.end) for hole in holes if field[hole.start] >= 0]
    return voxels, _with_mirror_images(voxels, voxels.in_mm(np.reshape(openings, (-1, 3))))


def _cavity_field(field: Field, wall: float) -> Field:
    """Not negative wherever the solid is deeper than `wall` voxels."""
    depth = wall + 0.5  # depths run to the middle of an outside voxel
    limit = int(depth) + 3
    # A gentle slope and a blur hide the voxel steps, which would cost millions of triangles.
    slope = (np.sqrt(np.arange(limit**2 + 1)) - depth) * UNIT / 2.5
    levels, depths = np.clip(slope, INSIDE, OUTSIDE).astype(np.int8), depths_of(field, limit)
    cavity = np.empty_like(field)
    for layer, squared in zip(cavity, depths, strict=True):
        layer[:] = levels[squared]
    del depths
    uniform_filter(cavity, 3, cavity, "mirror")
    return cavity


def _has_room(
    voxels: Voxels, layout: Layout, starts: Indices, radius: float, outer: float, core: float
) -> NDArray[np.bool_]:
    """Where a hole's sleeve would stay in the box, and out of the core and the hole's own image."""
    low, high = voxels.in_voxels(layout.box)
    reach = np.array([outer, outer, 0])
    fits = ((low + reach <= starts) & (starts <= high - reach)).all(axis=1)
    fits &= high[2] - low[2] >= 2 * outer + radius
    fits &= ~(voxels.folded & (starts > 0) & (2 * starts < radius + outer)).any(axis=1)
    if core:
        fits &= np.hypot(*(starts[:, :2] - voxels.axis).T) >= core / 2 / voxels.step + outer
    return np.asarray(fits)


def _furthest_hole(voxels: Voxels, starts: Indices, way: int, radius: float) -> _Hole:
    """From the lowest or highest start, to where the hole's whole width is in the open."""
    # Of equally extreme places, the one nearest the axis, where mirror images coincide.
    off_axis = np.hypot(*(starts[:, :2] - voxels.axis).T) / (2 * max(voxels.field.shape))
    i, j, k = starts[(way * starts[:, 2] - off_axis).argmax()].tolist()
    nearest = ring_values(voxels.field, (i, j), 0, radius).min(axis=0)
    return _Hole((i, j, k), way, end_of_material(nearest, k, way))


def _with_mirror_images(voxels: Voxels, places: Points) -> Points:
    for axis in np.flatnonzero(voxels.folded):
        places = np.vstack([places, mirrored(places, axis)])
    return np.unique(places + 0.0, axis=0)  # adding zero turns -0.0 into 0.0
