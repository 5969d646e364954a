"""Upright holes, each with a sleeve of the minimum wall, so that none breaks through the side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import VenustasError
from .layout import Layout, support_thickness
from .voxels import UNIT, Field, Voxels, stamp_cylinder
from .well_composed import make_well_composed


@dataclass(frozen=True)
class Sleeve:
    """What it took to keep a wall around the core. Lengths are in mm."""

    thickness: float
    shown: float  # the height over which the form alone would have left a thinner wall, or none
    bare: float  # the height over which the form adds nothing to it


def ring_values(
    field: Field, centre: tuple[float, float], inner: float, outer: float
) -> NDArray[np.int8]:
    """(n, layers) the upright rows of voxels between two distances from a centre, in voxels."""
    i, j = np.ogrid[: field.shape[0], : field.shape[1]]
    distances = np.hypot(i - centre[0], j - centre[1])
    return np.asarray(field[(inner <= distances) & (distances <= outer)])


def end_of_material(values: NDArray[Any], start: int, way: int) -> float:
    """Where material ends, up (1) or down (-1) from a layer, given a value for each layer."""
    clear = start + way * int((values[start::way] >= 0).argmax())
    return clear - way * float(values[clear]) / UNIT


def add_sleeve(voxels: Voxels, layout: Layout, core: float) -> Sleeve | None:
    """Make room for the core with a solid rod, for `drill_core` to turn into a tube.

    The rod runs between the lowest and the highest material beside the core, and thinner tips
    beyond it are taken off. Where that would change the size asked for, it replaces those tips.
    Returns nothing, and adds nothing, if the core passes through no material.
    """
    field, axis, step = voxels.field, voxels.axis, voxels.step
    thickness = support_thickness(layout.wall, step)
    inner, outer = core / 2 / step, (core / 2 + thickness) / step
    if not (ring_values(field, axis, 0, inner) < 0).any():
        return None
    wall = ring_values(field, axis, inner, outer)
    if not (wall < 0).any():
        raise VenustasError("the core is wider than the form around it; use a smaller one")
    spanned = ring_values(field, axis, 0, outer) if layout.is_height_fixed else wall
    bottom, top = _span_of(voxels, spanned.min(axis=0), thickness)

    def height_of(is_so: ArrayLike) -> float:
        layers = np.flatnonzero(is_so)
        count = np.count_nonzero((bottom <= layers) & (layers <= top))
        return float(count * step * (2 if voxels.folded[2] else 1))

    shown = height_of((wall >= 0).any(axis=0))
    bare = height_of((ring_values(field, axis, outer, outer + 1.5) >= 0).all(axis=0))
    drill_core(voxels, core)
    stamp_cylinder(field, axis, outer, (bottom, top), False)
    make_well_composed(field)
    return Sleeve(thickness, shown, bare)


def drill_core(voxels: Voxels, core: float) -> None:
    """A hole of that diameter in mm, from top to bottom along the z axis."""
    through = -2.0, voxels.field.shape[2] + 1.0
    stamp_cylinder(voxels.field, voxels.axis, core / 2 / voxels.step, through, True)


def _span_of(voxels: Voxels, nearest: NDArray[np.int8], least: float) -> tuple[float, float]:
    """The layers from the lowest material to the highest, and at least `least` mm of them."""
    first, last = np.flatnonzero(nearest < 0)[[0, -1]].tolist()
    top = end_of_material(nearest, last, 1)
    bottom = -top if voxels.folded[2] else end_of_material(nearest, first, -1)
    # A short span grows toward the solid's middle, so that it stays on the grid.
    lacking = max(least / voxels.step - (top - bottom), 0.0)
    share = 0.5 if voxels.folded[2] else (bottom + top) / 2 / len(nearest)
    return bottom - share * lacking, top + (1 - share) * lacking
