"""What happens at the rim of an open cage."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from .topology import Indices, Topology

_FLAT = 1e-5  # in cage radii


class Boundary(StrEnum):
    FREE = "free"  # a smooth curve, whose corners move
    CORNERS = "corners"  # a smooth curve through the cage's corners
    FIXED = "fixed"  # stays in place, and the surface stays inside the boundary planes


def boundary_planes(points: NDArray[np.float64], mesh: Topology) -> NDArray[np.float64]:
    """Rows q such that the cage lies where q·p ≤ 1, for (n, 3) points centred on their mean.

    A flat loop that the surface leaves steeply, like a column's foot, gives its own plane.
    Any other loop, like a panel's rim, gives an upright plane through each of its edges.
    Planes that would cut the cage are left out.
    """
    here = points[mesh.corner_vertex]
    face_centre = np.add.reduceat(here, mesh.face_start[:-1]) / np.diff(mesh.face_start)[:, None]
    planes: list[NDArray[np.float64]] = []
    for loop in boundary_loops(mesh):
        start, end = here[loop], here[mesh.following[loop]]
        normal = _unit(np.cross(start, end).sum(axis=0))
        along = _unit(end - start)
        inward = face_centre[mesh.corner_face[loop]] - start
        inward = _unit(inward - along * (inward * along).sum(axis=1, keepdims=True))
        is_flat = np.ptp(start @ normal) < _FLAT
        is_steep = np.abs(inward @ normal).mean() > np.sqrt(0.5)
        if is_flat and is_steep:
            normals, through = normal[None], start[:1]
        else:
            normals, through = _unit(np.cross(along, normal)), start
        for direction, offset in zip(normals, (normals * through).sum(axis=1), strict=True):
            if abs(offset) < _FLAT:
                continue
            plane = direction / offset
            is_new = not planes or np.abs(np.array(planes) - plane).max(axis=1).min() > 1e-9
            if is_new and (points @ plane).max() < 1 + _FLAT / abs(offset):
                planes.append(plane)
    return np.array(planes).reshape(-1, 3)


def squeezed_directions(planes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The projection onto the planes' normals: a panel is squeezed in its plane, not in depth."""
    if not len(planes):
        return np.zeros((3, 3))
    return np.asarray(np.linalg.pinv(planes, rcond=1e-4) @ planes)


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def boundary_loops(mesh: Topology) -> list[Indices]:
    """The half-edges around each opening, in order."""
    leaving = {int(mesh.corner_vertex[c]): int(c) for c in np.flatnonzero(mesh.twin < 0)}
    loops = []
    while leaving:
        loop = [leaving.popitem()[1]]
        while (vertex := int(mesh.corner_vertex[mesh.following[loop[-1]]])) in leaving:
            loop.append(leaving.pop(vertex))
        loops.append(np.array(loop))
    return loops
