"""From a well-composed field to a decimated triangle mesh, in blocks that keep memory small."""

from functools import partial
from itertools import pairwise, product

import numpy as np

from ..geometry.polygons import FaceArray, Points
from .decimation import decimate
from .marching import triangles_in
from .threads import each
from .voxels import Field, Voxels, mirrored

_BLOCK = 96  # cells along a block's side, at most


def mesh_of(voxels: Voxels, threads: int) -> tuple[Points, FaceArray]:
    """The whole surface in mm: closed, facing outward, and nowhere passing through itself."""
    cuts = [np.linspace(0, n - 1, -(-n // _BLOCK) + 1).astype(int) for n in voxels.field.shape]
    blocks = each(partial(_block, voxels.field), product(*map(pairwise, cuts)), threads)
    points, faces = _joined([block for block in blocks if block is not None])
    for axis in np.flatnonzero(voxels.folded):
        image = mirrored(points, axis), faces[:, ::-1]
        points, faces = _joined([(points, faces), image])
    return voxels.in_mm(points), faces


def _block(field: Field, spans: tuple[tuple[int, int], ...]) -> tuple[Points, FaceArray] | None:
    low, high = np.array(spans).T
    values = np.ascontiguousarray(field[tuple(slice(start, end + 1) for start, end in spans)])
    if values.min() >= 0 or values.max() < 0:
        return None
    points, faces = triangles_in(values)
    # For each point, one bit for each of the block's six sides that it lies on.
    borders = np.zeros(len(points), np.uint8)
    for bit, side in enumerate([0, 0, 0, *(high - low)]):
        borders[points[:, bit % 3] == side] |= 1 << bit
    faces = decimate(points, faces, borders)
    is_used = np.zeros(len(points), np.bool_)
    is_used[faces] = True
    return points[is_used] + low, (is_used.cumsum(dtype=np.int32) - 1)[faces]


def _joined(meshes: list[tuple[Points, FaceArray]]) -> tuple[Points, FaceArray]:
    """One mesh. Each vertex lies on an edge of the grid, and those on the same edge are one."""
    points = np.vstack([part for part, _ in meshes])
    firsts = np.cumsum([0, *(len(part) for part, _ in meshes)])
    faces = np.vstack([part + first for (_, part), first in zip(meshes, firsts, strict=False)])
    # Twice the middle of that edge, packed into one integer.
    edges = (np.floor(points) + np.ceil(points)).astype(np.int64) @ [1 << 42, 1 << 21, 1]
    _, kept, number = np.unique(edges, return_index=True, return_inverse=True)
    return points[kept], number.astype(np.int32)[faces]
