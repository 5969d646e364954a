"""From a well-composed field to a decimated triangle mesh, in blocks that keep memory small."""

import hashlib
from functools import partial
from itertools import accumulate, pairwise, product

import numpy as np

from ..geometry.polygons import FaceArray, Points
from ..geometry.topology import Mask
from .decimation import decimate
from .marching import triangles_in
from .threads import each
from .voxels import Field, Voxels, mirrored

Spans = tuple[tuple[int, int], ...]  # a block's first and last voxel along each axis
Blocks = dict[tuple[Spans, bytes], tuple[Points, FaceArray]]  # by a hash of their voxels

_BLOCK = 96  # cells along a block's side, at most


def mesh_of(voxels: Voxels, threads: int, known: Blocks | None = None) -> tuple[Points, FaceArray]:
    """The whole surface in mm: closed, facing outward, and nowhere passing through itself.

    `known` keeps the blocks, so that a later call meshes only those that have changed.
    """
    cuts = [np.linspace(0, n - 1, -(-n // _BLOCK) + 1).astype(int) for n in voxels.field.shape]
    block = partial(_block, voxels.field, {} if known is None else known)
    blocks = each(block, product(*map(pairwise, cuts)), threads)
    points, faces = _stacked([block for block in blocks if block is not None])
    is_shared = np.any([np.isin(points[:, axis], cuts[axis]) for axis in range(3)], axis=0)
    points, faces = _welded(points, faces, is_shared)
    for axis in np.flatnonzero(voxels.folded):
        points, faces = _stacked([(points, faces), (mirrored(points, axis), faces[:, ::-1])])
        points, faces = _welded(points, faces, points[:, axis] == 0)
    return voxels.in_mm(points), faces


def _block(field: Field, known: Blocks, spans: Spans) -> tuple[Points, FaceArray] | None:
    values = np.ascontiguousarray(field[tuple(slice(start, end + 1) for start, end in spans)])
    if values.min() >= 0 or values.max() < 0:
        return None
    key = spans, hashlib.sha256(values.data).digest()
    if key not in known:
        known[key] = _decimated(values, spans)
    return known[key]


def _decimated(values: Field, spans: Spans) -> tuple[Points, FaceArray]:
    low, high = np.array(spans).T
    points, faces = triangles_in(values)
    # For each point, one bit for each of the block's six sides that it lies on.
    borders = np.zeros(len(points), np.uint8)
    for bit, side in enumerate([0, 0, 0, *(high - low)]):
        borders[points[:, bit % 3] == side] |= 1 << bit
    faces = decimate(points, faces, borders)
    is_used = np.zeros(len(points), np.bool_)
    is_used[faces] = True
    return points[is_used] + low, (is_used.cumsum(dtype=np.int32) - 1)[faces]


def _stacked(meshes: list[tuple[Points, FaceArray]]) -> tuple[Points, FaceArray]:
    firsts = accumulate((len(points) for points, _ in meshes), initial=0)
    faces = [faces + first for (_, faces), first in zip(meshes, firsts, strict=False)]
    return np.vstack([points for points, _ in meshes]), np.vstack(faces)


def _welded(points: Points, faces: FaceArray, may_repeat: Mask) -> tuple[Points, FaceArray]:
    """Each vertex lies on an edge of the grid, and those on the same edge become one."""
    some = np.flatnonzero(may_repeat)
    # Twice the middle of that edge, packed into one integer.
    edges = (np.floor(points[some]) + np.ceil(points[some])).astype(np.int64)
    _, firsts, groups = np.unique(
        edges @ [1 << 42, 1 << 21, 1], return_index=True, return_inverse=True
    )
    is_kept = ~may_repeat
    is_kept[some[firsts]] = True
    numbers = is_kept.cumsum(dtype=np.int32) - 1
    numbers[some] = numbers[some[firsts]][groups]
    return points.compress(is_kept, axis=0), numbers[faces]
