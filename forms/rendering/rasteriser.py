"""Visibility in Numba: tiles are drawn front to back, and skipped where they are covered.

No sample falls between two triangles that share an edge. Both take that edge's ends from the same
numbers (see seams.py), and compute its edge function by the same two products, so the results are
equal or exactly opposite. A sample on the edge belongs to both.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..jit import inlined, inner, kernel
from .seams import BOTTOM, LEFT, RIGHT, TOP, welded_borders
from .shot import TILE, Shot

_DEPTH_BUCKETS = 256
_ROUNDING = 1e-6  # of the frame's side: several times what float32 loses in placing a point


@inner
def _tiles_in_frame(
    shot: Shot, moved: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each tile that may show: patch, tile, left, right, top, bottom; and its nearest z.

    A tile's box is widened by rounding, and by how far welding `moved` its patch's border.
    """
    per_patch = shot.tiles.shape[2]
    found = np.empty((len(shot.source) * per_patch + 1, 6), np.int32)
    nearest = np.empty(len(found), f32)
    low, high = np.empty((3, per_patch), f32), np.empty((3, per_patch), f32)
    count = 0
    for patch in range(len(shot.source)):
        box = shot.tiles[shot.source[patch]]
        margin = moved[patch] + f32(_ROUNDING * (shot.rows + shot.frame_columns))
        for c in range(3):
            x, y, z, offset = shot.transforms[patch, c]
            for k in range(per_patch):
                middle = x * box[0, k] + y * box[1, k] + z * box[2, k] + offset
                reach = abs(x) * box[3, k] + abs(y) * box[4, k] + abs(z) * box[5, k] + margin
                low[c, k], high[c, k] = middle - reach, middle + reach
        for k in range(per_patch):
            left, right = samples_between(low[0, k], high[0, k], shot.columns)
            top, bottom = samples_between(low[1, k], high[1, k], shot.rows)
            found[count, 0], found[count, 1], nearest[count] = patch, k, high[2, k]
            found[count, 2], found[count, 3] = left, right
            found[count, 4], found[count, 5] = top, bottom
            count += (left < right) & (top < bottom)
    return found[:count], nearest[:count]


@inlined
def samples_between(low: Any, high: Any, count: int) -> tuple[Any, Any]:
    """The start and end of the range of samples, out of `count`, that lie from low to high."""
    return max(np.int32(np.ceil(low)), 0), max(min(np.int32(np.floor(high)) + 1, count), 0)


