"""Mending what exporters do to a mesh: split seams, repeated or collapsed faces, mixed winding."""

from collections.abc import Sequence
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..manifold import place
from ..topology import Indices, Topology, topology_of

Points = NDArray[np.float64]
Faces = list[list[int]]

# Of the mesh's size: what a modeller's own arithmetic may leave between two copies of a vertex.
_NOISE = 1e-6
# An open part is a bowl if its opening is less than this share of its area. A hemisphere has 0.5.
_MAX_BOWL_OPENING = 0.6


def mesh_of(faces: Faces) -> Topology:
    """The faces' index tables. `twin` has a meaning only on edges with up to two faces."""
    sizes = np.fromiter(map(len, faces), np.int64, len(faces))
    return topology_of(np.fromiter(chain.from_iterable(faces), np.int64), sizes)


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


def tolerance_of(vertices: Points, faces: Faces) -> float:
    """How far apart two copies of a point may be, given the digits that the file kept."""
    points = vertices[np.fromiter(chain.from_iterable(faces), np.int64)]
    values = np.unique(np.abs(points))
    decade = 10 ** np.floor(np.log10(np.maximum(values, 1e-30)))
    step = 0.0
    for grid in chain(10.0 ** -np.arange(4, 10), (decade / 10**k for k in range(5, 9))):
        if (np.abs(values - np.round(values / grid) * grid) <= 1e-15 * values).all():
            step = max(step, float(np.max(grid)))
    if (np.abs(values - values.astype(np.float32)) <= step).all():
        step = max(step, float(np.spacing(np.float32(values[-1]))))
    # Round numbers look like few digits, and parts far apart like one large mesh. Edges cap both.
    ends = vertices[[face[:2] for face in faces]]
    edges = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    ceiling = 0.01 * float(np.median(edges[edges > 0])) if edges.any() else np.inf
    return min(max(_NOISE * _size(points), 2 * step), ceiling)


def mended(
    vertices: Points, faces: Faces, parts: Sequence[int] | None, tolerance: float
) -> tuple[Points, Faces]:
    """One vertex to a place along seams, no spare faces, and outward winding.

    `parts` numbers each face's object. Faces keep their order and their first corner, and unused
    vertices remain. Only open edges are welded, so closed objects that touch stay apart.
    """
    from scipy.spatial import KDTree

    mesh = mesh_of(faces)
    # Sorted, so that the copy which a weld keeps does not depend on the file's order.
    used = np.unique(mesh.corner_vertex)
    used = used[np.lexsort(vertices[used].T)]
    number = np.zeros(len(vertices), np.int64)
    number[used] = np.arange(len(used))
    vertices, mesh = vertices[used], mesh._replace(corner_vertex=number[mesh.corner_vertex])

    spot = row_labels(*vertices.T)
    spots = vertices[np.unique(spot, return_index=True)[1]]
    near = KDTree(spots).query(spots, k=8, distance_upper_bound=tolerance or 1.0)[1]
    found = near < len(spots)
    spot = components(len(spots), np.nonzero(found)[0], near[found])[spot]

    start, end = _ends(mesh)
    lengths = np.linalg.norm(vertices[start] - vertices[end], axis=1)
    is_short = lengths <= min(tolerance, _NOISE * _size(vertices))
    faces = _welded(mesh, start[is_short], end[is_short])
    faces = [f if len(set(f)) == len(f) else _without_repeats(f) for f in faces]
    part = np.zeros(len(faces), np.int64) if parts is None else np.array(parts)
    faces, part = _kept(faces, part, np.array([len(face) > 2 for face in faces]))
    faces, part = _kept(faces, part, ~_stray_slivers(vertices, mesh_of(faces), spot))

    # Each object is closed up alone first, in case it only touches the next.
    for across in (False, True)[: 1 + bool(np.ptp(part))]:
        part = part * (not across)
        mesh = mesh_of(faces)
        if not (is_new := _first_copies(mesh, spot, part)).all():
            faces, part = _kept(faces, part, is_new)
            mesh = mesh_of(faces)
        faces = _welded(mesh, *_seams(vertices, mesh, spot, part, refuse_junctions=not across))
    return vertices, _turned_outward(vertices, faces)


