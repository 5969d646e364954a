"""Recovering the polygons that an exporter cut into triangles.

1. A flat, convex region with no vertex inside is one polygon.
2. Two triangles that fit each other better than any other neighbour are a quad, provided that
   their piece of the mesh is mostly such quads. A geodesic sphere is not.
3. If those quads' triangles follow each other in the file, the exporter wrote polygon by polygon,
   and the best cut of that sequence into runs replaces them.
4. Any other flat region with no vertex inside is one polygon, unless good quads cover it.

Angles are in degrees. A hinge is an edge between two triangles. A polygon's misfit is how far it is
from flat and regular: about the mean error of its corners, plus a third of its folds.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry.polygons import Faces, Points, components, row_labels, tables_of
from ...geometry.topology import Indices, Mask

Angles = NDArray[np.float64]

# The angles opposite a diagonal sum to 180 in a rectangle, and to at most 144 on an icosphere.
_SURE_OPPOSITE = 160
_MAX_FOLD = 80  # between the two triangles of a quad
_STRAIGHT = 179  # a wider corner lies along an edge
# Misfits: the worst of a quad on its shape alone, and of a quad that outweighs a flat polygon.
_MAX_MISFIT, _GOOD_MISFIT = 60, 20
_MOST, _NEARLY_ALL = 0.6, 0.95  # shares of triangles or of quads
_TIE = 0.05  # misfits this close are equal
_MAX_ROUNDS, _MAX_CUTS = 30, 3  # of pairing triangles, and of cutting the sequence into runs
# What a run of so many triangles costs besides its misfit.
_RUN_COSTS = {1: 45, 2: 0, 3: 25}
# From an exporter that writes fans, a fan is a polygon however bent: its misfit counts this much.
_FAN_DISCOUNT = 0.25


class _Hinges(NamedTuple):
    """The edges between two triangles, and the quads that removing them would leave."""

    sides: Indices  # (2, hinges) triangles, the earlier first
    fold: Angles  # between the triangles' normals
    opposite: Angles  # the sum of the two corners that face the hinge
    misfit: Angles
    is_flat: Mask
    shape: Indices  # shared by quads with the same angles


def polygons_of(vertices: Points, faces: Faces, tolerance: float) -> Faces:
    """The faces of an oriented manifold, given in the file's order, with triangles joined."""
    others = [face for face in faces if len(face) > 3]
    if len(faces) - len(others) < 2:
        return faces
    mesh = tables_of([face for face in faces if len(face) == 3])
    triangles = mesh.corner_vertex.reshape(-1, 3)
    ahead = np.roll(vertices[triangles], -1, axis=1) - vertices[triangles]
    angles = _angle(ahead, -np.roll(ahead, 1, axis=1))
    hinges = _hinges(ahead, angles, mesh.twin, tolerance)
    count = len(triangles)

    region = components(count, *hinges.sides[:, hinges.is_flat])
    in_disc, in_convex = _flat_polygons(region, triangles, angles, hinges)
    is_free = ~in_convex[hinges.sides].any(axis=0)
    is_fit = (hinges.fold < _MAX_FOLD) & (hinges.misfit < _MAX_MISFIT)
    joined = _mutual_best(hinges, is_free & is_fit, count)

    piece = components(count, *hinges.sides)
    sure = hinges.sides[:, joined & (hinges.opposite > _SURE_OPPOSITE)].ravel()
    share = np.bincount(piece[sure], minlength=piece.max() + 1) / np.bincount(
        piece, ~in_convex
    ).clip(1)
    is_free &= share[piece[hinges.sides[0]]] >= 0.5
    joined &= is_free
    first, second = hinges.sides[:, joined]
    if (second == first + 1).sum() > _MOST * len(first):
        in_fans = (triangles[first, 0] == triangles[second, 0]).mean() > _MOST
        is_free &= ~_in_pole(triangles, ahead)[hinges.sides].any(axis=0)
        joined = _best_runs(triangles, angles, hinges, is_free, in_fans=in_fans)

    in_good_quad = _touched(hinges, joined & (hinges.misfit < _GOOD_MISFIT), count) > 0
    reaches_out = _touched(hinges, joined & ~hinges.is_flat, count)
    lacks_quads = (np.bincount(region, ~in_good_quad) > 0) & (np.bincount(region, reaches_out) == 0)
    is_whole = in_convex | in_disc & lacks_quads[region]
    joined = np.where(is_whole[hinges.sides].any(axis=0), hinges.is_flat, joined)
    return others + _outlines(triangles, mesh.twin, components(count, *hinges.sides[:, joined]))


