"""Joining patches' grids again after each has been changed on its own.

A grid holds one patch and a ring of its neighbours' points: subdivision/patches.py has a diagram.
Subdivision keeps neighbouring patches in step by itself. Ornament does not: each patch works out
its own copy of a point on a seam. `stitch` replaces all copies by their mean and fills the ring
anew, so that no crack can open, whatever was done to the grids.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import inlined, kernel
from .topology import Indices, Topology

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
def _copy_at(flat: Grids, seams: Seams, quad: Any, c: int, at: int) -> Any:
    """Channel c of a point of a first-level quad, from the computed patch that the quad copies."""
    patch = seams.source[quad]
    if flat.shape[1] == 1:
        return flat[patch, 0, at]
    x, y, z, m = flat[patch, 0, at], flat[patch, 1, at], flat[patch, 2, at], seams.matrices
    return m[quad, c, 0] * x + m[quad, c, 1] * y + m[quad, c, 2] * z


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
    flat, length = grids.reshape(patches, channels, -1), width - 2

    centres = np.zeros((len(seams.fan_start) - 1, channels), np.float32)
    for fan, c in np.ndindex(centres.shape):
        corners = seams.fan_corners[seams.fan_start[fan] : seams.fan_start[fan + 1]]
        total = 0.0
        for corner in corners:
            quad = corner // 4
            at = side_of(width, -corner % 4 if seams.mirrored[quad] else corner % 4)[0]
            total += _copy_at(flat, seams, quad, c, at)
        centres[fan, c] = total / len(corners)

    means = np.empty((patches, 4, channels, length), np.float32)
    for patch, side, c in np.ndindex(patches, 4, channels):
        start, step, _ = side_of(width, side)
        beyond, mean = seams.across[patch, side], means[patch, side, c]
        other, other_step, _ = _facing_side(seams, beyond, width)
        for k in range(1, length - 1):
            mean[k] = flat[patch, c, start + k * step]
            if beyond >= 0:
                theirs = _copy_at(flat, seams, beyond // 4, c, other + k * other_step)
                mean[k] = (mean[k] + theirs) * np.float32(0.5)
        mean[0] = centres[seams.fan[patch, side], c]
    for patch, side, c in np.ndindex(patches, 4, channels):
        start, step, _ = side_of(width, side)
        for k in range(length - 1):
            flat[patch, c, start + k * step] = means[patch, side, c, k]

    for patch, side, c in np.ndindex(patches, 4, channels):
        start, step, outward = side_of(width, side)
        beyond = seams.across[patch, side]
        other, other_step, other_outward = _facing_side(seams, beyond, width)
        for k in range(length):
            at, inner = start + k * step, other + k * other_step - other_outward
            flat[patch, c, at + outward] = (
                flat[patch, c, at] if beyond < 0 else _copy_at(flat, seams, beyond // 4, c, inner)
            )
        flat[patch, c, start + outward - step] = flat[patch, c, start]

    for patch, side in np.ndindex(patches, 4):
        if seams.joints[patch, side].any():
            _mirror_ring(flat[patch], width, side, seams.joints[patch, side])


@inlined
def _mirror_ring(grid: Any, width: int, side: int, normal: Any) -> None:
    """Fill the ring beyond a side with the mirror image of the row inside it."""
    start, step, outward = side_of(width, side)
    for k in range(width - 2):
        at, across = start + k * step, np.float32(0)
        for c in range(3 * (len(grid) == 3)):
            across += (grid[c, at - outward] - grid[c, at]) * normal[c]
        for c in range(len(grid)):
            grid[c, at + outward] = grid[c, at - outward] - np.float32(2) * across * normal[c]
