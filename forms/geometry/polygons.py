"""Array operations on lists of polygons, which need not make a manifold."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .topology import Indices, Topology, topology_of

Points = NDArray[np.float64]  # (n, 3)
Faces = list[list[int]]  # each face's vertices, counter-clockwise seen from outside
FaceArray = NDArray[np.int32]  # the same for faces of one size: (m, 3) or (m, 4)


def tables_of(faces: Sequence[Sequence[int]]) -> Topology:
    """The faces' index tables. `twin` has a meaning only on edges with up to two faces."""
    corner_vertex = np.fromiter(chain.from_iterable(faces), np.int64)
    return topology_of(corner_vertex, np.fromiter(map(len, faces), np.int64, len(faces)))


def faces_of(mesh: Topology, corner_vertex: Indices) -> Faces:
    """The mesh's faces, with those numbers at their corners."""
    corners = corner_vertex.tolist()
    return [corners[start:end] for start, end in pairwise(mesh.face_start.tolist())]


def triangles_of(quads: FaceArray) -> FaceArray:
    """Each quad as two triangles, cut from its first corner to its third."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def ends_of(mesh: Topology) -> tuple[Indices, Indices]:
    """The vertices at which each half-edge starts and ends."""
    return mesh.corner_vertex, mesh.corner_vertex[mesh.following]


def area_vectors(vertices: Points, mesh: Topology) -> Points:
    """Each face's normal, as long as its area."""
    start, end = ends_of(mesh)
    origin = vertices[start[mesh.face_start[mesh.corner_face]]]
    fan = np.cross(vertices[start] - origin, vertices[end] - origin)
    return np.asarray(np.add.reduceat(fan, mesh.face_start[:-1]) / 2)


def components(count: int, first: Indices, second: Indices) -> Indices:
    """A label for each of `count` things, shared by those that the pairs link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def row_labels(*columns: NDArray[Any]) -> Indices:
    """A label for each row, shared by equal rows."""
    order = np.lexsort(columns[::-1])
    labels = np.zeros(len(order), np.int64)
    labels[order[1:]] = np.any([np.diff(column[order]) != 0 for column in columns], axis=0).cumsum()
    return labels


def sharing(labels: Indices) -> Indices:
    """How many entries have each entry's label."""
    return np.bincount(labels)[labels]


def box_of(points: NDArray[Any]) -> NDArray[Any]:
    """(2, 3) the lowest and the highest corner. NumPy is far quicker along one axis at a time."""
    return np.array([(axis.min(), axis.max()) for axis in points.T]).T