def plain_polygons(vertices: Points, faces: Faces, tolerance: float) -> Faces | None:
    """The polygons of a mesh of triangles alone, if it was plainly made by cutting them up.

    Nearly all of its triangles must join, into quads that are mostly little bent. Or most must
    join, and nearly all quads' halves follow each other in the file.
    """
    if max(map(len, faces)) > 3:
        return None
    polygons = polygons_of(vertices, faces, tolerance)
    share = 1 - sum(len(face) == 3 for face in polygons) / len(faces)
    quads = [face for face in polygons if len(face) == 4]
    sides = np.diff(vertices[np.array(quads, int).reshape(-1, 4)[:, [0, 1, 2, 3, 0]]], axis=1)
    folds = _angle(np.cross(sides[:, 0], sides[:, 1]), np.cross(sides[:, 2], sides[:, 3]))
    if share >= _NEARLY_ALL and (folds > _MAX_FOLD / 3).sum() <= _MOST * len(quads):
        return polygons
    pairs = {frozenset(first + second) for first, second in pairwise(faces)}
    in_order = sum(frozenset(quad) in pairs for quad in quads)
    return polygons if share > _MOST and in_order >= _NEARLY_ALL * max(len(quads), 1) else None


def _angle(first: Points, second: Points) -> Angles:
    sine = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.asarray(np.degrees(np.arctan2(sine, (first * second).sum(axis=-1))))


def _hinges(ahead: Points, angles: Angles, twin: Indices, tolerance: float) -> _Hinges:
    corner = np.flatnonzero(twin > np.arange(len(twin)))
    sides, k = np.divmod([corner, twin[corner]], 3)
    normals, lengths = np.cross(ahead[:, 0], ahead[:, 1]), np.linalg.norm(ahead, axis=2)
    fold = _angle(*normals[sides])

    # The fold that rounding can make. A sliver has no plane: it goes with its longest side.
    height = np.linalg.norm(normals, axis=1)[sides] / lengths[sides, k]
    is_flat = np.radians(fold) < (tolerance / height.clip(tolerance)).sum(axis=0)
    is_sliver = (np.linalg.norm(normals, axis=1) < 2 * tolerance * lengths.max(axis=1))[sides]
    is_longest = lengths.argmax(axis=1)[sides] == k
    is_flat = np.where(is_sliver.any(axis=0), (is_sliver & is_longest).any(axis=0), is_flat)

    tips = angles[sides, (k + 2) % 3]
    corners = np.vstack([tips, angles[sides, k] + angles[sides, (k + 1) % 3][::-1]])
    opposite = tips.sum(axis=0)
    misfit = np.abs(corners - 90).mean(axis=0) + fold / 3 + (180 - opposite).clip(0) / 4
    misfit[corners.max(axis=0) > _STRAIGHT] = np.inf
    shape = row_labels(*np.vstack([np.sort(corners, axis=0), opposite, fold]).round(1))
    return _Hinges(sides, fold, opposite, misfit, is_flat, shape)


def _touched(hinges: _Hinges, chosen: Mask, count: int) -> Indices:
    """How many of the chosen hinges each triangle has."""
    return np.bincount(hinges.sides[:, chosen].ravel(), minlength=count)


def _flat_polygons(
    region: Indices, triangles: Indices, angles: Angles, hinges: _Hinges
) -> tuple[Mask, Mask]:
    """Whether each triangle's region is a simple polygon of 4 or more sides, and a convex one."""
    owner = np.repeat(region, 3)
    corner = row_labels(owner, triangles.ravel())
    sizes = np.bincount(region)
    corners = np.bincount(owner[np.unique(corner, return_index=True)[1]])
    inner = np.bincount(region[hinges.sides[0, hinges.is_flat]], minlength=len(sizes))
    is_disc = (sizes > 1) & (corners == sizes + 2) & (inner == sizes - 1)
    is_straight = np.bincount(corner, angles.ravel())[corner] > _STRAIGHT
    return is_disc[region], (is_disc & (np.bincount(owner, is_straight) == 0))[region]


def _mutual_best(hinges: _Hinges, is_open: Mask, count: int) -> Mask:
    """The hinges that both of their triangles prefer. A tie joins nothing, which keeps symmetry."""
    joined = np.zeros_like(is_open)
    for _ in range(_MAX_ROUNDS):
        live = np.flatnonzero(is_open)
        sides, misfit = hinges.sides[:, live], hinges.misfit[live]
        best = np.full(count, np.inf)
        np.minimum.at(best, sides.ravel(), np.tile(misfit, 2))
        is_best = misfit < best[sides] + _TIE
        is_alone = np.bincount(sides[is_best], minlength=count)[sides] == 1
        chosen = live[(is_best & is_alone).all(axis=0)]
        if not len(chosen):
            break
        joined[chosen] = True
        is_open = is_open & ~_touched(hinges, joined, count)[hinges.sides].any(axis=0)
    return joined


