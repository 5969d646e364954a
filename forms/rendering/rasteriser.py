"""Visibility in Numba: tiles are drawn front to back, and skipped where they are covered.

No sample falls between two triangles that share an edge. Both take that edge's ends from the same
numbers (see seams.py), and compute its edge function by the same two products, so the results are
equal or exactly opposite. A sample on the edge belongs to both.

Lanes hold a block of two rows of four: first of a tile's quads, and then of one quad's samples.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.vectors import transform_of, transformed
from ..jit import inlined, inner, kernel
from ..lanes import (
    LANES,
    Lanes,
    bits,
    first_bit,
    lane_numbers,
    load,
    load_block,
    store,
    store_block,
    where,
)
from .boxes import TILE, corner_of, extents, row_from
from .scratch import scratch
from .seams import welded_borders
from .shot import BOTTOM, LEFT, RIGHT, TOP, Shot

Floats = NDArray[np.float32]
Wholes = NDArray[np.int32]

_DEPTH_BUCKETS = 256
_ROUNDING = 1e-6  # of the frame's side: several times what float32 loses in placing a point


def visible_triangles(shot: Shot) -> Wholes:
    """(rows, columns) numbers of the triangles that show. Both sides of a triangle are drawn."""
    borders, moved = welded_borders(shot)
    # A block of lanes may reach beyond the last row and the last column.
    with scratch(2, shot.rows + 1, shot.columns + LANES) as (depth, numbers):
        depth[:], triangles = -np.inf, numbers.view(np.int32)
        triangles[:] = -1
        _draw(shot, borders, *_tiles_in_frame(shot, moved), depth, triangles)
        return np.array(triangles[: shot.rows, : shot.columns])


@kernel
def _tiles_in_frame(shot: Shot, moved: Floats) -> tuple[Wholes, Floats]:
    """Each tile that may show, front to back: its patch, its number, its first and last column
    and row; and its nearest z. Boxes are widened by rounding, and by how far welding `moved` them.
    """
    boxes, m, tiles = shot.boxes, shot.transforms, shot.boxes.shape[2] - LANES
    found, nearest = np.empty((len(m) * tiles, 6), np.int32), np.empty(len(m) * tiles, f32)
    spans, depths, count = np.empty((4, LANES), np.int32), np.empty(LANES, f32), 0
    for patch in range(len(m)):
        own = shot.source[patch]
        margin = moved[patch] + _ROUNDING * (shot.rows + shot.frame_columns)
        for k in range(0, tiles, LANES):
            shows = lane_numbers() < tiles - k
            for c in range(3):
                x, y, z = m[patch, c, 0], m[patch, c, 1], m[patch, c, 2]
                middle, reach = extents(boxes, own, k, x, y, z)
                middle, reach = middle + m[patch, c, 3], reach + margin
                if c < 2:
                    shows &= _store_span(spans, c, 0, middle - reach, middle + reach, shot)
                else:
                    store(depths, 0, middle + reach)
            waiting = bits(shows)
            while waiting:
                lane, waiting = first_bit(waiting), waiting & waiting - 1
                found[count, 0], found[count, 1], nearest[count] = patch, k + lane, depths[lane]
                for c in range(4):
                    found[count, c + 2] = spans[c, lane]
                count += 1
    return _front_to_back(found, nearest, count)


@inlined
def _store_span(spans: Wholes, c: int, at: int, low: Lanes, high: Lanes, shot: Shot) -> Lanes:
    """The first and last column, or for c = 1 row, from low to high. Returns which have any."""
    first = np.ceil(max(low, 0))
    last = np.floor(min(high, (shot.rows if c else shot.columns) - 1))
    store(spans, (2 * c, at), first)
    store(spans, (2 * c + 1, at), last)
    return first <= last


@inner
def _front_to_back(found: Wholes, nearest: Floats, count: int) -> tuple[Wholes, Floats]:
    """A counting sort: a rough order hides nearly as much as an exact one."""
    tiles, depths = np.empty((count, 6), np.int32), np.empty(count, f32)
    starts, front, back = np.zeros(_DEPTH_BUCKETS + 1, np.int32), f32(-np.inf), f32(np.inf)
    for k in range(count):
        front, back = max(front, nearest[k]), min(back, nearest[k])
    rate = (_DEPTH_BUCKETS - 1) / (front - back + 1e-6)
    for k in range(count):
        starts[np.uint32((front - nearest[k]) * rate) + 1] += 1
    for bucket in range(_DEPTH_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for k in range(count):
        own = np.uint32((front - nearest[k]) * rate)
        to = np.uint32(starts[own])
        starts[own], depths[to] = to + 1, nearest[k]
        for c in range(6):
            tiles[to, c] = found[k, c]
    return tiles, depths


@kernel
def _draw(
    shot: Shot, borders: Floats, tiles: Wholes, nearest: Floats, depth: Floats, triangles: Wholes
) -> None:
    grids, side = shot.grids, shot.grids.shape[2] - 3
    tile = min(TILE, side)
    p = np.zeros((3, TILE + 1, LANES), f32)  # x, y and z of a tile's points, in samples
    spans, fronts = np.empty((4, TILE * TILE), np.int32), np.empty(TILE * TILE, f32)
    across, down = lane_numbers() & 3, lane_numbers() >> 2
    for k in range(len(tiles)):
        if _is_hidden(depth, tiles[k, 2], tiles[k, 3], tiles[k, 4], tiles[k, 5], nearest[k]):
            continue
        patch, (top, left) = tiles[k, 0], corner_of(tiles[k, 1], side)
        own, transform = shot.source[patch], transform_of(shot.transforms, patch)
        for i in range(tile + 1):
            x, y = row_from(grids, own, 0, top + i, left), row_from(grids, own, 1, top + i, left)
            placed = transformed(transform, (x, y, row_from(grids, own, 2, top + i, left)))
            for c in range(3):
                store(p, (c, i, 0), placed[c])
        if min(top, left) == 0 or max(top, left) + tile == side:
            _weld(p, borders, patch, top, left, tile)

        waiting = 0  # a bit for each quad that has samples in its box
        for i in range(0, tile, 2):
            shows = (across < tile) & (down < tile)
            if len(shot.holes):
                shows &= load_block(shot.holes, (own, top + i, left), side) == 0
            for c in range(2):
                shows &= _store_span(spans, c, TILE * i, *_quad_range(p, c, i), shot)
            store(fronts, TILE * i, _quad_range(p, 2, i)[1])
            waiting |= bits(shows) << TILE * i
        while waiting:
            lane, waiting = first_bit(waiting), waiting & waiting - 1
            i, j = lane >> 2, lane & 3
            number = 2 * ((patch * side + top + i) * side + left + j)
            _draw_quad(p, i, j, spans, fronts[lane], number, depth, triangles)


@inlined
def _is_hidden(depth: Floats, left: Any, right: Any, top: Any, bottom: Any, z: Any) -> bool:
    """Whether every sample in that box already shows something no further than z."""
    while left <= right:
        furthest = load(depth, (top, left))
        for row in range(top, bottom):
            furthest = min(furthest, load(depth, (row + 1, left)))
        if bits((furthest < z) & (lane_numbers() <= right - left)):
            return False
        left += LANES
    return True


@inlined
def _weld(p: Floats, borders: Floats, patch: Any, top: int, left: int, tile: int) -> None:
    """Give the points of a tile that lie on its patch's border their shared positions."""
    last = borders.shape[3] - 1 - tile
    for side, is_on, start, first, step in (
        (TOP, top == 0, left, 0, 1),
        (BOTTOM, top == last, left, tile * LANES, 1),
        (LEFT, left == 0, top, 0, LANES),
        (RIGHT, left == last, top, tile, LANES),
    ):
        for k in range(tile + 1 if is_on else 0):
            at = first + k * step
            for c in range(3):
                p[c, at >> 3, at & 7] = borders[c, patch, side, start + k]


