"""The voxel grid that a solid is worked on.

A voxel holds floor(UNIT × its signed distance to the surface, in voxels), clipped to one voxel
either way: it is inside if it is negative. Along a mirror axis the grid is folded, and only the
half from the mirror plane (layer 0) outward is stored. Every other side ends in outside voxels.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..jit import inlined, kernel
from .triangles import at, squared_distance_to_segment

Field = NDArray[np.int8]
UNIT = 64
OUTSIDE, INSIDE = UNIT - 1, -UNIT


@dataclass(frozen=True)
class Voxels:
    field: Field
    folded: NDArray[np.bool_]  # (3,)
    origin: NDArray[np.float64]  # (3,) where voxel (0, 0, 0) lies, in mm
    step: float  # a voxel's side, in mm

    @property
    def copies(self) -> int:
        """How many times the stored part stands in the whole."""
        return int(2 ** self.folded.sum())

    def in_mm(self, points: NDArray[Any]) -> Points:
        return np.asarray(self.origin + points * self.step)

    def unfolded(self, axes: Iterable[int]) -> "Voxels":
        """The same solid, stored whole along those axes."""
        opened = self.folded & np.isin(range(3), list(axes))
        if not opened.any():
            return self
        added = (np.array(self.field.shape) - 1) * opened
        field = np.pad(self.field, [(count, 0) for count in added], "reflect")
        return Voxels(field, self.folded & ~opened, self.in_mm(-added), self.step)


def mirrored(points: NDArray[Any], axis: Any) -> NDArray[Any]:
    return np.asarray(points * np.where(np.arange(3) == axis, -1, 1))


@inlined
def encoded(distance: Any) -> Any:
    return np.int8(np.floor(min(max(distance * UNIT, INSIDE), OUTSIDE)))


@inlined
def decoded(value: Any) -> Any:
    return (value + 0.5) / UNIT


@inlined
def layers_near(low: Any, high: Any, reach: Any, count: int) -> Any:
    return range(max(int(np.ceil(low - reach)), 0), min(int(np.floor(high + reach)) + 1, count))


@kernel
def stamp(field: Field, starts: Points, ends: Points, radius: float, is_hole: bool) -> None:
    """Add round-ended rods to the solid, or drill them out. A rod of no length is a ball."""
    nx, ny, nz = field.shape
    for rod in range(len(starts)):
        a, b = at(starts, rod), at(ends, rod)
        for i in layers_near(min(a[0], b[0]), max(a[0], b[0]), radius + 1, nx):
            for j in layers_near(min(a[1], b[1]), max(a[1], b[1]), radius + 1, ny):
                for k in layers_near(min(a[2], b[2]), max(a[2], b[2]), radius + 1, nz):
                    old = field[i, j, k]
                    if old == (OUTSIDE if is_hole else INSIDE):
                        continue
                    gap = np.sqrt(squared_distance_to_segment((i, j, k), a, b)) - radius
                    field[i, j, k] = max(old, encoded(-gap)) if is_hole else min(old, encoded(gap))