def in_canonical_order(vertices: Points, faces: Faces) -> tuple[Points, Faces]:
    """The used vertices and the faces, in an order that depends on the shape alone."""
    mesh = mesh_of(faces)
    used = np.unique(mesh.corner_vertex)
    # Where objects touch, the neighbours tell two vertices in one place apart.
    lowest = np.full_like(vertices, np.inf)
    np.minimum.at(lowest, mesh.corner_vertex, vertices[_ends(mesh)[1]])
    used = used[np.lexsort(np.hstack([vertices, lowest])[used].T[::-1])]
    number = np.zeros(len(vertices), np.int64)
    number[used] = np.arange(len(used))
    faces = _faces_of(mesh, number[mesh.corner_vertex])
    return vertices[used], sorted(f[(k := f.index(min(f))) :] + f[:k] for f in faces)


def _size(points: Points) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _ends(mesh: Topology) -> tuple[Indices, Indices]:
    return mesh.corner_vertex, mesh.corner_vertex[mesh.following]


def _faces_of(mesh: Topology, corner_vertex: Indices) -> Faces:
    corners = corner_vertex.tolist()
    return [corners[start:end] for start, end in pairwise(mesh.face_start.tolist())]


def _sharing(labels: Indices) -> Indices:
    """How many entries have each entry's label."""
    return np.bincount(labels)[labels]


def _welded(mesh: Topology, first: Indices, second: Indices) -> Faces:
    """The faces, with each group of paired vertices replaced by its lowest."""
    group = components(int(mesh.corner_vertex.max()) + 1, first, second)
    return _faces_of(mesh, np.unique(group, return_index=True)[1][group[mesh.corner_vertex]])


def _without_repeats(face: list[int]) -> list[int]:
    return [vertex for vertex, after in pairwise([*face, face[0]]) if vertex != after]


def _kept(faces: Faces, part: Indices, keep: NDArray[np.bool_]) -> tuple[Faces, Indices]:
    if not keep.any():
        raise VenustasError("none of the faces has an area; check the export's scale and precision")
    return list(compress(faces, keep.tolist())), part[keep]


def _area_vectors(vertices: Points, mesh: Topology) -> Points:
    start, end = _ends(mesh)
    origin = vertices[start[mesh.face_start[mesh.corner_face]]]
    fan = np.cross(vertices[start] - origin, vertices[end] - origin)
    return np.asarray(np.add.reduceat(fan, mesh.face_start[:-1]) / 2)


def _stray_slivers(vertices: Points, mesh: Topology, spot: Indices) -> NDArray[np.bool_]:
    """The faces that lie along one line, except those that close a crack between others."""
    start, end = _ends(mesh)
    sides, first = vertices[end] - vertices[start], mesh.face_start[:-1]
    bends = np.linalg.norm(np.cross(sides, sides[mesh.following]), axis=1)
    is_thin = np.add.reduceat(bends, first) <= _NOISE * np.add.reduceat((sides**2).sum(1), first)
    if not is_thin.any():
        return np.asarray(is_thin)
    is_odd = _sharing(row_labels(*np.sort([spot[start], spot[end]], axis=0))) % 2 == 1
    return np.asarray(is_thin & np.logical_or.reduceat(is_odd, first))


def _pieces(mesh: Topology) -> Indices:
    """A label for each face, shared by those that hang together by their edges."""
    neighbour = mesh.corner_face[mesh.edge_corner[mesh.corner_edge]]
    return components(len(mesh.face_start) - 1, mesh.corner_face, neighbour)


def _first_copies(mesh: Topology, spot: Indices, part: Indices) -> NDArray[np.bool_]:
    """False for a face that repeats another's vertices, or whose whole piece repeats others."""
    piece = _pieces(mesh)
    largest_first = np.argsort(-_sharing(piece), kind="stable").tolist()

    def is_first(corner_labels: Indices) -> NDArray[np.bool_]:
        faces = _faces_of(mesh, corner_labels)
        firsts = {tuple(sorted(faces[k])): k for k in reversed(largest_first)}
        return np.bincount(list(firsts.values()), minlength=len(faces)) > 0

    in_new_place = is_first(spot[mesh.corner_vertex] + len(spot) * part[mesh.corner_face])
    if in_new_place.all():
        return in_new_place
    return is_first(mesh.corner_vertex) & (np.bincount(piece, in_new_place)[piece] > 0)


