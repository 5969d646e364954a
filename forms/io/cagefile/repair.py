"""Repairing exporters' faults: split seams, cracks, spare faces, junctions and mixed winding."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, pairwise

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.polygons import (
    Faces,
    Points,
    components,
    ends_of,
    faces_of,
    row_labels,
    sharing,
    tables_of,
)
from ...geometry.topology import Indices, Topology
from .cracks import t_junctions, with_vertices
from .holes import simple_polygons
from .junctions import bodies, parted, without_flaps
from .winding import turned_outward

# Of the mesh's size: what a modeller's own arithmetic may leave between two copies of a vertex.
_NOISE = 1e-6
_NO_AREA = "none of the faces has an area; check the export's scale and precision"
# What is said of each kind of mend: its verb, and the noun for one and for several.
_MENDS = {
    "spare": ("dropped", "repeated, empty or inner face", "repeated, empty or inner faces"),
    "flap": ("dropped", "flap", "flaps"),
    "hole": ("cut up", "face with a hole or a loop", "faces with holes or loops"),
    "crack": ("closed", "T-junction", "T-junctions"),
    "junction": ("split", "edge with over two faces", "edges with over two faces"),
    "pinch": ("split", "pinched vertex", "pinched vertices"),
    "twist": ("opened", "edge of a one-sided surface", "edges of a one-sided surface"),
    "turn": ("turned", "face over", "faces over"),
}


def tolerance_of(vertices: Points, faces: Faces) -> float:
    """How far apart two copies of a point may be, given the digits that the file kept."""
    points = vertices[np.fromiter(chain.from_iterable(faces), np.int64)]
    values = np.unique(np.abs(points))
    decade = 10 ** np.floor(np.log10(np.maximum(values, 1e-30)))
    # The coarsest rounding that all values obey: 4 to 9 decimals, 6 to 9 digits, or float32.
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


def repaired(
    vertices: Points, faces: Faces, parts: Sequence[int] | None, tolerance: float
) -> tuple[Points, Faces, str]:
    """A manifold mesh wound outward, and the words for what was mended, if anything.

    `parts` numbers each face's object. Sound faces keep their order and their first corner.
    Only open edges are welded, so closed objects that touch stay apart.
    """
    from scipy.spatial import KDTree

    mesh = tables_of(faces)
    # Sorted, so that the copy which a weld keeps does not depend on the file's order.
    used = np.flatnonzero(np.bincount(mesh.corner_vertex))
    used = used[np.lexsort(vertices[used].T)]
    number = np.zeros(len(vertices), np.int64)
    number[used] = np.arange(len(used))
    vertices, mesh = vertices[used], mesh._replace(corner_vertex=number[mesh.corner_vertex])

    # Vertices within the tolerance of each other share a label, their position.
    position = row_labels(*vertices.T)
    positions = vertices[np.unique(position, return_index=True)[1]]
    near = KDTree(positions).query(positions, k=8, distance_upper_bound=tolerance or 1.0)[1]
    found = near < len(positions)
    position = components(len(positions), np.nonzero(found)[0], near[found])[position]

    start, end = ends_of(mesh)
    lengths = np.linalg.norm(vertices[start] - vertices[end], axis=1)
    is_short = lengths <= min(tolerance, _NOISE * _size(vertices))
    faces = _welded(mesh, start[is_short], end[is_short])
    faces = [f if len(set(f)) == len(f) else _without_repeats(f) for f in faces]
    part = np.zeros(len(faces), np.int64) if parts is None else np.array(parts)
    faces, part = _kept(faces, part, np.array([len(face) > 2 for face in faces]))
    faces, part = _kept(faces, part, ~_stray_slivers(vertices, tables_of(faces), position))

    mended = Counter(spare=len(mesh.face_start) - 1 - len(faces))

    # Each object is closed up alone first, in case it only touches the next.
    given, is_welded = faces, False
    for across in (False, True)[: 1 + bool(np.ptp(part))]:
        part = part * (not across)
        mesh = tables_of(faces)
        if not (is_new := _first_copies(mesh, position, part)).all():
            faces, part = _kept(faces, part, is_new)
            mesh = tables_of(faces)
        seams = _seams(mesh, position, part)
        faces, is_welded = _welded(mesh, *seams), is_welded or len(seams[0]) > 0
    repeats = len(given) - len(faces)

    faces = _simple(vertices, faces, mended)
    if added := t_junctions(vertices, mesh := tables_of(faces), position, tolerance):
        mended["crack"] = len({position[k] for ks in added.values() for k in ks})
        mesh, is_welded = tables_of(with_vertices(mesh, added)), True
        seams = _seams(mesh, position, 0 * mesh.face_start, at_junctions=False)
        faces = _simple(vertices, _welded(mesh, *seams), Counter())
    if repeats and (sharing(tables_of(faces).corner_edge) > 2).any():
        count, faces = len(faces), without_flaps(faces, _two_sided(faces, given, position), mended)
        repeats -= abs(len(faces) - count)  # the backs of walls and flaps
    mended["spare"] += max(repeats, 0)
    vertices, faces = parted(vertices, faces, mended, may_cut=is_welded)
    turned = turned_outward(vertices, faces)
    mended["turn"] = sum(old != new for old, new in zip(faces, turned, strict=True))
    phrases = (
        f"{verb} {mended[kind]:,} {nouns[mended[kind] > 1]}"
        for kind, (verb, *nouns) in _MENDS.items()
        if mended[kind]
    )
    return vertices, turned, ", ".join(phrases)


def in_canonical_order(vertices: Points, faces: Faces) -> tuple[Points, Faces]:
    """The used vertices and the faces, in an order that depends on the shape alone."""
    mesh = tables_of(faces)
    used = np.flatnonzero(np.bincount(mesh.corner_vertex))
    # Where objects touch, the neighbours tell two vertices in one place apart.
    lowest = np.full_like(vertices, np.inf)
    np.minimum.at(lowest, mesh.corner_vertex, vertices[ends_of(mesh)[1]])
    used = used[np.lexsort(np.hstack([vertices, lowest])[used].T[::-1])]
    number = np.zeros(len(vertices), np.int64)
    number[used] = np.arange(len(used))
    faces = faces_of(mesh, number[mesh.corner_vertex])
    return vertices[used], sorted(f[(k := f.index(min(f))) :] + f[:k] for f in faces)


def _size(points: Points) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _welded(mesh: Topology, first: Indices, second: Indices) -> Faces:
    """The faces, with each group of paired vertices replaced by its lowest."""
    group = components(int(mesh.corner_vertex.max()) + 1, first, second)
    return faces_of(mesh, np.unique(group, return_index=True)[1][group[mesh.corner_vertex]])


def _without_repeats(face: list[int]) -> list[int]:
    return [vertex for vertex, after in pairwise([*face, face[0]]) if vertex != after]


def _kept(faces: Faces, part: Indices, keep: NDArray[np.bool_]) -> tuple[Faces, Indices]:
    if not keep.any():
        raise VenustasError(_NO_AREA)
    return list(compress(faces, keep.tolist())), part[keep]


def _stray_slivers(vertices: Points, mesh: Topology, position: Indices) -> NDArray[np.bool_]:
    """The faces that lie along one line, except those that close a crack between others."""
    start, end = ends_of(mesh)
    sides, first = vertices[end] - vertices[start], mesh.face_start[:-1]
    bends = np.linalg.norm(np.cross(sides, sides[mesh.following]), axis=1)
    is_thin = np.add.reduceat(bends, first) <= _NOISE * np.add.reduceat((sides**2).sum(1), first)
    if not is_thin.any():
        return np.asarray(is_thin)
    is_odd = sharing(row_labels(*np.sort([position[start], position[end]], axis=0))) % 2 == 1
    return np.asarray(is_thin & np.logical_or.reduceat(is_odd, first))


def _first_copies(mesh: Topology, position: Indices, part: Indices) -> NDArray[np.bool_]:
    """False for a face that repeats another's vertices, or whose whole piece repeats others."""
    piece = bodies(mesh)
    largest_first = np.argsort(-sharing(piece), kind="stable").tolist()

    def is_first(corner_labels: Indices) -> NDArray[np.bool_]:
        faces = faces_of(mesh, corner_labels)
        firsts = {tuple(sorted(faces[k])): k for k in reversed(largest_first)}
        return np.bincount(list(firsts.values()), minlength=len(faces)) > 0

    in_new_place = is_first(position[mesh.corner_vertex] + len(position) * part[mesh.corner_face])
    if in_new_place.all():
        return in_new_place
    return is_first(mesh.corner_vertex) & (np.bincount(piece, in_new_place)[piece] > 0)


