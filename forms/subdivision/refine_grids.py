"""The rule on patches' regular grids.

A grid is `width` points square, ring included (see patches.py), and is flattened row by row. A
level makes four new points for each cell k, each kind in an array of its own:

        k ------- k + 1                  made[0, k] = F   the cell's face point
        |           |                    made[1, k] = D   the point of the edge that runs down
        |     F     D                    made[2, k] = R   the point of the edge that runs right
        |           |                    made[3, k] = V   the vertex point of its last corner
    k + width - R - V  k + width + 1

`_interleave` weaves them into the next grid, which is 2 × width - 3 points square. The old ring
drops out, and the new ring lies half as far from the patch:

        F D F D F        the outermost rows and columns are the new ring
        R V R V R
        F D F D F        (width 4 becomes width 5)
        R V R V R
        F D F D F

That is right wherever four quads meet at a vertex. `sharpen_grids` then overwrites creases and
locked points, `_mend_sides` the sides that lie on the cage's boundary, and `_mend_corners` the
patch's corners, from their fans.

Each pass runs over several grids, laid end to end, as one long loop that vectorises. What it
computes where one row or grid wraps into the next is never used.
"""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from ..geometry.seams import side_of
from ..geometry.topology import Indices
from ..jit import inner, kernel
from .creases import sharpen_grids
from .patches import Limits
from .rule import (
    Array,
    boundary_point,
    confine,
    confine_grids,
    edge_point,
    face_point,
    quad_normal,
    vertex_point,
)
from .weighting import POSITION, W1, W2, W3, W4, WE, WF, WP, Weighting, point_weights, varies

_STACKED_POINTS = (
    12_000  # small grids are refined together, up to about what stays in a core's own cache
)


@inner
def _grid_normals(grid: Array, width: int, count: int, normals: Array) -> None:
    x, y, z = grid[0], grid[1], grid[2]
    x_below, y_below, z_below = x[width:], y[width:], z[width:]
    nx, ny, nz = normals[0], normals[1], normals[2]
    for k in range(count):
        p = x_below[k + 1] - x[k], y_below[k + 1] - y[k], z_below[k + 1] - z[k]
        q = x_below[k] - x[k + 1], y_below[k] - y[k + 1], z_below[k] - z[k + 1]
        nx[k], ny[k], nz[k] = quad_normal(p, q)


@inner
def _grid_faces(p: Array, normal: Array, width: int, w: Array, roles: Array, out: Array) -> None:
    """`roles` tells which corner of each cell the last level made as a vertex point."""
    below, wf, w3, w4 = p[width:], w[0], w[1], w[2]
    for k in range(len(out)):
        p0, p1, p3, p2 = p[k], p[k + 1], below[k], below[k + 1]
        v_is_above, v_is_left = roles[k] & 2, roles[k] & 1
        v = (p0 if v_is_left else p1) if v_is_above else (p3 if v_is_left else p2)
        c = (p2 if v_is_left else p3) if v_is_above else (p1 if v_is_left else p0)
        out[k] = face_point((p0 + p1 + p2 + p3) * f32(0.25), v, c, normal[k], wf[k], w3[k], w4[k])


@inner
def _grid_edges(
    p: Array, faces: Array, normal: Array, along: int, across: int, w: Array, out: Array
) -> None:
    """The edge between cells k and k + across, running `along` from the latter's first corner."""
    start, end, we, w1 = p[across:], p[across + along :], w[0], w[1]
    other_face, other_normal, half = faces[across:], normal[across:], f32(0.5)
    for k in range(len(out)):
        both, midpoint = (faces[k] + other_face[k]) * half, (start[k] + end[k]) * half
        out[k] = edge_point(both, midpoint, (normal[k] + other_normal[k]) * half, we[k], w1[k])


@inner
def _grid_vertices(p: Array, faces: Array, normal: Array, width: int, w: Array, out: Array) -> None:
    """The vertex at the last corner of cell k."""
    row, below, wp, w2 = p[width:], p[2 * width :], w[0], w[1]
    faces_below, normal_below, quarter = faces[width:], normal[width:], f32(0.25)
    for k in range(len(out)):
        face = (faces[k] + faces[k + 1] + faces_below[k] + faces_below[k + 1]) * quarter
        mean_normal = (normal[k] + normal[k + 1] + normal_below[k] + normal_below[k + 1]) * quarter
        neighbours = (p[k + 1] + row[k] + row[k + 2] + below[k + 1]) * quarter
        edge = (neighbours + row[k + 1]) * f32(0.5)
        out[k] = vertex_point(face, edge, row[k + 1], mean_normal, f32(4), wp[k], w2[k])


@inner
def _interleave(made: Array, width: int, count: int, out: Array, spacing: int) -> None:
    """Weave face, edge and vertex points into `count` new grids that start `spacing` apart."""
    new_width, pairs, one = 2 * width - 3, u64(width - 2), u64(1)
    for patch in range(count):
        for i in range(new_width):
            first, second = u64(2 * (i & 1)), u64(2 * (i & 1) + 1)
            start, target = (
                u64((patch * width + (i >> 1)) * width),
                u64(patch * spacing + i * new_width),
            )
            for j in range(pairs):
                out[target + j + j] = made[first, start + j]
                out[target + j + j + one] = made[second, start + j]
            out[target + pairs + pairs] = made[first, start + pairs]


