"""Distances on the voxel grid: to the form's triangles, and from within to the open air."""

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.vectors import cross, dot, minus, unit
from ..jit import inlined, kernel
from .triangles import area_vector, at, clipped, corners, squared_distance_to_segment
from .voxels import Field, encoded, layers_near

Depths = NDArray[np.uint16]  # squared, in voxels
MAX_DEPTH = 180  # voxels, so that the sum of two squared depths fits in 16 bits


@kernel
def add_triangles(field: Field, points: Points, faces: FaceArray, offset: float) -> None:
    """Make solid whatever lies within `offset` voxels of a triangle, on either side."""
    nx, ny, nz = field.shape
    reach = offset + 1
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        bottom, top = min(a[2], b[2], c[2]) - reach, max(a[2], b[2], c[2]) + reach
        if min(top, max(a[0], b[0], c[0]) + reach, max(a[1], b[1], c[1]) + reach) < 0:
            continue
        normal = unit(area_vector(a, b, c))
        in_ab, in_bc = unit(cross(normal, minus(b, a))), unit(cross(normal, minus(c, b)))
        in_ca = unit(cross(normal, minus(a, c)))
        for i in layers_near(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), reach, nx):
            for j in layers_near(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), reach, ny):
                # Heights above the triangle's plane and within its edges are linear along a row.
                row = (i, j, 0)
                above, ab = dot(normal, minus(row, a)), dot(in_ab, minus(row, a))
                bc, ca = dot(in_bc, minus(row, b)), dot(in_ca, minus(row, c))
                span = clipped((bottom, top), reach + above, normal[2])
                span = clipped(clipped(span, reach - above, -normal[2]), reach + ab, in_ab[2])
                low, high = clipped(clipped(span, reach + bc, in_bc[2]), reach + ca, in_ca[2])
                if low > high:
                    continue
                for k in layers_near(low, high, 0, nz):
                    distance = abs(above + normal[2] * k)
                    if encoded(distance - offset) >= field[i, j, k]:
                        continue
                    if min(ab + in_ab[2] * k, bc + in_bc[2] * k, ca + in_ca[2] * k) <= 1e-9:
                        squared = min(
                            squared_distance_to_segment((i, j, k), a, b),
                            squared_distance_to_segment((i, j, k), b, c),
                            squared_distance_to_segment((i, j, k), c, a),
                        )
                        distance = np.sqrt(squared)
                    field[i, j, k] = min(field[i, j, k], encoded(distance - offset))


@kernel
def depths_of(field: Field, limit: int) -> Depths:
    """Each voxel's squared distance to the nearest outside voxel, exact up to `limit`.

    A fold needs no care: a mirror image is never nearer than its original.
    """
    nx, ny, nz = field.shape
    depths = np.zeros(field.shape, np.uint16)
    for i in range(nx):
        for j in range(ny):
            values, row, gap = field[i, j], depths[i, j], limit
            for k in range(nz):
                gap = min(gap + 1, limit) if values[k] < 0 else 0
                row[k] = gap
            for k in range(nz - 1, -1, -1):
                gap = min(gap + 1, int(row[k]))
                row[k] = gap * gap
        rows = depths[i].copy()
        for j in range(ny):
            _lower(depths[i, j], rows, j)
    for j in range(ny):
        rows = depths[:, j].copy()
        for i in range(nx):
            _lower(depths[i, j], rows, i)
    return depths


@inlined
def _lower(row: Depths, rows: Depths, index: int) -> None:
    """row = the least of rows[index ± gap] + gap². Whole rows at a time, so that it vectorises."""
    deepest = np.uint16(0)
    for k in range(len(row)):
        deepest = max(deepest, row[k])
    for gap in range(1, int(np.sqrt(deepest)) + 1):
        before, after = rows[max(index - gap, 0)], rows[min(index + gap, len(rows) - 1)]
        squared = np.uint16(gap * gap)
        for k in range(len(row)):
            row[k] = min(row[k], np.uint16(min(before[k], after[k]) + squared))
