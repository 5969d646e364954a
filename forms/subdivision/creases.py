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

from ..jit import inlined, inner
from .rule import Array, boundary_point
from .weighting import CREASE, LINEAGES, LOCK, Weighting, is_sharp, point_weight, point_weights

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
    position: Array,
    width: int,
    side_tags: Array,
    weighting: Weighting,
    level: int,
    new: Array,
    spacing: int,
) -> None:
    """Apply creases and locks to one channel of grids that lie `spacing` apart in `new`."""
    if not is_sharp(weighting, level, 0) and side_tags.max() <= level:
        return
    side, new_width = width - 3, 2 * width - 3
    # The level that made each row or column: the first is the cage's edge, the last level 1's.
    lineage, step = np.zeros(side + 1, np.int64), side
    for made_by in range(1, level + 1):
        lineage[step :: 2 * step], step = made_by, max(step // 2, 1)
    is_line = np.zeros(side + 1, np.bool_)  # whether anything on that row or column may be sharp
    for made_by in range(LINEAGES):
        if is_sharp(weighting, level, made_by) or made_by == 0:
            is_line |= lineage == made_by
    # Along one line, ring to ring: the position and the sharpness of each point and each edge.
    places, sharp = np.empty(2 * width - 1, old.dtype), np.empty(2 * width - 1, old.dtype)

    for patch, is_column in np.ndindex(len(side_tags), 2):
        first, new_first = (patch * width + 1) * width + 1, patch * spacing + new_width + 1
        along, across = (width, 1) if is_column else (1, width)
        new_along, new_across = (new_width, 1) if is_column else (1, new_width)
        for i in np.flatnonzero(is_line):
            for k in range(len(places)):
                start = first + i * across - along
                before, after = start + k // 2 * along, start + (k + 1) // 2 * along
                places[k] = (position[before] + position[after]) / 2
            point_weights(weighting, level, CREASE + lineage[i], places, sharp)
            tag = side_tags[patch, 3 * is_column] - level if i == 0 else 0.0
            for j in range(-1, side + 1):
                at = first + i * across + j * along
                to = new_first + 2 * (i * new_across + j * new_along)
                midpoint, sharpness = (old[at] + old[at + along]) / 2, max(tag, sharp[2 * j + 3])
                new[to + new_along] = sharp_edge_point(new[to + new_along], midpoint, sharpness)
                if j < 0 or (is_line[j] and is_column):  # the rows have done the crossings
                    continue
                sharpness, lock = max(tag, sharp[2 * j + 2]), 0.0
                edges = with_edge(NO_EDGES, sharpness, old[at - along])
                edges = with_edge(edges, sharpness, old[at + along])
                if is_line[j]:
                    crossing = point_weight(weighting, level, CREASE + lineage[j], position[at])
                    crossing = max(crossing, side_tags[patch, 3] - level if j == 0 else 0.0)
                    edges = with_edge(edges, crossing, old[at - across])
                    edges = with_edge(edges, crossing, old[at + across])
                    made_by = max(lineage[i], lineage[j])
                    lock = point_weight(weighting, level, LOCK + made_by, position[at])
                new[to] = sharp_vertex_point(new[to], old[at], edges, lock, False)