def _in_pole(triangles: Indices, ahead: Points) -> Mask:
    """The true triangles that follow each other around a tip, on spokes of much the same length."""
    vertex, number = triangles.ravel(), np.repeat(np.arange(len(triangles)), 3)
    lengths = np.linalg.norm(ahead, axis=2)
    is_uneven = np.abs(np.log(lengths / np.roll(lengths, 1, axis=1))).ravel() > 0.25
    valence = np.bincount(vertex)
    first, last = np.full_like(valence, len(triangles)), np.zeros_like(valence)
    np.minimum.at(first, vertex, number)
    np.maximum.at(last, vertex, number)
    is_pole = (valence > 3) & (last - first < valence) & (np.bincount(vertex, is_uneven) == 0)
    return np.asarray(is_pole[triangles].any(axis=1))


def _best_runs(
    triangles: Indices, angles: Angles, hinges: _Hinges, is_free: Mask, *, in_fans: bool
) -> Mask:
    """The hinges inside the cheapest cut of the file's sequence into polygons."""
    first, second = hinges.sides
    costs = {k: _run_costs(k, triangles, angles, hinges, is_free, in_fans) for k in _RUN_COSTS}
    for _ in range(_MAX_CUTS):
        run = _cheapest_cut(costs)
        joined = (run[first] == run[second]) & is_free
        # Joining a poor pair while most pairs just like it stay apart would break a symmetry.
        is_rare = np.bincount(hinges.shape, joined) <= np.bincount(hinges.shape) / 2
        is_poor_pair = (np.bincount(run)[run[first]] == 2) & (hinges.misfit > _GOOD_MISFIT)
        is_odd = joined & is_poor_pair & is_rare[hinges.shape]
        if not is_odd.any():
            break
        for start in first[is_odd]:
            costs[2][start] = np.inf
    return np.asarray(joined & ~is_odd)


def _cheapest_cut(costs: dict[int, list[float]]) -> Indices:
    """A label for each triangle's run, given each size of run's cost from each triangle on."""
    count = len(costs[1])
    totals, last = [0.0], [0]
    for end in range(1, count + 1):
        total, size = min((totals[end - k] + costs[k][end - k], k) for k in costs if k <= end)
        totals.append(total)
        last.append(size)
    run, end = np.empty(count, np.int64), count
    while end:
        run[end - last[end] : end] = end
        end -= last[end]
    return run


def _run_costs(
    size: int, triangles: Indices, angles: Angles, hinges: _Hinges, is_free: Mask, in_fans: bool
) -> list[float]:
    """For each triangle, the cost of the polygon made of `size` triangles from there on."""
    count = len(triangles)
    if size == 1:
        return [_RUN_COSTS[size]] * count
    (first, second), fold = hinges.sides[:, is_free], hinges.fold[is_free]
    inner, folds = np.zeros((2, count))
    for back in range(size - 1):
        within = (first >= back) & (second < first - back + size)
        inner += np.bincount(first[within] - back, minlength=count)
        folds += np.bincount(first[within] - back, fold[within], count)
    starts = np.flatnonzero(inner[: count - size + 1] == size - 1)
    runs = starts[:, None] + np.arange(size)
    owner = np.repeat(starts, 3 * size)
    corner = row_labels(owner, triangles[runs].ravel())
    owner = owner[np.unique(corner, return_index=True)[1]]
    skew = np.abs(np.bincount(corner, angles[runs].ravel()) - 180 * size / (size + 2))
    misfit = np.bincount(owner, skew, count) / 4 + folds / 3
    if in_fans:
        misfit[starts[np.ptp(triangles[runs, 0], axis=1) == 0]] *= _FAN_DISCOUNT
    is_polygon = np.bincount(owner, minlength=count) == size + 2
    return list(np.where(is_polygon, misfit + _RUN_COSTS[size], np.inf).tolist())


def _outlines(triangles: Indices, twin: Indices, group: Indices) -> Faces:
    """The rim of each group of triangles."""
    owner = np.repeat(group, 3)
    on_rim = (twin < 0) | (owner != owner[twin])
    steps: list[dict[int, int]] = [{} for _ in range(group.max() + 1)]
    columns = np.array([owner, triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()])
    for polygon, start, end in zip(*columns[:, on_rim].tolist(), strict=True):
        steps[polygon][start] = end
    faces = []
    for step in steps:
        vertex = next(iter(step))
        faces.append([vertex := step[vertex] for _ in step])
    return faces