def _seams(
    vertices: Points, mesh: Topology, spot: Indices, part: Indices, *, refuse_junctions: bool
) -> tuple[Indices, Indices]:
    """The pairs of vertices to weld, where just two open edges of a part lie on each other.

    Where more meet, sheets stay apart. Loose polygons there are a non-manifold mesh, unwelded.
    """
    start, end = _ends(mesh)
    corner = np.flatnonzero((_sharing(mesh.corner_edge) == 1) & (spot[start] != spot[end]))
    start, end, face = start[corner], end[corner], mesh.corner_face[corner]
    low, high = np.where(spot[start] < spot[end], [start, end], [end, start])
    seam = row_labels(spot[low], spot[high], part[face])
    meeting = _sharing(seam)
    if refuse_junctions and (meeting > 2).any():
        is_loose = _sharing(_pieces(mesh))[face] <= 2
        _check_two_to_an_edge(vertices, low[is_loose], high[is_loose], meeting[is_loose])
    order = np.argsort(seam, kind="stable")
    one, other = order[meeting[order] == 2].reshape(-1, 2).T
    return np.concatenate([low[one], high[one]]), np.concatenate([low[other], high[other]])


def _check_two_to_an_edge(vertices: Points, start: Indices, end: Indices, meeting: Indices) -> None:
    for k in np.flatnonzero(meeting > 2)[:1]:
        raise VenustasError(
            f"the mesh is non-manifold: {meeting[k]} faces share the edge from "
            f"{place(vertices[start[k]])} to {place(vertices[end[k]])}; "
            "delete the inner faces there, or move the parts apart"
        )


def _turned_outward(vertices: Points, faces: Faces) -> Faces:
    mesh, count = mesh_of(faces), len(faces)
    for face in faces:
        if len(set(face)) < len(face):
            raise VenustasError(
                f"a face passes twice through {place(vertices[max(face, key=face.count)])}; "
                "cut it into simple polygons"
            )
    start, end = _ends(mesh)
    _check_two_to_an_edge(vertices, start, end, _sharing(mesh.corner_edge))

    # Every face has two sides, and each edge links the sides that are wound alike.
    inner = np.flatnonzero(mesh.twin >= 0)
    here, there = mesh.corner_face[inner], mesh.corner_face[mesh.twin[inner]]
    clash = count * (start[inner] == start[mesh.twin[inner]])
    links = np.r_[here, here + count], np.r_[there + clash, there + count - clash]
    front, back = components(2 * count, *links).reshape(2, count)
    for corner in inner[(front == back)[here] & (clash > 0)][:1]:
        raise VenustasError(
            "the surface is one-sided, like a Möbius strip; "
            f"open a gap in it at {place(vertices[start[corner]])}"
        )
    sign = np.where(front < back, 1, -1)
    piece = np.unique(np.minimum(front, back), return_inverse=True)[1]
    is_reversed = sign * _outward_signs(vertices, mesh, piece, sign)[piece] < 0
    return [f[:1] + f[:0:-1] if turn else f for f, turn in zip(faces, is_reversed, strict=True)]


def _outward_signs(vertices: Points, mesh: Topology, piece: Indices, sign: Indices) -> Points:
    """Positive for each piece that faces outward once its faces are turned by `sign`."""

    def total(values: NDArray[Any]) -> Points:
        sums = np.zeros((piece.max() + 1, *values.shape[1:]))
        np.add.at(sums, piece, values)
        return sums

    normal = sign[:, None] * _area_vectors(vertices, mesh)
    area = np.linalg.norm(normal, axis=1) + np.finfo(float).tiny
    middle = np.add.reduceat(vertices[mesh.corner_vertex] - vertices[0], mesh.face_start[:-1])
    middle /= np.diff(mesh.face_start)[:, None]
    centre = total(area[:, None] * middle) / total(area)[:, None]
    cone = ((middle - centre[piece]) * normal).sum(axis=1)
    volume, facing, majority = total(cone), total(normal), total(sign)

    is_closed = total(np.logical_or.reduceat(mesh.twin < 0, mesh.face_start[:-1])) == 0
    is_bowl = np.linalg.norm(facing, axis=1) < _MAX_BOWL_OPENING * total(area)
    is_bowl &= np.abs(volume) > total(np.abs(cone)) / 2
    # An even split is settled by the shape, so that the order of the faces has no say.
    sheet = np.where(majority != 0, majority, facing @ [0.3, 0.5, 0.8])
    return np.where(np.where(is_closed | is_bowl, volume, sheet) < 0, -1.0, 1.0)
