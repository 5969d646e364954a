"""Semi-sharp creases and locked points, by the rules of DeRose, Kass and Truong, as in OpenSubdiv.

Each edge and vertex has a sharpness, which falls by 1 at every level. While it is above 0, the
point is drawn from where the weighted rule put it toward where a sharp rule puts it:

    a sharp edge's point                          its midpoint
    a vertex on two sharp edges                   along that curve, by 1-6-1 over 8
    a vertex on three or more, or a locked one    stays where it is

Sharpness comes from the cage's tags, or from the recipe by lineage (see weighting.py), whichever is
greater. The recipe's leaves the vertices of a boundary alone.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32

from ..jit import inlined, inner
from ..lanes import first_bit
from .rule import Array, boundary_point
from .weighting import CREASE, LINEAGES, LOCK, POSITION, Weighting, is_sharp, point_weight

# The sharp edges at a vertex: how many there are and the sum of their far ends; the same for those
# that stay sharp after this level; and the summed sharpness of those that do not.
Edges = tuple[int, float, int, float, float]
NO_EDGES = (0, 0.0, 0, 0.0, 0.0)
_ROUNDING = 1e-5  # the rule jumps at a sharpness of 0 and of 1, so rounding must not cross them


@inlined
def with_edge(edges: Edges, sharpness: Any, far_end: Any) -> Edges:
    now, ends, later, later_ends, fading = edges
    if sharpness > 1 + _ROUNDING:
        return now + 1, ends + far_end, later + 1, later_ends + far_end, fading
    if sharpness > _ROUNDING:
        return now + 1, ends + far_end, later, later_ends, fading + sharpness
    return edges


@inlined
def sharp_edge_point(smooth: Any, midpoint: Any, sharpness: Any) -> Any:
    return smooth + min(max(sharpness, 0.0), 1.0) * (midpoint - smooth) if sharpness > 0 else smooth


@inlined
def _by_rule(smooth: Any, p: Any, edges: int, ends: float, is_locked: bool, on_rim: bool) -> Any:
    """A boundary counts as two sharp edges, whose rule `smooth` has already followed."""
    if is_locked or edges + 2 * on_rim > 2:
        return p
    return boundary_point(p, ends, 1 / 8) if edges == 2 else smooth


@inlined
def sharp_vertex_point(smooth: Any, p: Any, edges: Edges, lock: Any, on_rim: bool) -> Any:
    """Where sharpness runs out on this level, between this level's rule and the next one's."""
    now, ends, later, later_ends, fading = edges
    is_locked, stays_locked = lock > _ROUNDING, lock > 1 + _ROUNDING
    point = _by_rule(smooth, p, now, ends, is_locked, on_rim)
    is_lock_fading = is_locked and not stays_locked
    if now == later and not is_lock_fading:
        return point
    share = (fading + lock * is_lock_fading) / (now - later + is_lock_fading)
    softer = _by_rule(smooth, p, later, later_ends, stays_locked, on_rim)
    return softer + share * (point - softer)


@inner
def sharpen_grids(
    old: Array,
    width: int,
    side_tags: Array,
    weighting: Weighting,
    level: int,
    new: Array,
    channels: int,
) -> None:
    """Apply creases and locks to grids, which are laid out as refine_grids.py says."""
    side, size, new_width = width - 3, width * width, 2 * width - 3
    # The level that made each row or column: the first is the cage's edge, the last level 1's.
    lineage, is_line = np.empty(side + 1, np.int64), np.empty(side + 1, np.bool_)
    for i in range(side + 1):
        lineage[i] = level - first_bit(i) if i else 0
        is_line[i] = i == 0 or (lineage[i] < LINEAGES and is_sharp(weighting, level, lineage[i]))
    is_searched = is_sharp(weighting, level, 0)

    for number in range(2 * len(side_tags)):
        patch, is_column = number >> 1, number & 1
        if not is_searched and max(side_tags[patch, 0], side_tags[patch, 3]) <= level:
            continue
        along, across = (width, 1) if is_column else (1, width)
        new_along, new_across = (new_width, 1) if is_column else (1, new_width)
        for i in range(side + 1):
            tag = side_tags[patch, 3 * is_column] - level if i == 0 else 0.0
            crease = CREASE + lineage[i]
            for j in range(-1, side + 1 if is_line[i] else -1):
                first = 4 * patch * size + width + 1 + i * across + j * along
                here, ahead = old[first + POSITION * size], old[first + POSITION * size + along]
                on_edge = point_weight(weighting, level, crease, (here + ahead) * f32(0.5))
                sharpness = max(tag, point_weight(weighting, level, crease, here))
                crossing = lock = 0.0
                if j >= 0 and is_line[j]:
                    crossing = point_weight(weighting, level, CREASE + lineage[j], here)
                    crossing = max(crossing, side_tags[patch, 3] - level if j == 0 else 0.0)
                    lock = point_weight(weighting, level, LOCK + max(lineage[i], lineage[j]), here)
                for c in range(3):
                    at, to = first + c * size, (channels * patch + c) * new_width**2 + new_width + 1
                    to += 2 * (i * new_across + j * new_along)
                    smooth, midpoint = new[to + new_along], (old[at] + old[at + along]) / 2
                    new[to + new_along] = sharp_edge_point(smooth, midpoint, max(tag, on_edge))
                    if j < 0 or (is_line[j] and is_column):  # the rows have done the crossings
                        continue
                    edges = with_edge(NO_EDGES, sharpness, old[at - along])
                    edges = with_edge(edges, sharpness, old[at + along])
                    edges = with_edge(edges, crossing, old[at - across])
                    edges = with_edge(edges, crossing, old[at + across])
                    new[to] = sharp_vertex_point(new[to], old[at], edges, lock, False)