def _seams(
    mesh: Topology, position: Indices, part: Indices, *, at_junctions: bool = True
) -> tuple[Indices, Indices]:
    """The pairs of vertices to weld, where just two open edges of a part lie on each other.

    Where more meet, sheets stay apart. Loose polygons there say nothing of which belong together,
    so `at_junctions` welds them all, to be parted by their shapes.
    """
    start, end = ends_of(mesh)
    corner = np.flatnonzero((sharing(mesh.corner_edge) == 1) & (position[start] != position[end]))
    start, end, face = start[corner], end[corner], mesh.corner_face[corner]
    low, high = np.where(position[start] < position[end], [start, end], [end, start])
    seam = row_labels(position[low], position[high], part[face])
    meeting = sharing(seam)
    is_welded = meeting == 2
    if at_junctions and (meeting > 2).any():
        is_welded |= np.bincount(seam, sharing(bodies(mesh))[face] <= 2)[seam] > 0
    first = np.unique(seam, return_index=True)[1][seam]
    other = np.flatnonzero(is_welded & (first != np.arange(len(seam))))
    return np.r_[low[first[other]], high[first[other]]], np.r_[low[other], high[other]]


def _simple(vertices: Points, faces: Faces, mended: Counter[str]) -> Faces:
    """The faces, cut up where they pass twice through a vertex."""
    simple = []
    for face in faces:
        simple += (pieces := simple_polygons(vertices, face))
        if pieces != [face]:
            mended["hole" if pieces else "spare"] += 1
    if not simple:
        raise VenustasError(_NO_AREA)
    return simple


def _two_sided(faces: Faces, given: Faces, position: Indices) -> NDArray[np.bool_]:
    """Whether the file also has each face the other way round."""
    place = position.tolist()

    def cycle(face: list[int]) -> tuple[int, ...]:
        places = [place[vertex] for vertex in face]
        return (*places[(k := places.index(min(places))) :], *places[:k])

    cycles = set(map(cycle, given))
    return np.array([cycle(face[::-1]) in cycles for face in faces])
