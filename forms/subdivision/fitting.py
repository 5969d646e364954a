"""Keeping a form within its room. ground.py says what a fitted form is.

Nothing is clipped. A zone that would stray too far is scaled back toward the ground as a whole,
so it keeps all its detail and gets no flat patch.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..geometry.vectors import Vector, dot, minus, plus, scaled, vectors_at
from ..jit import inlined, kernel
from ..lanes import LANES, Lanes, highest, load, spread, store, where
from .ground import Bounds, Ground, Part, Plane, eased_gain
from .refining import refined
from .weighting import Weighting

_SHAPE_SHARE = 0.85  # of the room, which the weights may take before anything is carved
_MARGIN = 1e-6  # in cage radii, so that rounding crosses no bound


def lay_on(grids: Grids, ground: Ground, part: Part, weighting: Weighting) -> None:
    """Add what those weights move in one zone, scaled to its room."""
    if len(part.patches) and weighting.table.any():
        shaped = refined(ground.host, weighting, part.patches)
        _lay_on(grids, shaped, ground.scale, ground.plain, ground.normals, ground.headings, part)


def keep_within(grids: Grids, ground: Ground, *, may_slide: bool) -> None:
    """Scale back each zone that strays beyond its room or the bounds. The ring is left stale.

    With `may_slide` only moves along the normal count, as openwork slides points over the surface.
    """
    flat, losses = grids.reshape(ground.points.shape), np.zeros(ground.share.shape, f32)
    for part in ground.parts:
        gain = _gain(
            flat, ground.points, ground.normals, ground.room, part, ground.bounds, may_slide
        )
        if gain < 1:
            losses[part.patches] += f32(1 - gain) * part.claim
    _draw_back(flat, ground.points, losses)


@kernel
def _draw_back(grids: Grids, points: Grids, losses: Plane) -> None:
    for patch in range(len(grids)):
        for c in range(3):
            for k in range(grids.shape[2]):
                grids[patch, c, k] -= (grids[patch, c, k] - points[patch, c, k]) * losses[patch, k]


@inlined
def _at(grids: Grids, patch: Any, k: int, size: int) -> Vector:
    """Lanes of a patch's points. At most its last point is left over, and that is the ring's."""
    return vectors_at(grids, size, 3 * patch * size + k)


@inlined
def _split(move: Vector, normal: Vector) -> tuple[Any, Vector]:
    """How far a move goes along the normal, and the rest of it."""
    out = dot(move, normal)
    return out, minus(move, scaled(normal, out))


@kernel
def _lay_on(
    grids: Grids,
    shaped: Grids,
    scale: float,
    plain: Grids,
    normals: Grids,
    headings: Grids,
    part: Part,
) -> None:
    size, mean = plain.shape[2], 0.0
    deepest, tallest, widest, sums = (
        spread(-np.inf),
        spread(-np.inf),
        spread(0.0),
        np.empty(LANES, f32),
    )
    for number, patch in enumerate(part.patches):
        level = spread(0.0)
        for k in range(0, size - LANES + 1, LANES):
            move = minus(scaled(_at(shaped, number, k, size), scale), _at(plain, patch, k, size))
            out, along = _split(move, _at(normals, patch, k, size))
            is_in = load(part.share, (number, k)) > 0
            level += where(is_in, load(part.level, (number, k)) * out, 0)
            deepest = where(is_in, max(deepest, -out), deepest)
            tallest = where(is_in, max(tallest, out), tallest)
            widest = where(is_in, max(widest, dot(along, along)), widest)
        store(sums, 0, level)
        for lane in range(LANES):
            mean += sums[lane]
    reach = max(highest(tallest) - mean, highest(deepest) + mean)
    out_gain = eased_gain(reach, _SHAPE_SHARE * part.out)
    along_gain = eased_gain(np.sqrt(np.float64(highest(widest))), _SHAPE_SHARE * part.along)
    for number, patch in enumerate(part.patches):
        for k in range(0, size - LANES + 1, LANES):
            move = minus(scaled(_at(shaped, number, k, size), scale), _at(plain, patch, k, size))
            out, along = _split(move, _at(normals, patch, k, size))
            out = scaled(_at(headings, patch, k, size), (out - mean) * out_gain)
            move = scaled(plus(out, scaled(along, along_gain)), load(part.share, (number, k)))
            point = plus(_at(grids, patch, k, size), move)
            for c in range(3):
                store(grids, (3 * patch + c) * size + k, point[c])


@inlined
def _way_to_bounds(p: Vector, move: Vector, bounds: Bounds) -> Lanes:
    """The share of a move from p that stays within the bounds, or else 1 or more."""
    upright = (where(move[2] > 0, bounds.top, bounds.bottom) - p[2]) / move[2]
    way, x, y = where(abs(move[2]) > _MARGIN, upright, 1), p[0] + move[0], p[1] + move[1]
    squared, outward = p[0] * p[0] + p[1] * p[1], p[0] * move[0] + p[1] * move[1]
    rate, spare = move[0] * move[0] + move[1] * move[1], max(bounds.outer**2 - squared, 0)
    to_outer = (np.sqrt(outward * outward + rate * spare) - outward) / rate
    way = where(x * x + y * y > (bounds.outer + _MARGIN) ** 2, min(way, to_outer), way)
    to_bore = (bounds.inner * np.sqrt(squared) - squared) / outward  # to its tangent plane
    return where((outward < 0) & (bounds.inner > 0), min(way, to_bore), way)


@kernel
def _gain(
    grids: Grids,
    points: Grids,
    normals: Grids,
    room: NDArray[np.float32],
    part: Part,
    bounds: Bounds,
    may_slide: bool,
) -> float:
    """The most of its way from the ground, up to 1, that every point of a zone may go."""
    gain, size = spread(1.0), grids.shape[2]
    for number, patch in enumerate(part.patches):
        for k in range(0, size - LANES + 1, LANES):
            p = _at(points, patch, k, size)
            move = minus(_at(grids, patch, k, size), p)
            out, along = _split(move, _at(normals, patch, k, size))
            way = min(_way_to_bounds(p, move, bounds), _share(load(room, (0, patch, k)), abs(out)))
            if not may_slide:
                way = min(way, _share(load(room, (1, patch, k)), np.sqrt(dot(along, along))))
            gain = where(load(part.share, (number, k)) > 0, min(gain, way), gain)
    return max(-float(highest(-gain)), 0.0)


@inlined
def _share(room: Lanes, reach: Lanes) -> Lanes:
    return where(reach > room, room / reach, 1)
