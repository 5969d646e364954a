"""T-junctions: open edges that end part of the way along another."""

from collections import defaultdict
from itertools import chain, pairwise

import numpy as np

from ...geometry.polygons import Faces, Points, ends_of, row_labels, sharing
from ...geometry.topology import Indices, Topology

_MAX_CANDIDATES = 3_000_000  # a heap of long, loose slivers has far more, and no cracks to close


def t_junctions(
    vertices: Points, mesh: Topology, position: Indices, tolerance: float
) -> dict[int, list[int]]:
    """For each open half-edge that others run along, their vertices on it, in order."""
    from scipy.spatial import KDTree

    corner = np.flatnonzero(sharing(mesh.corner_edge) == 1)
    start, end = (ends[corner] for ends in ends_of(mesh))
    is_alone = sharing(row_labels(*np.sort([position[start], position[end]], axis=0))) == 1
    corner, start, end = corner[is_alone], start[is_alone], end[is_alone]
    tip, tail = np.r_[start, end], np.r_[end, start]
    side = vertices[end] - vertices[start]
    length = np.linalg.norm(side, axis=1)

    tree, middle = KDTree(vertices[tip]), vertices[start] + side / 2
    reach = (length / 2 - tolerance).clip(0)
    counts = tree.query_ball_point(middle, reach, return_length=True) * (reach > 0)
    edge = np.argsort(counts, kind="stable")
    edge = edge[(counts[edge] > 0) & (counts[edge].cumsum() <= _MAX_CANDIDATES)]
    near = np.fromiter(chain.from_iterable(tree.query_ball_point(middle[edge], reach[edge])), int)
    edge = edge.repeat(counts[edge])

    for ends in (tip, tail):  # both lie on the edge's line
        offset = vertices[ends[near]] - vertices[start[edge]]
        is_on = np.linalg.norm(np.cross(offset, side[edge]), axis=1) <= tolerance * length[edge]
        edge, near = edge[is_on], near[is_on]
    is_other = mesh.corner_face[corner[edge]] != mesh.corner_face[np.tile(corner, 2)[near]]
    edge, vertex = edge[is_other], tip[near[is_other]]
    along = ((vertices[vertex] - vertices[start[edge]]) * side[edge]).sum(axis=1)
    found: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for k in np.lexsort([vertex, along]).tolist():
        found[int(corner[edge[k]])].setdefault(position[vertex[k]], int(vertex[k]))
    return {key: list(places.values()) for key, places in found.items()}


def with_vertices(
    mesh: Topology, added: dict[int, list[int]], *, keep_whole: bool = False
) -> Faces:
    """The faces with those vertices after those corners.

    A triangle that gains them on one side is cut into triangles, so that it can still be joined.
    """
    corners, faces = mesh.corner_vertex.tolist(), []
    for start, end in pairwise(mesh.face_start.tolist()):
        grown = [corner for corner in range(start, end) if corner in added]
        if end - start == 3 and len(grown) == 1 and not keep_whole:
            (k,) = grown
            side = corners[k], *added[k], corners[mesh.following[k]]
            faces += [[corners[mesh.preceding[k]], *ends] for ends in pairwise(side)]
        else:
            faces.append([v for k in range(start, end) for v in (corners[k], *added.get(k, ()))])
    return faces
