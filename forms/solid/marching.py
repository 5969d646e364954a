"""Marching cubes: the cells that the surface passes through, and its triangles in them.

A cell is named for its lowest voxel. Its code has bit 4x + 2y + z set if that corner is inside.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from skimage.measure import marching_cubes

from ..geometry.polygons import FaceArray, Points
from ..geometry.topology import Indices
from ..jit import inlined, kernel
from .voxels import Field

Codes = NDArray[np.uint8]


def surface_cells(field: Field) -> tuple[Indices, Codes]:
    """The flat indices of the cells that have corners both inside and outside, and their codes."""
    _, ny, nz = field.shape
    codes = (field < 0).view(np.uint8).reshape(-1)
    for stride, weight in ((1, 2), (nz, 4), (ny * nz, 16)):
        codes = codes[stride:] * np.uint8(weight) + codes[:-stride]
    is_mixed = np.zeros(field.shape, np.bool_)
    np.greater(codes + np.uint8(1), 1, out=is_mixed.reshape(-1)[: len(codes)])  # not 0 or 255
    is_mixed[:, -1] = is_mixed[:, :, -1] = False
    cells = np.flatnonzero(is_mixed)
    return cells, codes[cells]


def triangles_in(field: Field) -> tuple[Points, FaceArray]:
    """The surface of a well-composed field, in voxels, facing outward."""
    cells, codes = surface_cells(field)
    counts, edges = _table()
    faces = np.empty((counts[codes].sum(), 3), np.int32)
    points, names = np.empty((faces.size, 3)), np.full(faces.size, -1, np.int32)
    count = _march(field, cells, codes, counts, edges, points, names, faces.reshape(-1))
    return points[:count], faces


@cache
def _table() -> tuple[Indices, Indices]:
    """Lorensen and Cline's triangles for each code, read off scikit-image's for single cells.

    Returns their number, and (256, 15, 4) the edge of each corner: its start, and its axis.
    """
    bits = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").reshape(-1, 2, 2)
    points, faces, _, _ = marching_cubes(0.5 - bits, 0.0, method="lorensen")
    corners = points[faces]
    layers = corners[:, :, 0].mean(axis=1).astype(int)  # odd ones lie between two of the cells
    counts, edges = np.zeros(256, np.int64), np.zeros((256, 15, 4), np.int64)
    for code in range(256):
        # Only an ambiguous side can hold a neighbour's triangle, and such codes never occur.
        own = corners[layers == 2 * code][:5].reshape(-1, 3) - [2 * code, 0, 0]
        counts[code] = len(own) // 3
        edges[code, : len(own)] = np.column_stack([own, (own % 1).argmax(axis=1)])
    return counts, edges


@inlined
def _level(value: np.int8) -> float:
    """Keeping vertices off the voxels themselves leaves no triangle too small for float32."""
    return value - 1.0 if value < 0 else value + 2.0


@kernel
def _march(
    field: Field,
    cells: Indices,
    codes: Codes,
    counts: Indices,
    edges: Indices,
    points: Points,
    names: NDArray[np.int32],
    corners: NDArray[np.int32],
) -> int:
    """Fill in the faces' corners, the points, and the name of the edge that each point lies on.
    Returns the number of points."""
    _, ny, nz = field.shape
    # The points on the edges of the last two layers. A slot is stale if its point's name differs.
    recent, count, corner = np.zeros((2, ny, nz, 3), np.int32), 0, 0
    for n in range(len(cells)):
        x, y, z, code = cells[n] // (ny * nz), cells[n] // nz % ny, cells[n] % nz, codes[n]
        for e in range(3 * counts[code]):
            i, j, k = x + edges[code, e, 0], y + edges[code, e, 1], z + edges[code, e, 2]
            axis = edges[code, e, 3]
            name = ((i * ny + j) * nz + k) * 3 + axis
            if names[recent[i & 1, j, k, axis]] != name:
                recent[i & 1, j, k, axis], names[count] = count, name
                here = _level(field[i, j, k])
                there = _level(field[i + (axis == 0), j + (axis == 1), k + (axis == 2)])
                points[count, 0], points[count, 1], points[count, 2] = i, j, k
                points[count, axis] += here / (here - there)
                count += 1
            corners[corner] = recent[i & 1, j, k, axis]
            corner += 1
    return count
