"""Decimation that never makes a clean mesh pass through itself.

Each round proposes half-edge collapses, which slide a vertex onto a neighbour, by Garland and
Heckbert's quadric error. No two such vertices are adjacent. A proposal is named for its vertex,
which owns the triangles that it would remove and add. Proposals that would cross anything are
dropped. Lengths are in voxels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.topology import Mask
from ..geometry.vectors import Vector, dot, minus, unit
from ..jit import inlined, kernel
from .self_intersections import Numbers, crossing_owners
from .triangles import area_vector, at, corners

Borders = NDArray[np.uint8]

_TOLERANCE = 0.1  # a vertex's root mean square distance from the planes that it stands for
_MAX_SHIFT = 0.3  # of the surface, in one move
_MAX_EDGE = 24.0  # keeps triangles' boxes small, and so the search for crossings quick
_MAX_VALENCE = 64  # a vertex with more neighbours stays
_SLIVER = 0.03  # the least that a new triangle's height may be, over its longest side
_MIN_GAIN = 0.01  # the share of triangles that a round must remove for another to follow


def decimate(points: Points, faces: FaceArray, borders: Borders) -> FaceArray:
    """Fewer triangles on some of the same points.

    `borders` has a bit for each side of the enclosing box that a point lies on. Such points stay,
    and no new edge runs along a side, so that the meshes of neighbouring boxes still fit.
    """
    quadrics, is_exhausted = _quadrics(points, faces), np.zeros(len(points), np.bool_)
    while True:
        count = len(faces)
        both, owners, targets = _propose(points, faces, borders, quadrics, is_exhausted)
        crosses = crossing_owners(points, both, owners, count)
        faces = _accept(both, owners, count, np.where(crosses, -1, targets), quadrics, is_exhausted)
        if count - len(faces) <= _MIN_GAIN * count:
            return faces


@kernel
def _quadrics(points: Points, faces: FaceArray) -> NDArray[np.float64]:
    """(n, 4, 4) the sum of area × plane × plane over each vertex's faces."""
    quadrics = np.zeros((len(points), 4, 4))
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        vector = area_vector(a, b, c)
        normal = unit(vector)
        plane, area = (*normal, -dot(normal, a)), dot(normal, vector)
        for corner in range(3):
            for i in range(4):
                for j in range(4):
                    quadrics[faces[face, corner], i, j] += area * plane[i] * plane[j]
    return quadrics


@inlined
def _error(quadrics: NDArray[np.float64], u: Any, v: Any, p: Vector) -> Any:
    """The mean squared distance of p from the planes of two vertices."""
    point, total, area = (*p, 1.0), 0.0, 0.0
    for i in range(4):
        for j in range(4):
            total += (quadrics[u, i, j] + quadrics[v, i, j]) * point[i] * point[j]
    for i in range(3):
        area += quadrics[u, i, i] + quadrics[v, i, i]
    return total / area


@kernel
def _fans(faces: FaceArray, count: int) -> tuple[Numbers, Numbers]:
    """Where each vertex's rows start, and rows of: the next corner, the last corner, the face."""
    starts, fans = np.zeros(count + 2, np.int32), np.empty((faces.size, 3), np.int32)
    for vertex in faces.reshape(-1):
        starts[vertex + 2] += 1
    for k in range(count + 1):
        starts[k + 1] += starts[k]
    for face in range(len(faces)):
        a, b, c = at(faces, face)
        for vertex, following, last in ((a, b, c), (b, c, a), (c, a, b)):
            row = starts[vertex + 1]
            fans[row, 0], fans[row, 1], fans[row, 2] = following, last, face
            starts[vertex + 1] += 1
    return starts, fans


