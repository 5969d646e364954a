"""Joining patches' grids again after each has been changed on its own.

A grid holds one patch and a ring of its neighbours' points: subdivision/patches.py has a diagram.
Subdivision keeps neighbouring patches in step by itself. Ornament does not: each patch works out
its own copy of a point on a seam. `stitch` replaces all copies by their mean and fills the ring
anew, so that no crack can open, whatever was done to the grids.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..jit import inlined, kernel
from .topology import Indices, Topology
from .vectors import Vector, dot, minus, plus, scaled

Grids = NDArray[np.float32]  # (computed patches, channels, width, width), ring included


class Seams(NamedTuple):
    """Where each computed patch's neighbours are. Every neighbour is a copy of a computed patch."""

    # For each first-level quad:
    source: Indices
    matrices: NDArray[np.float32]
    mirrored: NDArray[np.bool_]

    across: Indices  # (computed patches, 4) the half-edge beyond each side, or -1 on a boundary
    joints: NDArray[np.float32]  # (computed patches, 4, 3) where a tile's wall goes on beyond a
    # boundary as its mirror image, the mirror's normal; and otherwise 0
    on_rim: NDArray[np.bool_]  # (computed patches, 4) whether each corner lies on a boundary
    fan: Indices  # (computed patches, 4) which fan each corner is the centre of
    fan_start: Indices  # (fans + 1,) where each fan's entries begin in `fan_corners`
    fan_corners: Indices  # the first-level corners that meet at each fan's centre


def seams_of(
    quads: Topology,
    corners: Indices,
    source: Indices,
    matrices: NDArray[np.float64],
    joints: NDArray[np.float64],
) -> Seams:
    """`corners` is (computed patches, 4): each one's corners among the first-level `quads`."""
    centres, fan = np.unique(quads.corner_vertex[corners], return_inverse=True)
    meeting = np.flatnonzero(np.isin(quads.corner_vertex, centres))
    meeting = meeting[np.argsort(quads.corner_vertex[meeting], kind="stable")]
    starts = np.append(np.searchsorted(quads.corner_vertex[meeting], centres), len(meeting))
    placing = source, matrices.astype(np.float32), np.linalg.det(matrices) < 0
    on_rim = np.isin(quads.corner_vertex[corners], quads.corner_vertex[quads.twin < 0])
    return Seams(
        *placing,
        quads.twin[corners],
        joints.astype(np.float32),
        on_rim,
        fan.reshape(-1, 4),
        starts,
        meeting,
    )


@inlined
def side_of(width: int, side: int) -> tuple[int, int, int]:
    """Where a side starts in a flattened grid, the step along it, and the step out to the ring."""
    far = width - 2
    start = (width + 1, width + far, far * width + far, far * width + 1)[side]
    return start, (1, width, -1, -width)[side], (-width, 1, width, -1)[side]


@inlined
def _point(flat: Grids, at: Any, stride: int) -> Vector:
    """Three channels that lie `stride` apart. With a stride of 0, one number three times."""
    return flat[u64(at)], flat[u64(at + stride)], flat[u64(at + 2 * stride)]


@inlined
def _put(flat: Grids, at: Any, stride: int, p: Vector) -> None:
    flat[u64(at)], flat[u64(at + stride)], flat[u64(at + 2 * stride)] = p


@inlined
def _copy_at(flat: Grids, seams: Seams, quad: Any, at: int, size: int, stride: int) -> Vector:
    """A point of a first-level quad, from the computed patch that the quad copies."""
    p, m = _point(flat, seams.source[quad] * size + at, stride), seams.matrices
    if not stride:
        return p
    return (
        dot((m[quad, 0, 0], m[quad, 0, 1], m[quad, 0, 2]), p),
        dot((m[quad, 1, 0], m[quad, 1, 1], m[quad, 1, 2]), p),
        dot((m[quad, 2, 0], m[quad, 2, 1], m[quad, 2, 2]), p),
    )


@inlined
def _facing_side(seams: Seams, half_edge: Any, width: int) -> tuple[int, int, int]:
    """As `side_of`, for the neighbour's side, but running the same way as our own."""
    if seams.mirrored[half_edge // 4]:
        return side_of(width, 3 - half_edge % 4)
    start, step, outward = side_of(width, half_edge % 4)
    return start + (width - 3) * step, -step, outward


@kernel
def stitch(grids: Grids, seams: Seams) -> None:
    """In place. Three channels are a vector, which turns with its patch; one is a plain number."""
    patches, channels, width, _ = grids.shape
    flat, size, last = grids.reshape(-1), channels * width * width, width - 3
    stride = width * width if channels == 3 else 0

    centres = np.empty(3 * len(seams.fan_start), f32)
    for fan in range(len(seams.fan_start) - 1):
        first, end, x, y, z = seams.fan_start[fan], seams.fan_start[fan + 1], 0.0, 0.0, 0.0
        for k in range(first, end):
            quad, corner = seams.fan_corners[k] >> 2, seams.fan_corners[k] & 3
            at = side_of(width, -corner & 3 if seams.mirrored[quad] else corner)[0]
            p = _copy_at(flat, seams, quad, at, size, stride)
            x, y, z = x + p[0], y + p[1], z + p[2]
        centres[3 * fan], centres[3 * fan + 1] = x / (end - first), y / (end - first)
        centres[3 * fan + 2] = z / (end - first)

    means = np.empty(12 * patches * last, f32)
    for number in range(4 * patches):
        patch, side = number >> 2, number & 3
        (start, step, _), beyond = side_of(width, side), seams.across[patch, side]
        other, other_step, _ = _facing_side(seams, beyond, width)
        _put(means, 3 * number * last, 1, _point(centres, 3 * seams.fan[patch, side], 1))
        for k in range(1, last):
            p = _point(flat, patch * size + start + k * step, stride)
            if beyond >= 0:
                q = _copy_at(flat, seams, beyond >> 2, other + k * other_step, size, stride)
                p = scaled(plus(p, q), f32(0.5))
            _put(means, 3 * (number * last + k), 1, p)
    for number in range(4 * patches):
        start, step, _ = side_of(width, number & 3)
        for k in range(last):
            mean = _point(means, 3 * (number * last + k), 1)
            _put(flat, (number >> 2) * size + start + k * step, stride, mean)

    for number in range(4 * patches):
        patch, side = number >> 2, number & 3
        (start, step, outward), beyond = side_of(width, side), seams.across[patch, side]
        other, other_step, other_outward = _facing_side(seams, beyond, width)
        start, joint = start + patch * size, _point(seams.joints.reshape(-1), 3 * number, 1)
        for k in range(last + 1):
            at, inner = start + k * step, other + k * other_step - other_outward
            p = _point(flat, at, stride)
            if beyond >= 0:
                p = _copy_at(flat, seams, beyond >> 2, inner, size, stride)
            elif dot(joint, joint) > 0:  # the mirror image of the row inside
                inside = _point(flat, at - outward, stride)
                across = dot(minus(inside, p), joint) if stride else f32(0)
                p = minus(inside, scaled(joint, f32(2) * across))
            _put(flat, at + outward, stride, p)
        _put(flat, start + outward - step, stride, _point(flat, start, stride))
