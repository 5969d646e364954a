"""Making one body of a solid that has several."""

from dataclasses import dataclass

import numpy as np

from ..errors import VenustasError
from ..geometry.topology import Indices
from .holes import drill_core
from .layout import support_thickness
from .regions import bodies_of
from .voxels import OUTSIDE, Voxels, stamp_rods
from .well_composed import make_well_composed


@dataclass(frozen=True)
class Joining:
    """What it took to leave one body."""

    has_struts: bool
    lost: float  # the volume of the crumbs that were left out, in mm³


def join_bodies(
    voxels: Voxels, wall: float, core: float | None = None, threads: int = 1
) -> Joining:
    """Tie loose parts on with struts `wall` mm thick, and drop those smaller than a cube of that.

    The field ends well-composed, and a core hole stays clear.
    """
    field, thickness = voxels.field, support_thickness(wall, voxels.step) / voxels.step
    make_well_composed(field, threads)
    bodies = bodies_of(field, threads)
    main = bodies.volumes.argmax()
    struts = [
        bodies.gap_between(body, main)
        for body in np.flatnonzero(bodies.volumes > thickness**3)
        if body != main
    ]
    struts += [
        bodies.gap_to_image(main, axis)
        for axis in np.flatnonzero(bodies.clear_of(voxels.folded)[main])
    ]
    if struts:
        starts, ends = np.array(struts, float).swapaxes(0, 1).copy()
        stamp_rods(field, starts, ends, thickness / 2)
        if core is not None:
            drill_core(voxels, core)
        _clear_beyond(voxels, bodies.run_ends(bodies.labels >= 0))
        make_well_composed(field, threads)
        bodies = bodies_of(field, threads)
        main = bodies.volumes.argmax()
    if bodies.clear_of(voxels.folded)[main].any():
        raise VenustasError("the holes cut the form apart; use a smaller core or a thinner wall")
    is_loose = np.arange(len(bodies.volumes)) != main
    bodies.paint(field, is_loose, OUTSIDE)
    lost = float(bodies.volumes[is_loose].sum()) * voxels.step**3
    return Joining(bool(struts), lost * voxels.copies)


def _clear_beyond(voxels: Voxels, outermost: Indices) -> None:
    """Keep the solid in the box around those voxels, so that its size holds."""
    for axis in range(3):
        layers = voxels.field.swapaxes(0, axis)
        first = 0 if voxels.folded[axis] else outermost[:, axis].min()
        for beyond in (layers[:first], layers[outermost[:, axis].max() + 1 :]):
            beyond[beyond < 0] = OUTSIDE
