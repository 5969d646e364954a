"""Triangles that span a closed loop in space, without overhanging it."""

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.vectors import dot
from ..jit import inlined, kernel
from .triangles import area_vector, at

_MOST_CORNERS = 400  # the search for the least area takes time in the cube of this


def cap_of(loop: Points) -> FaceArray:
    """Triangles on a loop's n points. Index n stands for the mean of those points.

    A fan from the mean keeps the loop's symmetry, so it is used wherever none of its triangles
    turns over. Any other loop, such as an L or a C, gets the triangulation of least area.
    """
    spokes, corner = loop - loop.mean(axis=0), np.arange(len(loop), dtype=np.int32)
    areas = np.cross(spokes, np.roll(spokes, -1, axis=0))
    if (areas @ areas.sum(axis=0) >= 0).all():
        return np.stack([corner, np.full_like(corner, len(loop)), np.roll(corner, -1)], axis=1)
    ears, kept = _without_flat_corners(loop)
    return np.vstack([ears, kept[_least_area_triangles(loop[kept])]])


@inlined
def _area(points: Points, a: int, b: int, c: int) -> float:
    vector = area_vector(at(points, a), at(points, b), at(points, c))
    return float(np.sqrt(dot(vector, vector))) / 2


@kernel
def _without_flat_corners(loop: Points) -> tuple[FaceArray, NDArray[np.int32]]:
    """Cut off the corner of least area until few remain: those triangles, and the corners left."""
    count = len(loop)
    before, after = np.roll(np.arange(count), 1), np.roll(np.arange(count), -1)
    areas = np.array([_area(loop, before[k], k, after[k]) for k in range(count)])
    ears = np.empty((max(count - _MOST_CORNERS, 0), 3), np.int32)
    for ear in range(len(ears)):
        corner = areas.argmin()
        a, b = before[corner], after[corner]
        ears[ear, 0], ears[ear, 1], ears[ear, 2] = b, corner, a
        after[a], before[b], areas[corner] = b, a, np.inf
        areas[a], areas[b] = _area(loop, before[a], a, b), _area(loop, a, b, after[b])
    return ears, np.flatnonzero(areas < np.inf).astype(np.int32)


@kernel
def _least_area_triangles(loop: Points) -> FaceArray:
    """By dynamic programming: `least[a, b]` spans the corners from a to b, with `apex` on a-b."""
    count = len(loop)
    least, apex = np.zeros((count, count)), np.zeros((count, count), np.int64)
    for gap in range(2, count):
        for a in range(count - gap):
            b = a + gap
            least[a, b] = np.inf
            for k in range(a + 1, b):
                area = least[a, k] + least[k, b] + _area(loop, a, k, b)
                if area < least[a, b]:
                    least[a, b], apex[a, b] = area, k
    faces, chords = np.empty((count - 2, 3), np.int32), [(0, count - 1)]
    for face in range(len(faces)):
        a, b = chords.pop()
        faces[face, 0], faces[face, 1], faces[face, 2] = b, apex[a, b], a
        for start, end in ((a, apex[a, b]), (apex[a, b], b)):
            if end - start > 1:
                chords.append((start, end))
    return faces
