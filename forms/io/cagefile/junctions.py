"""Parting a mesh where more than two faces share an edge, or sheets share a vertex.

A junction is such an edge. A piece is the faces that hang together by other edges. At each
junction the faces are paired, and a vertex then gets a copy for each fan of faces around it.
"""

from collections import Counter
from itertools import compress

import numpy as np

from ...geometry.polygons import (
    Faces,
    Points,
    area_vectors,
    components,
    ends_of,
    faces_of,
    row_labels,
    sharing,
    tables_of,
)
from ...geometry.topology import Indices, Mask, Topology
from .cracks import with_vertices
from .winding import twisted

_MAX_FLAP = 2  # faces
_COINCIDENT = 1e-3  # radians between two faces that lie on each other
_NEIGHBOURS = 3  # how far round a junction a face looks for its partner


def bodies(mesh: Topology, corners: Mask | slice = slice(None)) -> Indices:
    """A label for each face, shared by those that hang together by those corners' edges."""
    first = mesh.corner_face[mesh.edge_corner[mesh.corner_edge]]
    return components(len(mesh.face_start) - 1, mesh.corner_face[corners], first[corners])


def without_flaps(faces: Faces, is_two_sided: Mask, mended: Counter[str]) -> Faces:
    """Given one side of each two-sided face: drop flaps, and give walls their other side back.

    A wall is a two-sided piece with junctions all round, which two solids have in common.
    """
    mesh = tables_of(faces)
    piece = bodies(mesh, (meeting := sharing(mesh.corner_edge)) == 2)
    is_spare = ~_any(piece, ~is_two_sided) & _any(bodies(mesh), ~is_two_sided)
    is_spare &= _any_corner(mesh, piece, meeting > 2)
    is_spare &= ~_any_corner(mesh, piece, (meeting > 2) & (_own_faces(mesh, piece) > 1))
    is_open = _any_corner(mesh, piece, meeting == 1)
    is_flap = is_spare & is_open & (sharing(piece) <= _MAX_FLAP)
    mended["flap"] += len(set(piece[is_flap]))
    backs = [face[:1] + face[:0:-1] for face in compress(faces, is_spare & ~is_open)]
    return [*compress(faces, ~is_flap), *backs]


def parted(
    vertices: Points, faces: Faces, mended: Counter[str], *, may_cut: bool
) -> tuple[Points, Faces]:
    """A manifold mesh. `may_cut` also opens a one-sided surface where its winding clashes."""
    mesh = tables_of(faces)
    meeting = sharing(mesh.corner_edge)
    twin = np.where(meeting == 2, mesh.twin, -1)
    if (meeting > 2).any():
        piece = bodies(mesh, meeting == 2)
        is_open = _any_corner(mesh, piece, meeting == 1)
        _pair(vertices, mesh, piece, is_open, twin)
        is_left = ~_any_corner(mesh, piece, (meeting > 2) & (twin >= 0))
        is_wall = is_left & ~is_open & _any_corner(mesh, piece, meeting > 2)
        if is_wall.any() and not is_wall.all():
            mended["spare"] += int(is_wall.sum())
            return parted(vertices, list(compress(faces, ~is_wall)), mended, may_cut=True)
        mended["junction"] += len(np.unique(mesh.corner_edge[meeting > 2]))
    if may_cut or (meeting > 2).any():
        is_twisted = twisted(mesh._replace(twin=twin))
        mended["twist"] += int(is_twisted.sum()) // 2
        twin[is_twisted] = -1

    start, end = ends_of(mesh)
    here = np.flatnonzero(twin >= 0)
    there = np.array([twin[here], mesh.following[twin[here]]])
    there = np.where(start[twin[here]] == start[here], there, there[::-1])
    fan = components(len(start), np.r_[here, mesh.following[here]], there.ravel())
    vertex = np.zeros(fan.max() + 1, np.int64)
    vertex[fan] = start
    is_pinched = np.bincount(vertex, minlength=len(vertices)) > 1
    if not is_pinched.any() and meeting.max() <= 2 and (twin[meeting == 2] >= 0).all():
        return vertices, faces
    is_pinched[start[meeting > 2]] = is_pinched[end[meeting > 2]] = False
    mended["pinch"] += int(is_pinched.sum())
    vertices, mesh = vertices[vertex], mesh._replace(corner_vertex=fan)

    # Edges that were parted may still have both ends in common. A vertex halfway tells them apart.
    start, end = ends_of(mesh)
    edge = np.where(twin < 0, np.arange(len(twin)), np.minimum(np.arange(len(twin)), twin))
    doubled = np.flatnonzero(sharing(row_labels(*np.sort([start, end], axis=0))) > sharing(edge))
    if not len(doubled):
        return vertices, faces_of(mesh, fan)
    firsts, number = np.unique(edge[doubled], return_inverse=True)
    added = {int(k): [len(vertices) + int(new)] for k, new in zip(doubled, number, strict=True)}
    middles = (vertices[start[firsts]] + vertices[end[firsts]]) / 2
    return np.vstack([vertices, middles]), with_vertices(mesh, added, keep_whole=True)


