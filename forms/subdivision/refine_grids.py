"""The rule on patches' regular grids.

A grid is `width` points square, ring included (see patches.py), and is flattened row by row. A
level makes four new points for each cell k:

        k ------- k + 1                  F   the cell's face point
        |           |                    D   the point of the edge that runs down
        |     F     D                    R   the point of the edge that runs right
        |           |                    V   the vertex point of its last corner
    k + width - R - V  k + width + 1

They are woven into the next grid, which is 2 × width - 3 points square. The old ring drops out, and
the new ring lies half as far from the patch:

        F D F D F        the outermost rows and columns are the new ring
        R V R V R
        F D F D F        (width 4 becomes width 5)
        R V R V R
        F D F D F

That is right wherever four quads meet at a vertex. `sharpen_grids` then overwrites creases and
locked points, `_mend_sides` the sides that lie on the cage's boundary, and `_mend_corners` the
corners that have fans.

A level's grids lie end to end in one array, by patch and then by channel. Lanes hold eight cells.
What they write beyond a row's end is overwritten later, or falls in spare room.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32

from ..geometry.seams import side_of
from ..geometry.topology import Indices
from ..geometry.vectors import minus, vectors_at
from ..jit import inlined, inner, kernel
from ..lanes import LANES, Lanes, lane_numbers, load, store, store_woven, where
from .creases import sharpen_grids
from .patches import Limits
from .rule import (
    Array,
    boundary_point,
    confine,
    edge_point,
    face_point,
    quad_normal,
    vertex_point,
)
from .weighting import POSITION, W1, W2, W3, W4, WE, WF, WP, Weighting, point_weight, varies

_STACKED_POINTS = 30_000  # small grids are refined together, up to what stays in a core's own cache
# The rows of the cells' weights: which of F, D, R and V each is for, and its column in the table.
_WEIGHTS = ((0, WF), (0, W3), (0, W4), (1, WE), (1, W1), (2, WE), (2, W1), (3, WP), (3, W2))


@kernel
def refine_grids(
    seeds: Array,
    fans: Array,
    fan_points: Indices,
    open_sides: Array,
    side_tags: Array,
    weighting: Weighting,
    limits: Limits,
) -> Array:
    """Every level after the first, a few patches at a time. Returns (patches, 3, width²) grids.

    `seeds` is (patches, 4, 16), the grids after the first level. Both are flattened, and end in
    spare room. `fans` is what `refine_fans` returns. Here, level 0 is the recipe's second.
    """
    levels, patches, is_graded = len(fans), len(fan_points), varies(weighting)
    side = 1 << levels
    last, before_last = (side + 3) ** 2, (side // 2 + 3) ** 2  # points in a grid
    stack = min(max(_STACKED_POINTS // last, 1), patches)
    # Beyond the last grid, `_store_cells` writes one more row and some lanes.
    spare, room = side + 4 * LANES, before_last + 2 * LANES
    grids = np.empty(3 * patches * last + spare, f32)
    work, cells = np.zeros((2, 4 * stack * before_last + spare), f32), np.zeros((6, room), f32)
    w = np.zeros((len(_WEIGHTS), room if is_graded else LANES), f32)
    roles = np.zeros((levels, room), np.uint8)
    for level in range(levels):
        width = (1 << level) + 3
        for i in range(width):
            for j in range(0, width, LANES):
                store(roles, (level, i * width + j), 2 * (i & 1) + (lane_numbers() & 1))

    for first in range(0, patches, stack):
        end, old = min(first + stack, patches), seeds[64 * first :]
        for level in range(levels):
            width, new_width, is_last = (1 << level) + 3, (2 << level) + 3, level == levels - 1
            new, channels = (grids[3 * first * last :], 3) if is_last else (work[level & 1], 4)
            size, new_size, own_roles = width * width, new_width * new_width, roles[level]
            for row in range(len(_WEIGHTS)):
                store(w, (row, 0), weighting.table[level + 1, 0, _WEIGHTS[row][1]])
            for patch in range(end - first):
                at, to = 4 * patch * size, channels * patch * new_size
                if is_graded:
                    _grade(old, at + POSITION * size, width, weighting, level + 1, w)
                _faces(old, at, width, w, is_graded, own_roles, cells)
                for c in range(3):
                    _weave(
                        old, at + c * size, width, w, is_graded, cells, c, new, to + c * new_size
                    )
                if is_graded and not is_last:
                    _weave_positions(
                        old, at + POSITION * size, width, new, to + POSITION * new_size
                    )
            sharpen_grids(old, width, side_tags[first:end], weighting, level + 1, new, channels)
            _mend_sides(old, width, open_sides[first:end], limits.edge_share, new, channels)
            _mend_corners(fans[level], fan_points[first:end], new_width, new, channels)
            confine(new, end - first, channels, new_size, limits)
            old = new
    return grids


@inlined
def _positions(old: Array, at: int, width: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The axis positions of F, D, R and V."""
    a, b = load(old, at), load(old, at + 1)
    c, d = load(old, at + width), load(old, at + width + 1)
    return (a + b + c + d) * 0.25, (b + d) * 0.5, (c + d) * 0.5, d


