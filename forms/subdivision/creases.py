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

from ..jit import inlined, kernel
from .rule import Array, boundary_point
from .weighting import CREASE, LINEAGES, LOCK, Weighting, is_sharp, point_weight

# The sharp edges at a vertex: how many there are and the sum of their far ends; the same for those
# that stay sharp after this level; and the summed sharpness of those that do not.
Edges = tuple[int, float, int, float, float]
NO_EDGES = (0, 0.0, 0, 0.0, 0.0)


@inlined
def with_edge(edges: Edges, sharpness: Any, far_end: Any) -> Edges:
    now, ends, later, later_ends, fading = edges
    if sharpness > 1:
        return now + 1, ends + far_end, later + 1, later_ends + far_end, fading
    if sharpness > 0:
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
    point = _by_rule(smooth, p, now, ends, lock > 0, on_rim)
    is_lock_fading = 0 < lock <= 1
    if now == later and not is_lock_fading:
        return point
    share = (fading + lock * is_lock_fading) / (now - later + is_lock_fading)
    softer = _by_rule(smooth, p, later, later_ends, lock > 1, on_rim)
    return softer + share * (point - softer)


@kernel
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
    if not is_sharp(weighting, level) and side_tags.max() <= level:
        return
    side, new_width = width - 3, 2 * width - 3
    # The level that made each row or column: the first is the cage's edge, the last level 1's.
    lineage, step = np.zeros(side + 1, np.int64), side
    for made_by in range(1, level + 1):
        lineage[step :: 2 * step], step = made_by, max(step // 2, 1)
    lines = np.flatnonzero(lineage < LINEAGES)

    for patch in range(len(side_tags)):
        first, new_first = (patch * width + 1) * width + 1, patch * spacing + new_width + 1
        for is_row in (True, False):
            along, across = (1, width) if is_row else (width, 1)
            new_along, new_across = (1, new_width) if is_row else (new_width, 1)
            for i in lines:
                tag = side_tags[patch, 0 if is_row else 3] - level if i == 0 else 0.0
                column = CREASE + lineage[i]
                for j in range(-1, side + 1):  # the edges that reach into the ring too
                    at = first + i * across + j * along
                    to = new_first + 2 * (i * new_across + j * new_along)
                    middle = (position[at] + position[at + along]) / 2
                    sharpness = max(tag, point_weight(weighting, level, column, middle))
                    midpoint = (old[at] + old[at + along]) / 2
                    new[to + new_along] = sharp_edge_point(new[to + new_along], midpoint, sharpness)
                    is_crossing = j >= 0 and lineage[j] < LINEAGES
                    if j < 0 or (is_crossing and not is_row):
                        continue
                    sharpness = max(tag, point_weight(weighting, level, column, position[at]))
                    edges = with_edge(NO_EDGES, sharpness, old[at - along])
                    edges, lock = with_edge(edges, sharpness, old[at + along]), 0.0
                    if is_crossing:
                        crossing = point_weight(weighting, level, CREASE + lineage[j], position[at])
                        crossing = max(crossing, side_tags[patch, 3] - level if j == 0 else 0.0)
                        edges = with_edge(edges, crossing, old[at - across])
                        edges = with_edge(edges, crossing, old[at + across])
                        made_by = max(lineage[i], lineage[j])
                        lock = point_weight(weighting, level, LOCK + made_by, position[at])
                    new[to] = sharp_vertex_point(new[to], old[at], edges, lock, False)
