"""Distances on the voxel grid: to the form's triangles, and from within to the open air."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.vectors import Vector, cross, dot, minus, unit
from ..jit import inlined, inner, kernel
from .threads import Result, in_slabs, in_stacks
from .triangles import area_vector, at, clipped, corners
from .voxels import Field, encoded, layers_near

Depths = NDArray[np.uint16]  # squared, in voxels
Edge = tuple[Vector, Vector, Any, Vector]  # its start, direction and length, and the way inward
MAX_DEPTH = 180  # voxels, so that the sum of two squared depths fits in 16 bits
_LANES = 64  # depths in one step of a vectorised loop


def add_triangles(
    field: Field, points: Points, faces: FaceArray, offset: float, threads: int
) -> None:
    """Make solid whatever lies within `offset` voxels of a triangle, on either side."""
    in_slabs(partial(_add_triangles, field, points, faces, offset), len(field), threads)


@kernel
def _add_triangles(
    field: Field, points: Points, faces: FaceArray, offset: float, first: int, end: int
) -> None:
    _, ny, nz = field.shape
    reach = offset + 1
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        xs = layers_near(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), reach, end)
        ys = layers_near(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), reach, ny)
        bottom, top = min(a[2], b[2], c[2]) - reach, max(a[2], b[2], c[2]) + reach
        if max(xs.start, first) >= xs.stop or ys.start >= ys.stop or top < 0:
            continue
        normal = unit(area_vector(a, b, c))
        ab, bc, ca = _edge(a, b, normal), _edge(b, c, normal), _edge(c, a, normal)
        for i in range(max(xs.start, first), xs.stop):
            for j in ys:
                # Heights above the triangle's plane and within its edges are linear along a row.
                above = dot(normal, minus((i, j, 0), a))
                span = clipped((bottom, top), reach + above, normal[2])
                span = clipped(span, reach - above, -normal[2])
                span = _near(_near(_near(span, ab, i, j, reach), bc, i, j, reach), ca, i, j, reach)
                if span[0] > span[1]:
                    continue
                for k in layers_near(span[0], span[1], 0, nz):
                    p = float(i), float(j), float(k)
                    squared = min(_squared_to(ab, p), _squared_to(bc, p), _squared_to(ca, p))
                    if min(_within(ab, p), _within(bc, p), _within(ca, p)) > 1e-9:
                        squared = (above + normal[2] * k) ** 2
                    voxel = u64(i), u64(j), u64(k)
                    field[voxel] = min(field[voxel], encoded(np.sqrt(abs(squared)) - offset))


@inlined
def _edge(a: Vector, b: Vector, normal: Vector) -> Edge:
    along = unit(minus(b, a))
    return a, along, dot(along, minus(b, a)), cross(normal, along)


@inlined
def _within(edge: Edge, p: Vector) -> Any:
    """How far p lies on the triangle's side of an edge."""
    start, _, _, inward = edge
    return dot(inward, minus(p, start))


@inlined
def _near(span: tuple[Any, Any], edge: Edge, i: int, j: int, reach: float) -> tuple[Any, Any]:
    """The part of a row that lies no further than `reach` beyond an edge."""
    return clipped(span, reach + _within(edge, (float(i), float(j), 0.0)), edge[3][2])


@inlined
def _squared_to(edge: Edge, p: Vector) -> Any:
    start, along, length, _ = edge
    gap = minus(p, start)
    ahead = dot(gap, along)
    nearest = min(max(ahead, 0.0), length)
    return dot(gap, gap) - nearest * (2 * ahead - nearest)


def in_depths(
    work: Callable[[int, Depths], Result], field: Field, limit: int, threads: int
) -> list[Result]:
    """`work(first, depths)` over stacks of layers, with each voxel's squared distance to the
    nearest outside voxel, exact up to `limit`.

    A fold needs no care: a mirror image is never nearer than its original.
    """
    gaps = np.empty(field.shape, np.uint8)  # NumPy asks for huge pages, and Numba does not
    in_slabs(partial(_gaps_along_x, field, gaps, limit), field.shape[1], threads)

    def in_stack(first: int, layers: NDArray[np.uint8]) -> Result:
        depths = np.zeros(layers.shape, np.uint16)
        _depths_in_layers(layers, depths, limit)
        return work(first, depths)

    return in_stacks(in_stack, gaps, threads)


@kernel
def _gaps_along_x(field: Field, gaps: NDArray[np.uint8], limit: int, first: int, end: int) -> None:
    nx, _, nz = field.shape
    last, most = np.empty(nz, np.uint8), u8(limit)
    for j in range(first, end):
        last[:] = most
        for i in range(nx):
            values, row = field[i, j], gaps[i, j]
            for k in range(nz):
                row[k] = last[k] = min(u8(last[k] + 1), most) if values[k] < 0 else u8(0)
        for i in range(nx - 1, -1, -1):
            row = gaps[i, j]
            for k in range(nz):
                row[k] = last[k] = min(u8(last[k] + 1), row[k])


@kernel
def _depths_in_layers(gaps: NDArray[np.uint8], depths: Depths, limit: int) -> None:
    """From distances along x to squared ones in space: along y, and then along z."""
    nx, ny, nz = gaps.shape
    # Both have margins that lie deep, so that no loop has a ragged end.
    width = nz + _LANES
    layer = np.full((ny + 2 * limit) * width, limit**2, np.uint16)
    line, lowered = np.full(width + 2 * limit, limit**2, np.uint16), np.empty(width, np.uint16)
    for i in range(nx):
        for j in range(ny):
            row, squares = gaps[i, j], layer[(j + limit) * width :]
            for k in range(nz):
                squares[k] = row[k] * row[k]
        for j in range(ny):
            row, low, high = gaps[i, j], 0, nz
            while low < high and row[u64(low)] == 0:
                low += 1
            while low < high and row[u64(high - 1)] == 0:
                high -= 1
            if low == high:
                continue
            # The outside voxel at either end hides all that lie beyond it.
            low, high = max(low - 1, 0), min(high + 1, nz)
            count = -((low - high) // _LANES) * _LANES
            _lower(line[limit:], layer, (j + limit) * width + low, width, count)
            line[limit + high - low : limit + count + limit] = limit**2
            _lower(lowered, line, limit, 1, count)
            out = depths[i, j, low:]
            for k in range(high - low):
                out[k] = lowered[k]


@inner
def _lower(out: Depths, squares: Depths, start: int, stride: int, count: int) -> None:
    """out[k] = the least of squares[start + k ± gap × stride] + gap², whole rows at a time."""
    here, deepest = squares[start:], u16(0)
    for k in range(count):
        out[k] = here[k]
        deepest = max(deepest, here[k])
    for gap in range(1, int(np.sqrt(deepest)) + 1):
        before, after = squares[start - gap * stride :], squares[start + gap * stride :]
        squared = u16(gap * gap)
        for k in range(count):
            out[k] = min(out[k], u16(min(before[k], after[k]) + squared))
