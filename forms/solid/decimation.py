"""Decimation that never makes a clean mesh pass through itself.

Each round makes half-edge collapses, which slide a vertex onto a neighbour, by Garland and
Heckbert's quadric error. No two such vertices are adjacent, and a collapse is named for its vertex.
Only the last round's few triangles are searched for crossings. The collapses that made those are
undone, with all that built on them, until none is left. Lengths are in voxels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.topology import Mask
from ..geometry.vectors import Vector, dot, minus, unit
from ..jit import inlined, kernel
from .self_intersections import Numbers, crossing_makers
from .triangles import area_vector, at, corners

Borders = NDArray[np.uint8]
Quadrics = NDArray[np.float64]  # (n, 11) the ten terms of each, and its value at its own vertex
# (m, 5) each triangle's corners, the collapse that made it and the one that removed it, or -1
Round = NDArray[np.int32]
_MAKER, _REMOVER = 3, 4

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
    rounds = [np.full((len(faces), 5), -1, np.int32)]
    rounds[0][:, :3] = faces
    while len(rounds) == 1 or len(rounds[-1]) < (1 - _MIN_GAIN) * len(rounds[-2]):
        starts, fans = _fans(rounds[-1], len(points))
        rounds.append(_collapse(points, rounds[-1], starts, fans, borders, quadrics, is_exhausted))

    faces, checked, is_undone = rounds[-1], 0, np.zeros(len(points) + 1, np.bool_)
    while (crosses := crossing_makers(points, faces, checked)).any():
        restored = _undo(rounds, crosses, is_undone)
        kept = faces.compress(~is_undone.take(faces[:, _MAKER]), axis=0)
        faces, checked = np.concatenate([kept, *restored]), len(kept)
    return faces[:, :3]


def _undo(rounds: list[Round], chosen: Mask, is_undone: Mask) -> list[Round]:
    """Mark the chosen collapses as undone, and those that removed what they made. Returns the
    triangles that come back. `is_undone` has a last entry for -1, which stays false."""
    was_undone, restored = is_undone.copy(), []
    is_undone[:-1] |= chosen
    for faces in rounds:
        is_gone = is_undone.take(faces[:, _MAKER])
        is_undone[faces[is_gone.nonzero()[0], _REMOVER]] = True
        is_undone[-1] = False
        comes_back = (is_undone & ~was_undone).take(faces[:, _REMOVER]) & ~is_gone
        restored.append(faces[comes_back.nonzero()[0]])
    return restored


@kernel
def _quadrics(points: Points, faces: FaceArray) -> Quadrics:
    """The sum of area × squared distance from the plane, over each vertex's faces."""
    quadrics = np.zeros((len(points), 11))
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        vector = area_vector(a, b, c)
        x, y, z = normal = unit(vector)
        w, area = -dot(normal, a), dot(normal, vector)
        terms = x * x, y * y, z * z, w * w, x * y, x * z, y * z, x * w, y * w, z * w
        for corner in range(3):
            for k in range(10):
                quadrics[np.uint64(faces[face, corner]), k] += area * terms[k]
    return quadrics


@inlined
def _value(q: Quadrics, u: Any, p: Vector) -> Any:
    x, y, z = p
    squares = q[u, 0] * x * x + q[u, 1] * y * y + q[u, 2] * z * z + q[u, 3]
    mixed = (q[u, 4] * y + q[u, 5] * z + q[u, 7]) * x + (q[u, 6] * z + q[u, 8]) * y + q[u, 9] * z
    return squares + 2 * mixed


@inlined
def _error(q: Quadrics, u: Any, v: Any, p: Vector) -> Any:
    """The mean squared distance of v, which lies at p, from the planes of u and v."""
    area = (q[u, 0] + q[u, 1] + q[u, 2]) + (q[v, 0] + q[v, 1] + q[v, 2])
    return (_value(q, u, p) + q[v, 10]) / area