@inner
def _mend_sides(
    old: Array, width: int, open_sides: Array, share: float, new: Array, spacing: int
) -> None:
    """Overwrite boundaries by the curve rule, and the ring beyond them by copies."""
    for patch in range(len(open_sides)):
        for side in range(4):
            if open_sides[patch, side]:
                start, step, outward = side_of(2 * width - 3, side)
                source, stride, _ = side_of(width, side)
                for k in range(width - 3):
                    at = patch * width * width + source + k * stride
                    to = patch * spacing + start + 2 * k * step
                    new[to] = boundary_point(old[at], old[at - stride] + old[at + stride], share)
                    new[to + step] = (old[at] + old[at + stride]) / 2
                    new[to + outward], new[to + step + outward] = new[to], new[to + step]


@inner
def _mend_corners(fan: Array, fan_points: Indices, width: int, new: Array, spacing: int) -> None:
    """Overwrite each corner, and the ring beside it, from its fan."""
    for side in range(4):
        start, step, outward = side_of(width, side)
        for patch in range(len(fan_points)):
            at = patch * spacing + start
            new[u64(at)] = new[u64(at + outward - step)] = fan[u64(fan_points[patch, side, 0])]
            new[u64(at + outward)] = fan[u64(fan_points[patch, side, 1])]
            new[u64(at - step)] = fan[u64(fan_points[patch, side, 2])]


@inner
def _grid_weights(
    position: Array, width: int, count: int, weighting: Weighting, level: int, made: Array, w: Array
) -> None:
    """The axis position of each kind of new point, and the weights that apply there."""
    if varies(weighting):
        t, below = position, position[width:]
        face, down, right, vertex = made[0], made[1], made[2], made[3]
        for k in range(count):
            face[k] = (t[k] + t[k + 1] + below[k] + below[k + 1]) * f32(0.25)
            down[k] = (t[k + 1] + below[k + 1]) * f32(0.5)
            right[k] = (below[k] + below[k + 1]) * f32(0.5)
            vertex[k] = below[k + 1]
    for kind, columns in enumerate(((WF, W3, W4), (WE, W1, -1), (WE, W1, -1), (WP, W2, -1))):
        for row, column in enumerate(columns):
            if column >= 0:
                point_weights(weighting, level, column, made[kind], w[kind, row, :count])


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

    `seeds` is (4, patches × 16), the grids after the first level, and `fans` is what `refine_fans`
    returns. Here, level 0 is the recipe's second.
    """
    levels, patches, graded = len(fans), len(fan_points), varies(weighting)
    size = ((1 << levels) + 3) ** 2
    stack = min(max(_STACKED_POINTS // size, 1), patches)
    room = stack * ((1 << levels) // 2 + 3) ** 2
    grids, spare = np.empty((patches, 3, size), f32), np.empty((2, 4, room), f32)
    normals, made = np.empty((3, room), f32), np.zeros((4, room), f32)
    w, roles = np.empty((levels, 4, 3, room), f32), np.empty((levels, room), np.uint8)
    for level in range(levels):
        width = (1 << level) + 3
        for row in range(stack * width):
            line, is_odd = roles[level, row * width :], row % width & 1
            for j in range(width):
                line[j] = 2 * is_odd + (j & 1)

    for first in range(0, patches, stack):
        count, old = min(stack, patches - first), spare[0]
        corners, sides = fan_points[first : first + count], open_sides[first : first + count]
        tags = side_tags[first : first + count]
        for c in range(4):
            for k in range(16 * count):
                old[c, k] = seeds[c, 16 * first + k]
        for level in range(levels):
            width, is_last = (1 << level) + 3, level == levels - 1
            cells, new_size = count * width * width - width - 1, (2 * width - 3) ** 2
            new, wl, spacing = spare[1 - level % 2], w[level], 3 * size if is_last else new_size
            if graded or first == 0:
                _grid_weights(old[POSITION], width, cells, weighting, level + 1, made, wl)
            _grid_normals(old, width, cells, normals)
            for c in (POSITION, 0, 1, 2):  # position first, while `made` still holds it
                if c < 3:
                    faces, normal = made[0], normals[c]
                    _grid_faces(old[c], normal, width, wl[0], roles[level], faces[:cells])
                    _grid_edges(old[c], faces, normal, width, 1, wl[1], made[1, : cells - 1])
                    _grid_edges(old[c], faces, normal, 1, width, wl[2], made[2, : cells - width])
                    _grid_vertices(
                        old[c], faces, normal, width, wl[3], made[3, : cells - width - 1]
                    )
                elif is_last or not graded:
                    continue
                out = grids.reshape(-1)[(3 * first + c) * size :] if is_last else new[c]
                _interleave(made, width, count, out, spacing)
                if c < 3:
                    sharpen_grids(
                        old[c], old[POSITION], width, tags, weighting, level + 1, out, spacing
                    )
                _mend_sides(old[c], width, sides, limits.edge_share * (c < 3), out, spacing)
                _mend_corners(fans[level, c], corners, 2 * width - 3, out, spacing)
            if not is_last:
                end = count * new_size
                confine(new[0, :end], new[1, :end], new[2, :end], limits)
            old = new
    confine_grids(grids, limits)
    return grids
