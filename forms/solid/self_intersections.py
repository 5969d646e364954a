"""Finding the triangles that make a mesh pass through itself.

Triangles are sorted into the cells of a uniform grid, and those that share a cell are compared.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..geometry.vectors import Vector, cross, dot, minus, unit
from ..jit import inlined, inner, kernel
from .triangles import area_vector, at, clipped, corners

Numbers = NDArray[np.int32]  # of vertices, faces or cells

# In voxels. Triangles this near count as crossing, so that rounding to float32 cannot join them.
_CLEARANCE = 0.002
_CELLS_PER_BOX = 0.3  # along the side of a triangle's box, on average
_FOLDED = -0.995  # the cosine between neighbours that lie on each other


def crossing_makers(points: Points, faces: Numbers, old: int) -> NDArray[np.bool_]:
    """A mark for each vertex that has made a triangle which crosses another.

    `faces` is (m, 5): each triangle's corners, and then the vertex that made it, or -1. None of
    `faces[:old]` cross each other, and no coordinate is negative.
    """
    normals, boxes = _normals_and_boxes(points, faces)
    scale = _CELLS_PER_BOX / (boxes[:, 3:].sum(dtype=float) - boxes[:, :3].sum(dtype=float))
    spans = (boxes * np.float32(scale * 3 * len(faces))).astype(np.int32)
    side, crosses = int(spans.max()) + 1, np.zeros(len(points) + 1, np.bool_)
    starts, members = _cells(spans, side)
    most = int(np.diff(starts).max())
    _mark(points, faces, old, normals, boxes, spans, side, starts, members, most, crosses)
    return crosses[:-1]


@kernel
def _normals_and_boxes(points: Points, faces: Numbers) -> tuple[Points, NDArray[np.float32]]:
    normals, boxes = np.empty((len(faces), 3)), np.empty((len(faces), 6), np.float32)
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        normals[face, 0], normals[face, 1], normals[face, 2] = unit(area_vector(a, b, c))
        for axis in range(3):
            boxes[face, axis] = max(min(a[axis], b[axis], c[axis]) - _CLEARANCE, 0)
            boxes[face, axis + 3] = max(a[axis], b[axis], c[axis]) + _CLEARANCE
    return normals, boxes


@kernel
def _mark(
    points: Points,
    faces: Numbers,
    old: int,
    normals: Points,
    boxes: NDArray[np.float32],
    spans: Numbers,
    side: int,
    starts: Numbers,
    members: Numbers,
    most: int,
    crosses: NDArray[np.bool_],
) -> None:
    near, leads = np.empty((6, most), np.float32), np.empty(most, np.int32)
    overlaps, others = np.empty(most, np.int32), np.empty(most, np.int32)
    for cell in range(side**3):
        first, count = starts[cell], starts[cell + 1] - starts[cell]
        if count < 2 or members[first + count - 1] < old:
            continue
        here = cell // side**2, cell // side % side, cell % side
        for k in range(count):
            face = members[first + k]
            for bound in range(6):
                near[bound, k] = boxes[face, bound]
            x, y, z = at(spans, face)
            leads[k] = (x == here[0]) | (y == here[1]) << 1 | (z == here[2]) << 2
            if face < old:
                continue
            x0, y0, z0, lead = near[0, k], near[1, k], near[2, k], leads[k]
            x1, y1, z1, found = near[3, k], near[4, k], near[5, k], 0
            for m in range(k):
                reaches = (near[3, m] >= x0) & (near[4, m] >= y0) & (near[5, m] >= z0)
                reaches &= (near[0, m] <= x1) & (near[1, m] <= y1) & (near[2, m] <= z1)
                # A pair shares many cells. In the first, one of its boxes starts on every axis.
                overlaps[m] = reaches & (leads[m] | lead == 7)
            for m in range(k):
                others[np.uint64(found)] = members[np.uint64(first + m)]
                found += overlaps[m]
            one, normal = at(faces, face), at(normals, face)
            p = corners(points, one)
            for m in range(found):
                other = np.uint64(others[m])
                two, other_normal = at(faces, other), at(normals, other)
                q = corners(points, two)
                is_apart = dot(normal, other_normal) > 0 and (
                    _is_beside(one, p, normal, two, q) or _is_beside(two, q, other_normal, one, p)
                )
                if not is_apart and _intersect(one, p, normal, two, q, other_normal):
                    crosses[faces[face, 3]] = crosses[faces[other, 3]] = True


@kernel
def _cells(spans: Numbers, side: int) -> tuple[Numbers, Numbers]:
    """Where each cell's list starts, and the lists of faces whose boxes reach it, in order."""
    starts, members = np.zeros(side**3 + 2, np.int32), np.empty(0, np.int32)
    for is_counting in (True, False):
        for face in range(len(spans)):
            for i in range(spans[face, 0], spans[face, 3] + 1):
                for j in range(spans[face, 1], spans[face, 4] + 1):
                    for k in range(spans[face, 2], spans[face, 5] + 1):
                        cell = (i * side + j) * side + k
                        if is_counting:
                            starts[cell + 2] += 1
                        else:
                            members[starts[cell + 1]] = face
                            starts[cell + 1] += 1
        if is_counting:
            for cell in range(len(starts) - 1):
                starts[cell + 1] += starts[cell]
            members = np.empty(starts[-1], np.int32)
    return starts[:-1], members