@kernel
def _propose(
    points: Points,
    faces: FaceArray,
    borders: Borders,
    quadrics: NDArray[np.float64],
    is_exhausted: Mask,
) -> tuple[FaceArray, Numbers, Numbers]:
    """The old faces and then the proposed ones, their owners, and where each vertex would go."""
    starts, fans = _fans(faces, len(points))
    both, count = np.empty((2 * len(faces), 3), np.int32), len(faces)
    both.reshape(-1)[: faces.size] = faces.reshape(-1)
    owners, targets = np.full(len(both), -1, np.int32), np.full(len(points), -1, np.int32)
    beside, costs = np.full(len(points), -1, np.int32), np.empty(_MAX_VALENCE)
    is_held = borders > 0
    for u in range(len(points)):
        first, end = starts[u], starts[u + 1]
        if is_held[u] or is_exhausted[u] or end - first > _MAX_VALENCE:
            continue
        is_exhausted[u] = True  # not tried again until its neighbourhood changes
        for row in range(first, end):
            v = fans[row, 0]
            error, edge = _error(quadrics, u, v, at(points, v)), minus(at(points, v), at(points, u))
            # Among equally good moves the shortest avoids slivers.
            costs[row - first] = error + 1e-4 * dot(edge, edge) if error < _TOLERANCE**2 else np.inf
            beside[v] = u
        for _ in range(first, end):
            best = 0
            for k in range(end - first):
                best = k if costs[k] < costs[best] else best
            if costs[best] == np.inf:
                break
            v, costs[best], shared = fans[first + best, 0], np.inf, 0
            for row in range(starts[v], starts[v + 1]):
                shared += beside[fans[row, 0]] == u
            # Two shared neighbours lie across the edge; a third would pinch the mesh.
            if (
                shared <= 2
                and not (borders[v] and _runs_along_side(borders, fans, first, end, v))
                and _keeps_shape(points, fans, first, end, u, v)
            ):
                targets[u] = v
                break
        if targets[u] >= 0:
            for row in range(first, end):
                a, b, face = at(fans, row)
                owners[face], is_held[a] = u, True
                if a != targets[u] and b != targets[u]:
                    both[count, 0], both[count, 1], both[count, 2] = targets[u], a, b
                    owners[count] = u
                    count += 1
    return both[:count], owners[:count], targets


@inlined
def _runs_along_side(borders: Borders, fans: Numbers, first: Any, end: Any, v: Any) -> bool:
    """Whether moving a fan's hub to v would lay a new edge or a triangle in a side of the box."""
    new_edges = 0
    for row in range(first, end):
        a, b, _ = at(fans, row)
        if a == v or b == v:
            new_edges -= borders[v] & borders[a + b - v] > 0
        elif borders[v] & borders[a] & borders[b]:
            return True
        new_edges += a != v and borders[v] & borders[a] > 0
    return new_edges > 0


@inlined
def _keeps_shape(points: Points, fans: Numbers, first: Any, end: Any, u: Any, v: Any) -> bool:
    """Whether u's triangles stay near, keep their facing and become no slivers."""
    here, there, is_fine = at(points, u), at(points, v), True
    for row in range(first, end):
        a, b, _ = at(fans, row)
        if a == v or b == v:
            continue
        p, q = at(points, a), at(points, b)
        old, new = area_vector(here, p, q), area_vector(there, p, q)
        longest, squared = _longest_squared(there, p, q), dot(new, new)
        least_shape = min(_SLIVER**2, dot(old, old) / _longest_squared(here, p, q) ** 2)
        is_fine = (
            longest < _MAX_EDGE**2
            and squared >= least_shape * longest**2
            and dot(old, new) > 0.4 * np.sqrt(dot(old, old) * squared)
            and dot(new, minus(here, there)) ** 2 < _MAX_SHIFT**2 * squared
        )
        if not is_fine:
            break
    return is_fine


@inlined
def _longest_squared(a: Vector, b: Vector, c: Vector) -> Any:
    ab, bc, ca = minus(b, a), minus(c, b), minus(a, c)
    return max(dot(ab, ab), dot(bc, bc), dot(ca, ca))


@kernel
def _accept(
    both: FaceArray,
    owners: Numbers,
    old: int,
    targets: Numbers,
    quadrics: NDArray[np.float64],
    is_exhausted: Mask,
) -> FaceArray:
    """The faces after every vertex that has a target has gone there."""
    for u, v in enumerate(targets):
        if v >= 0:
            for i in range(4):
                for j in range(4):
                    quadrics[v, i, j] += quadrics[u, i, j]
    faces, count = np.empty((old, 3), np.int32), 0
    for face, owner in enumerate(owners):
        if (owner >= 0 and targets[owner] >= 0) == (face >= old):
            for corner in range(3):
                faces[count, corner] = both[face, corner]
                is_exhausted[both[face, corner]] &= face < old
            count += 1
    return faces[:count]