def _pair(vertices: Points, mesh: Topology, piece: Indices, is_open: Mask, twin: Indices) -> None:
    """Enter in `twin` which half-edges of each junction belong together."""
    corner = np.flatnonzero(sharing(mesh.corner_edge) > 2)
    start, end = (ends[corner] for ends in ends_of(mesh))
    edge, face = mesh.corner_edge[corner], mesh.corner_face[corner]
    areas = area_vectors(vertices, mesh)
    sign = np.where(start < end, 1, -1)
    axis = sign[:, None] * (vertices[end] - vertices[start])
    inward = np.cross(areas[face], sign[:, None] * axis)
    zero = np.cross(axis, np.eye(3)[np.abs(axis).argmin(axis=1)])
    sine, cosine = (np.cross(axis, zero) * inward).sum(axis=1), (zero * inward).sum(axis=1)
    angle = np.arctan2(sine, cosine * np.linalg.norm(axis, axis=1))

    order, meeting = np.lexsort([angle, edge]), sharing(edge)
    first = np.searchsorted(edge[order], edge[order])
    steps = np.arange(len(order)) - first + np.arange(1, _NEIGHBOURS + 1)[:, None]
    one = np.tile(order, _NEIGHBOURS)
    other = order[(first + steps % meeting[order]).astype(np.int64)].ravel()
    one, other = one[one != other], other[one != other]

    # The angle between two faces through the solid that they bound, if they are wound alike.
    corners = vertices[mesh.corner_vertex[mesh.face_start[:-1]]]
    outward = 1 if ((corners - corners.mean(axis=0)) * areas).sum() >= 0 else -1
    wedge = (outward * sign[one] * (angle[one] - angle[other])) % (2 * np.pi)
    bend, clash = np.abs(wedge - np.pi), sign[one] == sign[other]
    open_count = is_open[face[one]].astype(int) + is_open[face[other]]
    is_own = (piece[face[one]] == piece[face[other]]) & (_own_faces(mesh, piece)[corner[one]] == 2)
    # Touching solids each keep their own wedge. An odd face among them is a wall inside the skin.
    closed = np.bincount(edge, ~is_open[face])[edge[one]]
    cost = np.where(clash | (open_count > 0), bend, np.where(closed % 2, -wedge, wedge))
    ranked = np.lexsort([cost, clash, open_count, ~is_own])
    ranked = ranked[(is_own | (bend < np.pi - _COINCIDENT))[ranked]]
    for a, b in zip(corner[one[ranked]].tolist(), corner[other[ranked]].tolist(), strict=True):
        if twin[a] < 0 and twin[b] < 0:
            twin[a], twin[b] = b, a


def _own_faces(mesh: Topology, piece: Indices) -> Indices:
    """For each corner, how many faces its piece has on its edge."""
    return sharing(row_labels(mesh.corner_edge, piece[mesh.corner_face]))


def _any(group: Indices, holds: Mask) -> Mask:
    """For each face, whether that holds of any face in its group."""
    return np.bincount(group, holds)[group] > 0


def _any_corner(mesh: Topology, piece: Indices, holds: Mask) -> Mask:
    return _any(piece, np.logical_or.reduceat(holds, mesh.face_start[:-1]))