@inner
def _grade(old: Array, at: int, width: int, weighting: Weighting, level: int, w: Array) -> None:
    """Fill `w` with each cell's own weights. With one set, all cells read its first lanes."""
    for k in range(0, width * width - width - 1, LANES):
        positions = _positions(old, at + k, width)
        for row in range(len(_WEIGHTS)):
            kind, column = _WEIGHTS[row]
            store(w, (row, k), point_weight(weighting, level, column, positions[kind]))


@inner
def _weave_positions(old: Array, at: int, width: int, new: Array, to: int) -> None:
    for j in range((width - 2) // LANES * LANES, -1, -LANES):
        for i in range(width - 1):
            _store_cells(new, to, width, i, j, _positions(old, at + i * width + j, width))


@inlined
def _store_cells(new: Array, to: int, width: int, i: int, j: int, points: Any) -> None:
    """F, D, R and V of the cells from (i, j) on. Cells must come from the right, and the top."""
    upper = to + 2 * (i * (2 * width - 3) + j)
    store_woven(new, upper, points[:2])
    store_woven(new, upper + 2 * width - 3, points[2:])


@inlined
def _faces(
    old: Array, at: int, width: int, w: Array, is_graded: bool, roles: Array, cells: Array
) -> None:
    """Fill `cells` with the face points, and then the normals.

    `roles` tells which corner of each cell the last level made as a vertex point.
    """
    size = width * width
    for k in range(0, size - width - 1, LANES):
        p0, p1 = vectors_at(old, size, at + k), vectors_at(old, size, at + k + 1)
        p3, p2 = vectors_at(old, size, at + k + width), vectors_at(old, size, at + k + width + 1)
        normal, own = quad_normal(minus(p2, p0), minus(p3, p1)), k * is_graded
        is_above, is_left = load(roles, k) > 1, (load(roles, k) & 1) > 0
        wf, w3, w4 = load(w, (0, own)), load(w, (1, own)), load(w, (2, own))
        for c in range(3):
            v = where(is_above, where(is_left, p0[c], p1[c]), where(is_left, p3[c], p2[c]))
            far = where(is_above, where(is_left, p2[c], p3[c]), where(is_left, p1[c], p0[c]))
            mean = (p0[c] + p1[c] + p2[c] + p3[c]) * 0.25
            store(cells, (c, k), face_point(mean, v, far, normal[c], wf, w3, w4))
            store(cells, (c + 3, k), normal[c])


@inlined
def _means(cells: Array, at: int, width: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """A value's means over the cells that touch F, D, R and V."""
    a, b = load(cells, at), load(cells, at + 1)
    c, d = load(cells, at + width), load(cells, at + width + 1)
    return a, (a + b) * 0.5, (a + c) * 0.5, (a + b + c + d) * 0.25


@inlined
def _weave(
    old: Array,
    at: int,
    width: int,
    w: Array,
    is_graded: bool,
    cells: Array,
    c: int,
    new: Array,
    to: int,
) -> None:
    """One channel of a patch's new grid."""
    room = cells.shape[1]
    for j in range((width - 2) // LANES * LANES, -1, -LANES):
        for i in range(width - 1):
            k = i * width + j
            f, n = _means(cells, c * room + k, width), _means(cells, (c + 3) * room + k, width)
            here, own = at + k + width + 1, k * is_graded
            p, above, left = load(old, here), load(old, here - width), load(old, here - 1)
            around = (above + left + load(old, here + 1) + load(old, here + width)) * 0.25
            down = edge_point(f[1], (above + p) * 0.5, n[1], load(w, (3, own)), load(w, (4, own)))
            right = edge_point(f[2], (left + p) * 0.5, n[2], load(w, (5, own)), load(w, (6, own)))
            wp, w2 = load(w, (7, own)), load(w, (8, own))
            vertex = vertex_point(f[3], (around + p) * 0.5, p, n[3], f32(4), wp, w2)
            _store_cells(new, to, width, i, j, (f[0], down, right, vertex))


@inner
def _mend_sides(
    old: Array, width: int, open_sides: Array, share: float, new: Array, channels: int
) -> None:
    """Overwrite boundaries by the curve rule, and the ring beyond them by copies."""
    for patch in range(len(open_sides)):
        for side in range(4):
            for c in range(channels if open_sides[patch, side] else 0):
                start, step, outward = side_of(2 * width - 3, side)
                source, stride, _ = side_of(width, side)
                for k in range(width - 3):
                    at = (4 * patch + c) * width * width + source + k * stride
                    to = (channels * patch + c) * (2 * width - 3) ** 2 + start + 2 * k * step
                    ends = old[at - stride] + old[at + stride]
                    new[to] = boundary_point(old[at], ends, share * (c < POSITION))
                    new[to + step] = (old[at] + old[at + stride]) / 2
                    new[to + outward], new[to + step + outward] = new[to], new[to + step]


@inner
def _mend_corners(fan: Array, fan_points: Indices, width: int, new: Array, channels: int) -> None:
    """Overwrite each corner that has a fan, and the ring beside it."""
    for side in range(4):
        start, step, outward = side_of(width, side)
        for patch in range(len(fan_points)):
            for c in range(channels if fan_points[patch, side, 0] >= 0 else 0):
                at = (channels * patch + c) * width * width + start
                new[at] = new[at + outward - step] = fan[c, fan_points[patch, side, 0]]
                new[at + outward] = fan[c, fan_points[patch, side, 1]]
                new[at - step] = fan[c, fan_points[patch, side, 2]]
