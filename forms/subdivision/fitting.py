"""Keeping a form within its room. ground.py says what a fitted form is.

Nothing is clipped. A zone that would stray too far is scaled back toward the ground as a whole,
so it keeps all its detail and gets no flat patch.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..geometry.vectors import Vector, dot, minus, scaled
from ..jit import inlined, kernel
from .ground import Bounds, Ground, Part, eased_gain
from .refining import refined
from .weighting import Weighting

_SHAPE_SHARE = 0.85  # of the room, which the weights may take before anything is carved
_MARGIN = 1e-6  # in cage radii, so that rounding crosses no bound


def lay_on(grids: Grids, ground: Ground, part: Part, weighting: Weighting) -> None:
    """Add what those weights move in one zone, scaled to its room."""
    if len(part.patches) and weighting.table.any():
        moved = refined(ground.host, weighting, part.patches).reshape(len(part.patches), 3, -1)
        moved *= f32(ground.scale)
        moved -= ground.plain[part.patches]
        _lay_on(grids.reshape(ground.points.shape), moved, ground.normals, ground.headings, part)


def keep_within(grids: Grids, ground: Ground, *, may_slide: bool) -> None:
    """Scale back each zone that strays beyond its room or the bounds. The ring is left stale.

    With `may_slide` only moves along the normal count, as openwork slides points over the surface.
    """
    flat, gains = grids.reshape(ground.points.shape), np.zeros(ground.share.shape, f32)
    for part in ground.parts:
        gain = _gain(
            flat, ground.points, ground.normals, ground.room, part, ground.bounds, may_slide
        )
        gains[part.patches] += f32(1 - gain) * part.claim
    if gains.any():
        flat -= (flat - ground.points) * gains[:, None]


@inlined
def _at(grids: Grids, patch: Any, k: int) -> Vector:
    return grids[patch, 0, k], grids[patch, 1, k], grids[patch, 2, k]


@inlined
def _split(move: Vector, normal: Vector) -> tuple[Any, Vector]:
    """How far a move goes along the normal, and the rest of it."""
    out = dot(move, normal)
    return out, minus(move, scaled(normal, out))


@kernel
def _lay_on(grids: Grids, moved: Grids, normals: Grids, headings: Grids, part: Part) -> None:
    mean, lowest, highest, widest = 0.0, np.inf, -np.inf, 0.0
    for number, patch in enumerate(part.patches):
        for k in range(moved.shape[2]):
            if part.share[number, k] > 0:
                out, along = _split(_at(moved, number, k), _at(normals, patch, k))
                mean += part.level[number, k] * out
                lowest, highest = min(lowest, out), max(highest, out)
                widest = max(widest, dot(along, along))
    out_gain = f32(eased_gain(max(highest - mean, mean - lowest), _SHAPE_SHARE * part.out))
    along_gain = f32(eased_gain(np.sqrt(widest), _SHAPE_SHARE * part.along))
    for number, patch in enumerate(part.patches):
        for k in range(moved.shape[2]):
            out, along = _split(_at(moved, number, k), _at(normals, patch, k))
            out, weight = (out - f32(mean)) * out_gain, part.share[number, k]
            for c in range(3):
                grids[patch, c, k] += weight * (out * headings[patch, c, k] + along_gain * along[c])


@inlined
def _way_to_bounds(p: Vector, move: Vector, bounds: Bounds) -> float:
    """The share of a move from p, up to 1, that stays within the bounds."""
    way, x, y = 1.0, p[0] + move[0], p[1] + move[1]
    if move[2] > _MARGIN:
        way = min(way, (bounds.top - p[2]) / move[2])
    elif move[2] < -_MARGIN:
        way = min(way, (bounds.bottom - p[2]) / move[2])
    squared, outward = p[0] * p[0] + p[1] * p[1], p[0] * move[0] + p[1] * move[1]
    if x * x + y * y > (bounds.outer + _MARGIN) ** 2:
        rate, spare = move[0] * move[0] + move[1] * move[1], max(bounds.outer**2 - squared, 0.0)
        way = min(way, (np.sqrt(outward * outward + rate * spare) - outward) / rate)
    if bounds.inner > 0 and outward < 0:  # it keeps beyond the bore's tangent plane
        way = min(way, (bounds.inner * np.sqrt(squared) - squared) / outward)
    return max(way, 0.0)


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
    gain = 1.0
    for number, patch in enumerate(part.patches):
        for k in range(grids.shape[2]):
            if part.share[number, k] > 0:
                move = minus(_at(grids, patch, k), _at(points, patch, k))
                out, along = _split(move, _at(normals, patch, k))
                if abs(out) * gain > room[0, patch, k]:
                    gain = room[0, patch, k] / abs(out)
                if not may_slide and dot(along, along) * gain * gain > room[1, patch, k] ** 2:
                    gain = room[1, patch, k] / np.sqrt(dot(along, along))
                gain = min(gain, _way_to_bounds(_at(points, patch, k), move, bounds))
    return gain
