"""Hollowing a solid, with a drain hole under each cavity and a vent above it."""

from typing import NamedTuple

import numpy as np
import scipy  # which loads each of its parts at the first use
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .distance import Depths, in_depths
from .holes import end_of_material, ring_values
from .layout import Layout, support_thickness
from .regions import regions_of
from .voxels import INSIDE, OUTSIDE, UNIT, Field, Voxels, mirrored, stamp_cylinder
from .well_composed import make_well_composed

_SMALLEST_CAVITY = 0.02  # of the largest: a smaller one is not worth its holes
_HOLE_WALLS = 1.5  # a hole's diameter, in walls
_RIPPLE = 0.35  # voxels by which a cavity's wall can come out thinner than it was meant
_SMALLEST_HOLE = 1 / 100  # of the size


class _Hole(NamedTuple):
    """An upright hole, in voxels."""

    start: tuple[int, int, int]  # in the cavity
    way: int  # up is 1, and down is -1
    end: float  # the height at which it opens, and its sleeve ends
    clear: float  # the height to which it is drilled, past a sloping rim or a thin tip

    @property
    def centre(self) -> tuple[float, float]:
        return float(self.start[0]), float(self.start[1])

    def span(self, inward: float, end: float) -> tuple[float, float]:
        """The bottom and top of a cylinder from that far behind its start, to that height."""
        low, high = sorted([self.start[2] - self.way * inward, end])
        return low, high


def hollow_out(
    voxels: Voxels, layout: Layout, wall: float, core: float, threads: int
) -> tuple[Voxels, Points]:
    """The solid with walls of `wall` mm, and where its holes open. They keep clear of a core."""
    voxels = voxels.unfolded([2])
    field, step = voxels.field, voxels.step
    cavity = _cavity_field(field, max(wall / step, layout.wall / step + _RIPPLE), threads)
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
        for way in (-1, 1) if is_kept[room] else ():
            free = _clear_of(holes, starts, radius + outer, wall / step + 2 * outer)
            holes.append(_furthest_hole(voxels, layout, free, way, radius))
    rooms.paint(cavity, ~is_kept, INSIDE)

    # A hole reaches one radius into its cavity, which may end in a point. That part of its sleeve
    # gives way to cavities, and the rest keeps a wall toward any other cavity that it passes.
    for hole in holes:
        stamp_cylinder(field, hole.centre, outer, hole.span(outer, hole.end), False)
    np.maximum(field, cavity, out=field, where=field < 0)
    for hole in holes:
        stamp_cylinder(field, hole.centre, outer, hole.span(0, hole.end), False)
    for hole in holes:
        stamp_cylinder(field, hole.centre, radius, hole.span(radius, hole.clear), True)
    make_well_composed(field)  # which fills a cavity whose holes lead nowhere
    openings = [(*hole.centre, hole.end) for hole in holes if field[hole.start] >= 0]
    return voxels, _with_mirror_images(voxels, voxels.in_mm(np.reshape(openings, (-1, 3))))


def _cavity_field(field: Field, wall: float, threads: int) -> Field:
    """Not negative wherever the solid is deeper than `wall` voxels."""
    depth = wall + 0.5  # depths run to the middle of an outside voxel
    limit = int(depth) + 3
    # A gentle slope and a blur hide the voxel steps, which would cost millions of triangles.
    slope = (np.sqrt(np.arange(limit**2 + 1)) - depth) * UNIT / 2.5
    levels = np.clip(slope, INSIDE, OUTSIDE).astype(np.int8)
    cavity = np.empty_like(field)

    def fill(first: int, depths: Depths) -> None:
        cavity[first : first + len(depths)] = levels[depths]

    in_depths(fill, field, limit, threads)
    scipy.ndimage.uniform_filter(cavity, 3, cavity, "mirror")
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


def _clear_of(holes: list[_Hole], starts: Indices, across: float, along: float) -> Indices:
    """The starts that would leave a wall toward those holes, or all of them if none would."""
    is_clear = np.ones(len(starts), bool)
    for hole in holes:
        (low, high), gaps = hole.span(0, hole.clear), np.hypot(*(starts[:, :2] - hole.centre).T)
        is_level = (low - along < starts[:, 2]) & (starts[:, 2] < high + along)
        is_clear &= ~is_level | (gaps == 0) | (gaps >= across)
    return starts[is_clear] if is_clear.any() else starts


def _furthest_hole(
    voxels: Voxels, layout: Layout, starts: Indices, way: int, radius: float
) -> _Hole:
    """From the lowest or the highest start. It opens where half of its rim is in the open."""
    # Of equally extreme places, the one nearest the axis, where mirror images coincide.
    off_axis = np.hypot(*(starts[:, :2] - voxels.axis).T) / (2 * max(voxels.field.shape))
    i, j, k = starts[(way * starts[:, 2] - off_axis).argmax()].tolist()
    rim = np.median(ring_values(voxels.field, (i, j), radius, radius + 1), axis=0)
    whole = ring_values(voxels.field, (i, j), 0, radius).min(axis=0)
    end, last = end_of_material(rim, k, way), end_of_material(whole, k, way)
    side = voxels.in_voxels(layout.box)[int(way > 0), 2]
    if layout.is_height_fixed and abs(last - side) < 1:
        end = last  # the sleeve replaces the tip that gives the object its size
    middle = end_of_material(voxels.field[i, j], k, way)
    clear = min(way * last + 1, max(way * middle, way * end) + radius)
    return _Hole((i, j, k), way, end, way * clear)


def _with_mirror_images(voxels: Voxels, places: Points) -> Points:
    for axis in np.flatnonzero(voxels.folded):
        places = np.vstack([places, mirrored(places, axis)])
    return np.unique(places + 0.0, axis=0)  # adding zero turns -0.0 into 0.0