@inlined
def _quad_range(p: Floats, c: int, i: int) -> tuple[Lanes, Lanes]:
    """The least and the most of one coordinate, for the quads of two rows."""
    a, b = load_block(p, (c, i, 0), LANES), load_block(p, (c, i, 1), LANES)
    d, e = load_block(p, (c, i + 1, 0), LANES), load_block(p, (c, i + 1, 1), LANES)
    return min(min(a, b), min(d, e)), max(max(a, b), max(d, e))


@inlined
def _draw_quad(
    p: Floats,
    i: int,
    j: int,
    spans: Wholes,
    front: Any,
    number: Any,
    depth: Floats,
    triangles: Wholes,
) -> None:
    """Quad (i, j) of a tile, whose nearest z is `front` and whose first triangle is `number`."""
    lane, stride = TILE * i + j, depth.shape[1]
    left, right, row, bottom = spans[0, lane], spans[1, lane], spans[2, lane], spans[3, lane]
    column = left
    while row <= bottom:
        x, y, at = (lane_numbers() & 3) + column, (lane_numbers() >> 2) + row, (row, column)
        old = load_block(depth, at, stride)
        to_beat = where((x <= right) & (y <= bottom), old, np.inf)
        if bits(to_beat < front):
            z, is_lower = _quad_depth(p, i, j, x, y)
            wins, was = z > to_beat, load_block(triangles, at, stride)
            store_block(depth, at, stride, where(wins, z, old))
            store_block(triangles, at, stride, where(wins, is_lower + number, was))
        is_last = column + 4 > right
        row, column = row + 2 * is_last, where(is_last, left, column + 4)


@inlined
def _quad_depth(p: Floats, i: int, j: int, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The nearer z of a quad's two triangles at each sample, and which of them it belongs to."""
    x0, y0, z0 = p[0, i, j] - x, p[1, i, j] - y, p[2, i, j]
    x1, y1, z1 = p[0, i, j + 1] - x, p[1, i, j + 1] - y, p[2, i, j + 1]
    x2, y2, z2 = p[0, i + 1, j + 1] - x, p[1, i + 1, j + 1] - y, p[2, i + 1, j + 1]
    x3, y3, z3 = p[0, i + 1, j] - x, p[1, i + 1, j] - y, p[2, i + 1, j]
    diagonal = x2 * y0 - x0 * y2
    upper = triangle_depth(x1 * y2 - x2 * y1, diagonal, x0 * y1 - x1 * y0, z0, z1, z2)
    lower = triangle_depth(x3 * y2 - x2 * y3, diagonal, x0 * y3 - x3 * y0, z0, z3, z2)
    return max(upper, lower), lower > upper


@inlined
def triangle_depth(a: Any, b: Any, c: Any, za: Any, zb: Any, zc: Any) -> Any:
    """The depth at a sample, from the signed areas opposite each corner; -∞ if it is outside."""
    area = a + b + c
    is_inside = ((min(min(a, b), c) >= 0) | (max(max(a, b), c) <= 0)) & (area != 0)
    return where(is_inside, (a * za + b * zb + c * zc) / area, -np.inf)


@inlined
def samples_between(low: Any, high: Any, count: int) -> tuple[Any, Any]:
    """The start and end of the range of samples, out of `count`, that lie from low to high."""
    return max(np.int32(np.ceil(low)), 0), max(min(np.int32(np.floor(high)) + 1, count), 0)
