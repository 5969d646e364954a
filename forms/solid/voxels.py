"""The voxel grid that a solid is worked on.

A voxel holds floor(UNIT × its signed distance to the surface, in voxels), clipped to one voxel
either way: it is inside if it is negative. Along a mirror axis the grid is folded, and only the
half from the mirror plane (layer 0) outward is stored. Every other side ends in outside voxels.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..geometry.vectors import Vector, dot, minus, scaled
from ..jit import inlined, kernel
from .threads import in_slabs
from .triangles import at

Field = NDArray[np.int8]
UNIT = 64  # field values in one voxel of distance
OUTSIDE, INSIDE = UNIT - 1, -UNIT


@dataclass(frozen=True)
class Voxels:
    """A signed distance field and its place."""

    field: Field
    folded: NDArray[np.bool_]  # (3,) the axes along which only one half is stored
    origin: NDArray[np.float64]  # (3,) where voxel (0, 0, 0) lies, in mm
    step: float  # a voxel's side, in mm

    @property
    def copies(self) -> int:
        """How many times the stored part stands in the whole."""
        return int(2 ** self.folded.sum())

    def in_mm(self, points: NDArray[Any]) -> Points:
        return np.asarray(self.origin + points * self.step)

    def in_voxels(self, points: NDArray[Any]) -> Points:
        return np.asarray((points - self.origin) / self.step)

    def holds(self, point: Sequence[float]) -> bool:
        """Whether a point on the grid, in mm, lies in material."""
        return bool(
            self.field[tuple(np.rint(abs(self.in_voxels(np.array(point)))).astype(int))] < 0
        )

    @property
    def axis(self) -> tuple[float, float]:
        """Where the z axis lies on the grid."""
        x, y, _ = self.in_voxels(np.zeros(3)).tolist()
        return x, y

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
    """The layers, out of `count`, that lie within `reach` of the span from low to high."""
    return range(max(int(np.ceil(low - reach)), 0), min(int(np.floor(high + reach)) + 1, count))


@inlined
def _is_on_grid(field: Field, x: Any, y: Any, z: Any) -> Any:
    return (x < field.shape[0] - 1) & (y < field.shape[1] - 1) & (z < field.shape[2] - 1)


@inlined
def interpolated(field: Field, p: Vector) -> Any:
    """The signed distance between voxels, trilinearly. Beyond a fold lies the mirror image."""
    x, y, z = abs(p[0]), abs(p[1]), abs(p[2])
    if not _is_on_grid(field, x, y, z):
        return decoded(OUTSIDE)
    i, j, k, total = int(x), int(y), int(z), 0.0
    for di in range(2):
        for dj in range(2):
            a, b = u64(i + di), u64(j + dj)
            below, above = field[a, b, u64(k)], field[a, b, u64(k + 1)]
            weight = (x - i if di else i + 1 - x) * (y - j if dj else j + 1 - y)
            total += weight * (below * (k + 1 - z) + above * (z - k))
    return decoded(total)


@inlined
def is_buried(field: Field, p: Vector) -> Any:
    """Whether all the voxels around a point are inside. It is quicker to tell than a distance."""
    x, y, z = abs(p[0]), abs(p[1]), abs(p[2])
    if not _is_on_grid(field, x, y, z):
        return False
    signs = -1
    for corner in range(8):
        i, j, k = int(x) + (corner >> 2), int(y) + (corner >> 1 & 1), int(z) + (corner & 1)
        signs &= field[u64(i), u64(j), u64(k)]
    return signs < 0


def stamp_rods(field: Field, starts: Points, ends: Points, radius: float, threads: int = 1) -> None:
    """Add round-ended rods to the solid, in voxels. A rod of no length is a ball."""
    in_slabs(partial(_stamp_rods, field, starts, ends, radius), len(field), threads)


@kernel
def _stamp_rods(
    field: Field, starts: Points, ends: Points, radius: float, first: int, end: int
) -> None:
    _, ny, nz = field.shape
    for rod in range(len(starts)):
        a, b = at(starts, rod), at(ends, rod)
        xs = layers_near(min(a[0], b[0]), max(a[0], b[0]), radius + 1, end)
        along = minus(b, a)
        shares = scaled(along, 1 / (dot(along, along) + 1e-30))
        for i in range(max(xs.start, first), xs.stop):
            for j in layers_near(min(a[1], b[1]), max(a[1], b[1]), radius + 1, ny):
                for k in layers_near(min(a[2], b[2]), max(a[2], b[2]), radius + 1, nz):
                    voxel, offset = (u64(i), u64(j), u64(k)), minus((i, j, k), a)
                    gap = minus(offset, scaled(along, min(max(dot(offset, shares), 0.0), 1.0)))
                    field[voxel] = min(field[voxel], encoded(np.sqrt(dot(gap, gap)) - radius))


@kernel
def stamp_cylinder(
    field: Field,
    centre: tuple[float, float],
    radius: float,
    span: tuple[float, float],
    is_hole: bool,
) -> None:
    """Add an upright, flat-ended cylinder, or drill it out. `span` is its bottom and its top."""
    (nx, ny, nz), (x, y), (bottom, top) = field.shape, centre, span
    for i in layers_near(x, x, radius + 1, nx):
        for j in layers_near(y, y, radius + 1, ny):
            sideways = np.hypot(i - x, j - y) - radius
            for k in layers_near(bottom, top, 1, nz):
                old, gap = field[i, j, k], max(sideways, bottom - k, k - top)
                field[i, j, k] = max(old, encoded(-gap)) if is_hole else min(old, encoded(gap))
