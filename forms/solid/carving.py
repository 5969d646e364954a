"""Taking material away: a cavity with drain holes, and a core hole. Lengths are in mm."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from ..errors import VenustasError
from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .distance import MAX_DEPTH, depths_of
from .regions import bodies_of, nearest_pair, regions_of
from .settling import settle
from .voxels import INSIDE, OUTSIDE, UNIT, Voxels, mirrored, stamp

_SMALLEST_CAVITY = 0.02  # of the largest: a smaller one is not worth its holes


def hollow_out(voxels: Voxels, wall: float, size: float) -> tuple[Voxels, Points]:
    """The hollow solid, and where its holes are: one under each cavity and a vent above it."""
    voxels = voxels.unfolded([2])
    field, depth = voxels.field, wall / voxels.step + 0.5
    if not 2.5 <= depth <= MAX_DEPTH - 3:
        raise VenustasError(
            f"hollow ({wall:g} mm) must be 2 to {MAX_DEPTH - 4} times the detail "
            f"({voxels.step:g} mm); change either"
        )
    limit = int(depth) + 3
    # A gentle slope and a blur hide the voxel steps, which would cost millions of triangles.
    slope = (np.sqrt(np.arange(limit**2 + 1)) - depth) * UNIT / 2.5
    levels, depths = np.clip(slope, INSIDE, OUTSIDE).astype(np.int8), depths_of(field, limit)
    cavity = np.empty_like(field)
    for layer, squared in zip(cavity, depths, strict=True):
        layer[:] = levels[squared]
    del depths
    uniform_filter(cavity, 3, cavity, "mirror")
    rooms = regions_of(cavity, 0, OUTSIDE)
    radius = max(1.5 * wall, size / 100) / 2 / voxels.step
    volumes = rooms.volumes * voxels.copies / 2 ** rooms.clear_of(voxels.folded).sum(axis=1)
    is_kept = volumes > max(_SMALLEST_CAVITY * volumes.max(initial=0), (4 * radius) ** 3)
    rooms.paint(cavity, ~is_kept, INSIDE)

    rods = []
    for room in np.flatnonzero(is_kept):
        tips = rooms.tips(rooms.labels == room)
        for way in (-1, 1):
            # Of equally extreme places, the one nearest the axis, where mirror images coincide.
            off_axis = np.hypot(*voxels.in_mm(tips)[:, :2].T) / size
            i, j, k = tips[(way * tips[:, 2] - off_axis).argmax()]
            rods.append([(i, j, k), (i, j, k + way * (field[i, j, k::way] >= 0).argmax())])
    starts, ends = np.array(rods, float).reshape(-1, 2, 3).swapaxes(0, 1).copy()
    np.maximum(field, cavity, out=field, where=field < 0)
    stamp(field, starts, ends, radius, True)
    return voxels, _with_images(voxels, voxels.in_mm(ends))


def drill_core(voxels: Voxels, diameter: float) -> None:
    """A hole from top to bottom along the upright axis."""
    if diameter < 3 * voxels.step:
        raise VenustasError(
            f"core ({diameter:g} mm) must be 3 times the detail ({voxels.step:g} mm) or more"
        )
    start = np.array([[*(-voxels.origin[:2] / voxels.step), 0]])
    end = start + np.array([0, 0, voxels.field.shape[2]])
    stamp(voxels.field, start, end, diameter / 2 / voxels.step, True)


def rejoin(voxels: Voxels, wall: float, core: float | None) -> tuple[bool, float]:
    """Settle the field, and tie loose parts on with struts, or with a sleeve around the core.

    Returns whether any were needed, and the volume of the crumbs that were left out.
    """
    field, thickness = voxels.field, max(wall / voxels.step, 2.0)
    settle(field)
    bodies = bodies_of(field)
    if not len(bodies.labels):
        raise VenustasError("the holes leave nothing of the form; use a smaller core")
    main = bodies.volumes.argmax()
    struts = [
        nearest_pair(bodies.tips(bodies.labels == body), bodies.tips(bodies.labels == main))
        for body in np.flatnonzero(bodies.volumes > thickness**3)
        if body != main
    ]
    struts += [
        bodies.gap_to_image(main, axis)
        for axis in np.flatnonzero(bodies.clear_of(voxels.folded)[main])
    ]
    if struts:
        starts, ends = np.array(struts, float).swapaxes(0, 1).copy()
        stamp(field, starts, ends, thickness / 2, False)
        if core is not None:
            axis, radius = -voxels.origin[:2] / voxels.step, core / 2 / voxels.step + thickness
            at_core = np.hypot(*(np.array([starts, ends])[..., :2] - axis).T).max(axis=1) < radius
            starts[:, :2] = ends[:, :2] = axis
            stamp(field, starts[at_core], ends[at_core], radius, False)
            drill_core(voxels, core)
        _clear_beyond(voxels, bodies.tips(bodies.labels >= 0))
        settle(field)
        bodies = bodies_of(field)
        main = bodies.volumes.argmax()
    if bodies.clear_of(voxels.folded)[main].any():
        raise VenustasError("the holes cut the form apart; use a smaller core or a thinner wall")
    is_loose = np.arange(len(bodies.volumes)) != main
    bodies.paint(field, is_loose, OUTSIDE)
    lost = float(bodies.volumes[is_loose].sum()) * voxels.step**3
    return bool(struts), lost * voxels.copies


def _clear_beyond(voxels: Voxels, tips: Indices) -> None:
    """Keep the solid in the box around those voxels, so that its size holds."""
    for axis in range(3):
        layers = voxels.field.swapaxes(0, axis)
        first = 0 if voxels.folded[axis] else tips[:, axis].min()
        for beyond in (layers[:first], layers[tips[:, axis].max() + 1 :]):
            beyond[beyond < 0] = OUTSIDE


def _with_images(voxels: Voxels, places: Points) -> NDArray[np.float64]:
    for axis in np.flatnonzero(voxels.folded):
        places = np.vstack([places, mirrored(places, axis)])
    return np.unique(places + 0.0, axis=0)
