"""Index tables of a polygon mesh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Topology(NamedTuple):
    """A corner is one face's use of one vertex, and also the half-edge that leaves it."""

    face_start: Indices  # (faces + 1,) where each face's corners begin
    corner_vertex: Indices  # (corners,)
    corner_face: Indices
    corner_edge: Indices
    following: Indices  # the next corner of the same face
    preceding: Indices
    twin: Indices  # the opposite half-edge, or -1 on a boundary
    edge_corner: Indices  # (edges,) one half-edge of each edge


def topology_of(corner_vertex: Indices, face_sizes: Indices) -> Topology:
    """Build the tables of an oriented manifold mesh."""
    face_start = np.concatenate([[0], np.cumsum(face_sizes)])
    corners = np.arange(len(corner_vertex))
    following = corners + 1
    following[face_start[1:] - 1] = face_start[:-1]
    preceding = np.empty_like(following)
    preceding[following] = corners

    ends = np.sort([corner_vertex, corner_vertex[following]], axis=0)
    _, edge_corner, corner_edge = np.unique(
        ends[0] * (corner_vertex.max() + 1) + ends[1], return_index=True, return_inverse=True
    )
    second = corners[edge_corner[corner_edge] != corners]
    twin = np.full_like(corners, -1)
    twin[second] = edge_corner[corner_edge[second]]
    twin[twin[second]] = second

    corner_face = np.repeat(np.arange(len(face_sizes)), face_sizes)
    return Topology(
        face_start, corner_vertex, corner_face, corner_edge, following, preceding, twin, edge_corner
    )


def quad_topology(quads: Indices) -> Topology:
    """The tables of an (n, 4) array of quads."""
    return topology_of(quads.ravel(), np.full(len(quads), 4))


def refined_quads(mesh: Topology) -> Indices:
    """The quad that one level makes at each corner: vertex, edge, face and edge point.

    New points are numbered vertex points first, then edge points, then face points.
    """
    first_edge_point = mesh.corner_vertex.max() + 1
    edge_point = first_edge_point + mesh.corner_edge
    face_point = first_edge_point + len(mesh.edge_corner) + mesh.corner_face
    return np.stack([mesh.corner_vertex, edge_point, face_point, edge_point[mesh.preceding]], 1)