@inner
def _front_to_back(nearest: NDArray[np.float32]) -> NDArray[np.int32]:
    """A counting sort: a rough order hides nearly as much as an exact one."""
    order, starts = np.empty(len(nearest), np.int32), np.zeros(_DEPTH_BUCKETS + 1, np.int32)
    front, back = f32(-np.inf), f32(np.inf)
    for z in nearest:
        front, back = max(front, z), min(back, z)
    rate = (_DEPTH_BUCKETS - 1) / (front - back + 1e-6)
    for z in nearest:
        starts[int((front - z) * rate) + 1] += 1
    for bucket in range(_DEPTH_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for k, z in enumerate(nearest):
        bucket = int((front - z) * rate)
        order[starts[bucket]] = k
        starts[bucket] += 1
    return order


@kernel
def visible_triangles(shot: Shot) -> NDArray[np.int32]:
    """(rows, columns) numbers of the triangles that show. Both sides of a triangle are drawn."""
    grids, side = shot.grids, shot.grids.shape[2] - 3
    tile = min(TILE, side)
    depth = np.full((shot.rows, shot.columns), -np.inf, f32)
    triangles = np.full((shot.rows, shot.columns), -1, np.int32)
    borders, moved = welded_borders(shot)
    found, nearest = _tiles_in_frame(shot, moved)
    p, is_pierced = np.empty((3, TILE + 1, TILE + 1), f32), len(shot.holes) > 0

    for k in _front_to_back(nearest):
        shows = False
        for row in range(u64(found[k, 4]), u64(found[k, 5])):
            for column in range(u64(found[k, 2]), u64(found[k, 3])):
                shows |= depth[row, column] < nearest[k]
            if shows:
                break
        if not shows:
            continue

        patch = found[k, 0]
        top, left = divmod(found[k, 1] * tile, side)
        top, source, m = top * tile, u64(shot.source[patch]), shot.transforms
        for i in range(tile + 1):
            for j in range(tile + 1):
                at_i, at_j = u64(top + i + 1), u64(left + j + 1)
                x, y = grids[source, 0, at_i, at_j], grids[source, 1, at_i, at_j]
                z = grids[source, 2, at_i, at_j]
                for c in range(3):
                    p[c, i, j] = (
                        m[patch, c, 0] * x
                        + m[patch, c, 1] * y
                        + m[patch, c, 2] * z
                        + m[patch, c, 3]
                    )
        if min(top, left) == 0 or max(top, left) + tile == side:
            _weld(p, borders, patch, top, left, tile)
        for i in range(tile):
            for j in range(tile):
                if is_pierced and shot.holes[source, top + i, left + j]:
                    continue
                xs = p[0, i, j], p[0, i, j + 1], p[0, i + 1, j + 1], p[0, i + 1, j]
                ys = p[1, i, j], p[1, i, j + 1], p[1, i + 1, j + 1], p[1, i + 1, j]
                zs = p[2, i, j], p[2, i, j + 1], p[2, i + 1, j + 1], p[2, i + 1, j]
                quad = (patch * side + top + i) * side + left + j
                first_column, end_column = samples_between(min(xs), max(xs), shot.columns)
                first_row, end_row = samples_between(min(ys), max(ys), shot.rows)
                if (first_column >= end_column) | (first_row >= end_row):
                    continue
                for row in range(u64(first_row), u64(end_row)):
                    for column in range(u64(first_column), u64(end_column)):
                        z, half = _quad_depth(xs, ys, zs, f32(column), f32(row))
                        old_z, old_triangle = depth[row, column], triangles[row, column]
                        depth[row, column] = z if z > old_z else old_z
                        triangles[row, column] = 2 * quad + half if z > old_z else old_triangle
    return triangles


@inlined
def _weld(p: Any, borders: Any, patch: Any, top: Any, left: Any, tile: Any) -> None:
    """Give the points of a tile that lie on its patch's border their shared positions."""
    last = borders.shape[2] - 1 - tile
    for k in range(tile + 1):
        for c in range(3):
            if top == 0:
                p[c, 0, k] = borders[patch, TOP, left + k, c]
            if top == last:
                p[c, tile, k] = borders[patch, BOTTOM, left + k, c]
            if left == 0:
                p[c, k, 0] = borders[patch, LEFT, top + k, c]
            if left == last:
                p[c, k, tile] = borders[patch, RIGHT, top + k, c]


@inlined
def _quad_depth(xs: Any, ys: Any, zs: Any, x: Any, y: Any) -> tuple[Any, bool]:
    """The nearer z of a quad's two triangles at a sample, and which of them it belongs to."""
    x0, x1, x2, x3 = xs[0] - x, xs[1] - x, xs[2] - x, xs[3] - x
    y0, y1, y2, y3 = ys[0] - y, ys[1] - y, ys[2] - y, ys[3] - y
    diagonal = x2 * y0 - x0 * y2
    upper = triangle_depth(x1 * y2 - x2 * y1, diagonal, x0 * y1 - x1 * y0, zs[0], zs[1], zs[2])
    lower = triangle_depth(x3 * y2 - x2 * y3, diagonal, x0 * y3 - x3 * y0, zs[0], zs[3], zs[2])
    return max(upper, lower), lower > upper


@inlined
def triangle_depth(a: Any, b: Any, c: Any, za: Any, zb: Any, zc: Any) -> Any:
    """The depth at a sample, from the signed areas opposite each corner; -∞ if it is outside."""
    area = a + b + c
    is_inside = ((min(a, b, c) >= 0) | (max(a, b, c) <= 0)) & (area != 0)
    return (a * za + b * zb + c * zc) / area if is_inside else f32(-np.inf)
