"""Thickening thin parts, and leaving the rest of the surface where it is."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..geometry.vectors import Vector, dot, minus, scaled, unit
from ..jit import inlined, kernel
from .voxels import OUTSIDE, Field, Voxels, decoded, stamp

_STRIDE = 0.5  # voxels
_SCALLOP = 0.1  # voxels: how far a row of balls dips between two of them


def thicken(voxels: Voxels, wall: float, low: Points, high: Points) -> None:
    """Put a ball `wall` across on the middle of every thinner part. Lengths are in voxels.

    The balls stay in the box from `low` to `high`, so that the size holds and a foot stays flat.
    """
    middles = _thin_middles(voxels.field, wall)
    radius = wall / 2 + _SCALLOP
    room = np.maximum((high - low) / 2 - radius, 0)
    middles = np.clip(middles, (low + high) / 2 - room, (low + high) / 2 + room)
    middles = np.where(voxels.folded, np.abs(middles), middles)
    cells = (middles / np.sqrt(2 * _SCALLOP * radius)).astype(np.int64)
    middles = middles[np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]]
    stamp(voxels.field, middles, middles, radius, False)


@kernel
def _thin_middles(field: Field, wall: float) -> NDArray[np.float64]:
    """Sound the solid along the normal, from every outside voxel that touches it."""
    nx, ny, nz = field.shape
    middles: list[float] = []
    for i in range(nx - 1):
        for j in range(ny - 1):
            for k in range(nz - 1):
                value = field[i, j, k]
                if not 0 <= value < OUTSIDE:
                    continue
                slope = (
                    _slope(field[abs(i - 1), j, k], value, field[i + 1, j, k]),
                    _slope(field[i, abs(j - 1), k], value, field[i, j + 1, k]),
                    _slope(field[i, j, abs(k - 1)], value, field[i, j, k + 1]),
                )
                if max(abs(slope[0]), abs(slope[1]), abs(slope[2])) < decoded(value):
                    continue
                normal = unit(slope)
                surface = minus((i, j, k), scaled(normal, decoded(value)))
                thickness = _sounding(field, surface, normal, wall)
                if thickness < wall and dot(slope, slope) > 0.5:
                    middles.extend(minus(surface, scaled(normal, thickness / 2)))
    return np.array(middles).reshape(-1, 3)


@inlined
def _slope(before: Any, here: Any, after: Any) -> Any:
    """The difference on the side nearer the solid, as the far side may be clipped."""
    fall = max(decoded(here) - decoded(min(before, after)), 0.0)
    return fall * np.sign(np.int64(after) - np.int64(before))


@inlined
def _sounding(field: Field, surface: Vector, normal: Vector, wall: float) -> Any:
    """How far below the surface the solid ends, if that is less than `wall`."""
    depth, last = _STRIDE, -_STRIDE
    while depth < wall:
        value = _interpolated(field, minus(surface, scaled(normal, depth + _STRIDE)))
        if value > 0:
            return depth + _STRIDE * last / (last - value)
        depth, last = depth + _STRIDE, value
    return wall


@inlined
def _interpolated(field: Field, p: Vector) -> Any:
    """Trilinear. Beyond a fold lies the mirror image; a sounding ends before any other side."""
    x, y, z = abs(p[0]), abs(p[1]), abs(p[2])
    i, j, k, total = int(x), int(y), int(z), 0.0
    for di, wx in ((0, i + 1 - x), (1, x - i)):
        for dj, wy in ((0, j + 1 - y), (1, y - j)):
            below, above = field[i + di, j + dj, k], field[i + di, j + dj, k + 1]
            total += wx * wy * (below * (k + 1 - z) + above * (z - k))
    return decoded(total)