@kernel
def _fans(faces: Round, count: int) -> tuple[Numbers, Numbers]:
    """Where each vertex's rows start, and rows of: the next corner, the last corner, the face."""
    starts, fans = np.zeros(count + 2, np.int32), np.empty((3 * len(faces), 3), np.int32)
    for face in range(len(faces)):
        for corner in range(3):
            starts[np.uint64(faces[face, corner] + 2)] += 1
    for k in range(count + 1):
        starts[k + 1] += starts[k]
    for face in range(len(faces)):
        a, b, c = at(faces, face)
        for vertex, following, last in ((a, b, c), (b, c, a), (c, a, b)):
            row = np.uint64(starts[np.uint64(vertex + 1)])
            fans[row, 0], fans[row, 1], fans[row, 2] = following, last, face
            starts[np.uint64(vertex + 1)] += 1
    return starts, fans


@kernel
def _collapse(
    points: Points,
    faces: Round,
    starts: Numbers,
    fans: Numbers,
    borders: Borders,
    quadrics: Quadrics,
    is_exhausted: Mask,
) -> Round:
    """The next round's triangles. This round's get their removers."""
    after, count = np.empty_like(faces), 0
    targets, beside = np.full(len(points), -1, np.int32), np.full(len(points), -1, np.int32)
    is_held, costs = np.zeros(len(points), np.bool_), np.empty(_MAX_VALENCE)
    for u in range(len(points)):
        first, end = starts[u], starts[u + 1]
        if is_exhausted[u] | is_held[u] | (borders[u] > 0) | (not 3 <= end - first <= _MAX_VALENCE):
            continue
        is_exhausted[u] = True  # not tried again until its neighbourhood changes
        for k in range(end - first):
            v = at(fans, first + k)[0]
            error, edge = _error(quadrics, u, v, at(points, v)), minus(at(points, v), at(points, u))
            # Among equally good moves the shortest avoids slivers.
            costs[k] = error + 1e-4 * dot(edge, edge) if error < _TOLERANCE**2 else np.inf
            beside[v] = u
        for _ in range(first, end):
            best, least = 0, np.inf
            for k in range(end - first):
                best = k if costs[k] < least else best
                least = min(least, costs[k])
            if least == np.inf:
                break
            v, costs[best] = at(fans, first + best)[0], np.inf
            if (
                _keeps_shape(points, fans, first, end, u, v)
                and not _pinches(starts, fans, targets, beside, u, v)
                and not (borders[v] and _runs_along_side(borders, fans, first, end, v))
            ):
                targets[u] = v
                break
        v = targets[u]
        if v < 0:
            continue
        quadrics[v, 10] += _value(quadrics, u, at(points, v))
        for k in range(10):
            quadrics[v, k] += quadrics[u, k]
        for row in range(first, end):
            a, b, face = at(fans, row)
            faces[face, _REMOVER], is_held[a], is_exhausted[a] = u, True, False
            if a != v and b != v:
                count = _append(after, count, (v, a, b), u)
    for face in range(len(faces)):
        if faces[face, _REMOVER] < 0:
            count = _append(after, count, at(faces, face), faces[face, _MAKER])
    return after[:count]


@inlined
def _append(faces: Round, count: int, face: Vector, maker: Any) -> int:
    row = np.uint64(count)
    faces[row, 0], faces[row, 1], faces[row, 2] = face
    faces[row, _MAKER], faces[row, _REMOVER] = maker, -1
    return count + 1


@inlined
def _pinches(
    starts: Numbers, fans: Numbers, targets: Numbers, beside: Numbers, u: Any, v: Any
) -> bool:
    """Whether u and v share a neighbour besides the two across their edge.

    The fans are those from before this round, whose collapses have given v new neighbours.
    """
    left = right = -1
    for row in range(starts[u], starts[u + 1]):
        a, b, _ = at(fans, row)
        left = b if a == v else left
        right = a if b == v else right
    pinches = False
    for row in range(starts[v], starts[v + 1]):
        w = at(fans, row)[0]
        if targets[w] == v:
            for other in range(starts[w], starts[w + 1]):
                x = at(fans, other)[0]
                pinches |= (beside[x] == u) & (x != left) & (x != right) & (x != v)
        else:
            x = w if targets[w] < 0 else targets[w]
            pinches |= (beside[x] == u) & (x != left) & (x != right)
    return pinches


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
