"""Faces that pass twice through a vertex. Exporters write a polygon with a hole that way."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.manifold import point_text
from ...geometry.polygons import Faces, Points, area_vectors, tables_of

_MAX_CORNERS = 5000  # of a polygon with holes, since the work grows with their square
_STRAIGHT = 1e-6  # radians


def simple_polygons(vertices: Points, face: list[int]) -> Faces:
    """The face's loops, or convex polygons that cover it if a loop is a hole in another."""
    if len(set(face)) == len(face):
        return [face]
    if len(loops := _loops(face)) < 2:
        return loops
    areas = area_vectors(vertices, tables_of(loops))
    normal = areas[np.linalg.norm(areas, axis=1).argmax()]
    if (areas @ normal >= 0).all():
        return loops
    along = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    across = np.cross(normal / np.linalg.norm(normal), along)
    flat = (vertices[face] - vertices[face[0]]) @ (along + 1j * across)
    pieces = list(_convex(flat)) if len(face) <= _MAX_CORNERS else [None]
    if any(piece is None for piece in pieces):
        raise VenustasError(
            f"the face at {point_text(vertices[face[0]])} crosses itself, or has holes and over "
            f"{_MAX_CORNERS:,} corners; cut it into simple polygons"
        )
    return [loop for piece in pieces for loop in _loops(np.array(face)[piece].tolist())]


def _loops(face: list[int]) -> Faces:
    """Each loop once, and none of those that only go there and back."""
    loops: dict[frozenset[int], list[int]] = {}
    path: dict[int, int] = {}  # each vertex's place on it
    for vertex in [*face, face[0]]:
        if vertex in path:
            loop = [path.popitem()[0] for _ in range(len(path) - path[vertex])][::-1]
            loops.setdefault(frozenset(loop), loop)
        path[vertex] = len(path)
    return [loop for loop in loops.values() if len(loop) > 2]


def _convex(points: NDArray[np.complex128]) -> Iterator[NDArray[np.int64] | None]:
    """Cut from each hollow corner to the nearest corner in sight. None where there is none."""
    waiting = [np.arange(len(points))]
    while waiting:
        here = points[ring := waiting.pop()]
        ahead, behind = np.roll(here, -1) - here, np.roll(here, 1) - here
        opening = _turn(ahead, behind)
        if opening[k := int(opening.argmax())] < np.pi + _STRAIGHT:
            yield ring
            continue
        rays = here - here[k]
        out, back = _turn(ahead[k], rays), _turn(ahead, -rays)
        is_inside = (np.minimum(out, back) > _STRAIGHT) & (rays != 0)
        is_inside &= np.minimum(opening[k] - out, opening - back) > _STRAIGHT
        # A cut that leaves no hollow corner here is the best, however long.
        is_enough = np.maximum(out, opening[k] - out) < np.pi + _STRAIGHT
        order = np.lexsort([np.abs(rays), ~is_enough])
        end = next((j for j in order[is_inside[order]] if _is_in_sight(rays / rays[j])), None)
        if end is None:
            yield None
            return
        first, last = sorted((k, int(end)))
        waiting += [ring[first : last + 1], np.r_[ring[last:], ring[: first + 1]]]


def _turn(start: NDArray[np.complex128], end: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.asarray(np.angle(end * np.conj(start)) % (2 * np.pi))


def _is_in_sight(ring: NDArray[np.complex128]) -> bool:
    """Whether the polygon's outline stays clear of the line from 0 to 1."""
    start, end = ring, np.roll(ring, -1)
    meets = (start.imag * end.imag <= 0) & (start.imag != end.imag)
    start, end = start[meets], end[meets]
    at = start.real + (end - start).real * start.imag / (start - end).imag
    return not (np.abs(at - 0.5) < 0.5 - _STRAIGHT).any()