@inlined
def _inward(normal: Vector, start: Vector, end: Vector) -> tuple[Vector, Any]:
    """The direction from an edge into its triangle, and the clearance on the same scale."""
    inward = cross(normal, minus(end, start))
    return inward, _CLEARANCE * (abs(inward[0]) + abs(inward[1]) + abs(inward[2]))


@inlined
def _is_beside(one: Vector, p: Vector, normal: Vector, two: Vector, q: Vector) -> Any:
    """Whether `two` lies beyond an edge of `one`, but for that edge's ends. Most pairs do."""
    return (
        _is_beyond(one[0], one[1], p[0], p[1], normal, two, q)
        | _is_beyond(one[1], one[2], p[1], p[2], normal, two, q)
        | _is_beyond(one[2], one[0], p[2], p[0], normal, two, q)
    )


@inlined
def _is_beyond(i: Any, j: Any, a: Vector, b: Vector, normal: Vector, two: Vector, q: Vector) -> Any:
    inward, margin = _inward(normal, a, b)
    limit = dot(inward, a) - margin
    return (
        ((dot(inward, q[0]) < limit) | (two[0] == i) | (two[0] == j))
        & ((dot(inward, q[1]) < limit) | (two[1] == i) | (two[1] == j))
        & ((dot(inward, q[2]) < limit) | (two[2] == i) | (two[2] == j))
    )


@inlined
def _intersect(
    one: Vector, p: Vector, normal: Vector, two: Vector, q: Vector, other_normal: Vector
) -> Any:
    """Whether two triangles meet anywhere but in the corners or the edge that they share."""
    mine, theirs = _shared(one, two), _shared(two, one)
    if mine & (mine - 1):
        is_same_way = _turned(one, 7 - mine)[1] == _turned(two, 7 - theirs)[1]
        return mine == 7 or is_same_way or dot(normal, other_normal) < _FOLDED
    (a, b, c), (d, e, f) = _turned(p, mine), _turned(q, theirs)
    if _pierces(b, c, d, e, f, other_normal) or _pierces(e, f, a, b, c, normal):
        return True
    return not mine and (
        _pierces(a, b, d, e, f, other_normal)
        or _pierces(c, a, d, e, f, other_normal)
        or _pierces(d, e, a, b, c, normal)
        or _pierces(f, d, a, b, c, normal)
    )


@inlined
def _shared(one: Vector, two: Vector) -> Any:
    """A bit for each corner of `one` that `two` has too."""
    bits = 0
    for corner in range(3):
        vertex = one[corner]
        bits |= ((vertex == two[0]) | (vertex == two[1]) | (vertex == two[2])) << corner
    return bits


@inlined
def _turned(face: Vector, bit: Any) -> Vector:
    """The same triangle, starting from the corner of that bit."""
    a, b, c = face
    return (b, c, a) if bit == 2 else (c, a, b) if bit == 4 else (a, b, c)


@inner
def _pierces(p: Vector, q: Vector, a: Vector, b: Vector, c: Vector, normal: Vector) -> Any:
    """Whether a segment enters the thin prism around a triangle, even in the triangle's plane."""
    along = minus(q, p)
    height, climb = dot(normal, minus(p, a)), dot(normal, along)
    if min(height, height + climb) > _CLEARANCE or max(height, height + climb) < -_CLEARANCE:
        return False
    span = clipped(clipped((0.0, 1.0), _CLEARANCE + height, climb), _CLEARANCE - height, -climb)
    for start, end in ((a, b), (b, c), (c, a)):
        inward, margin = _inward(normal, start, end)
        span = clipped(span, margin + dot(inward, minus(p, start)), dot(inward, along))
        if span[0] > span[1]:
            return False
    return True
