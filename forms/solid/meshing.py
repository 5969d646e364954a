"""From a well-composed field to a decimated triangle mesh, in blocks that keep memory small."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise, product

import numpy as np
from skimage.measure import marching_cubes

from ..geometry.polygons import FaceArray, Points
from .decimation import decimate
from .voxels import Field, Voxels, mirrored

_BLOCK = 96  # cells along a block's side, at most


def mesh_of(voxels: Voxels, threads: int) -> tuple[Points, FaceArray]:
    """The whole surface in mm: closed, facing outward, and nowhere passing through itself."""
    cuts = [np.linspace(0, n - 1, -(-n // _BLOCK) + 1).astype(int) for n in voxels.field.shape]
    with ThreadPoolExecutor(threads) as pool:
        blocks = pool.map(partial(_block, voxels.field), product(*map(pairwise, cuts)))
        points, faces = _joined([block for block in blocks if block is not None])
    for axis in np.flatnonzero(voxels.folded):
        image = mirrored(points, axis), faces[:, ::-1]
        points, faces = _joined([(points, faces), image])
    return voxels.in_mm(points), faces


def _block(field: Field, spans: tuple[tuple[int, int], ...]) -> tuple[Points, FaceArray] | None:
    low, high = np.array(spans).T
    values = field[tuple(slice(start, end + 1) for start, end in spans)]
    if values.min() >= 0 or values.max() < 0:
        return None
    # Keeping vertices off the voxels themselves leaves no triangle too small for float32.
    levels = values + np.where(values < 0, np.float32(-1), np.float32(2))
    points, faces, _, _ = marching_cubes(levels, 0.0, method="lorensen")
    points = np.ascontiguousarray(points, np.float64)
    # For each point, one bit for each of the block's six sides that it lies on.
    borders = np.packbits(np.hstack([points == 0, points == high - low]), axis=1)[:, 0]
    faces = decimate(points, np.ascontiguousarray(faces, np.int32), borders.copy())
    used, number = np.unique(faces, return_inverse=True)
    return points[used] + low, number.reshape(-1, 3).astype(np.int32)


def _joined(meshes: list[tuple[Points, FaceArray]]) -> tuple[Points, FaceArray]:
    """One mesh. Each vertex lies on an edge of the grid, and those on the same edge are one."""
    points = np.vstack([part for part, _ in meshes])
    firsts = np.cumsum([0, *(len(part) for part, _ in meshes)])
    faces = np.vstack([part + first for (_, part), first in zip(meshes, firsts, strict=False)])
    # Twice the middle of that edge, packed into one integer.
    edges = (np.floor(points) + np.ceil(points)).astype(np.int64) @ [1 << 42, 1 << 21, 1]
    _, kept, number = np.unique(edges, return_index=True, return_inverse=True)
    return points[kept], number.astype(np.int32)[faces]
