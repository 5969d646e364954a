"""A cage cut into patches: everything about subdivision that does not depend on the weights.

The first level cuts each face of the cage into one quad for each corner. Each such quad is a patch.
Inside it all later levels are regular, so it is held as a square grid of points. A new point on a
patch's side depends on the quads beyond that side, so the grid also holds a ring: the nearest row
of each neighbouring patch. With its ring, a patch subdivides alone.

    a face of the cage         the first grid            one level later
                               j = 0   1   2   3
    V ---- A ---- +        i = 0   r   r   r   r         r   r   r   r   r
    |patch |      |            1   r   V - A   r         r   V - o - A   r
    B ---- C ---- +            2   r   B - C   r         r   o - o - o   r
    |      |      |            3   r   r   r   r         r   B - o - C   r
    + ---- + ---- +                                      r   r   r   r   r

    V: made from a cage vertex    A, B: made from cage edges    C: made from the face
    r: the ring, which on a boundary repeats the side

A grid cannot hold a corner where other than four quads meet, or that a boundary or the cage's own
tags touch. The fan of quads around it is subdivided apart, and written into the grid at each level:

        far corner --- spoke end --- far corner
            |              |             |            a fan of three quads; the edges
        spoke end ----- centre ----- spoke end        that leave the centre are its spokes
                  `.                .´
                      far corner

One patch of each orbit of the cage's symmetry is computed; the others are its copies.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..geometry.boundary import Boundary, boundary_planes, squeezed_directions
from ..geometry.cage import Axis, Cage
from ..geometry.polygons import area_vectors, tables_of
from ..geometry.seams import Seams, seams_of
from ..geometry.symmetry import symmetries
from ..geometry.tags import keeps_tags, sharpness_of
from ..geometry.topology import Indices, Topology, quad_topology, refined_quads


class Limits(NamedTuple):
    """The boundary mode as the kernels take it."""

    edge_share: float  # each boundary neighbour's share in a boundary vertex: 1/8, or 0 if pinned
    corner_share: float  # the same for a vertex with a single face
    planes: NDArray[np.float64]  # (k, 3) rows q: the form is kept where q·p ≤ 1
    squeeze: NDArray[np.float64]  # (3, 3) projects onto the directions in which it is pushed back


class Tags(NamedTuple):
    """The sharpness that a cage's own creases and locks have before the first level."""

    edges: NDArray[np.float64]  # for each edge of the cage
    vertices: NDArray[np.float64]  # for each vertex of the cage
    sides: NDArray[np.float64]  # (computed patches, 4)
    most: float  # of them all


class Fans(NamedTuple):
    """Separate fans. Points are numbered: centres, quads' far corners, spokes' far ends."""

    centres: int
    quads: Indices  # (n, 4) centre, spoke, far corner, spoke
    leads: Indices  # (n,) which corner of each quad is V after the first level
    hub: Indices  # each point's centre
    faces: Indices  # how many of its fan's quads touch each point
    is_open: NDArray[np.bool_]  # (centres,) whether the centre lies on a boundary
    tag: NDArray[np.float64]  # the cage's sharpness at each centre, and along each spoke
    most: float  # of those
    lineage: Indices  # the level that made each centre and each spoke: 0 for the cage's, or 1


@dataclass(frozen=True, eq=False)
class Patches:
    """Sides and corners are numbered V, A, C, B; side k leaves corner k."""

    cage: Cage
    points: NDArray[np.float64]  # (4, n) the centred, scaled cage, and each vertex's axis position
    mesh: Topology  # of the cage
    limits: Limits
    tags: Tags
    is_ball: bool  # the cage is closed, and every face looks away from its centre
    symmetries: NDArray[np.float64]  # (s, 3, 3)
    first_level: Topology  # of the quads that the first level makes

    # For each computed patch:
    computed: Indices  # which first-level quad it is
    seeds: Indices  # (4, 4) the first-level points that fill its grid
    open_sides: NDArray[np.bool_]  # (4,) which sides lie on the cage's boundary
    # (4, 3) each corner, and its ring points across the sides after and before; or -1 with no fan
    fan_points: Indices

    positions: NDArray[np.float32]  # (4,) each corner's position along the axis

    seams: Seams
    fans: Fans
    fan_seeds: Indices  # the first-level point that each fan point starts as

    # For each first-level quad:
    source: Indices  # the computed patch that it copies
    matrices: NDArray[np.float64]  # (3, 3) the symmetry that takes that patch here
    mirrored: NDArray[np.bool_]  # the copy's A and B are swapped

    def has_mirror(self, normal: NDArray[np.float64]) -> bool:
        """Whether the plane through the centre with that unit normal is a symmetry."""
        mirror = np.eye(3) - 2 * np.outer(normal, normal)
        return bool(np.abs(self.symmetries - mirror).max(axis=(1, 2)).min() < 1e-5)


@lru_cache(maxsize=8)
def patches_of(cage: Cage, boundary: Boundary, axis: Axis | None, twisted: bool = False) -> Patches:
    """Cut a cage into patches, using only the symmetries that a form on it will have.

    Those keep the cage's tags and zones, each point's position along the `axis` of the sets, and
    any twist.
    """
    xyz = (cage.vertices - cage.centre) / cage.radius
    points = np.column_stack([xyz, _axis_position(xyz, axis)])
    mesh = tables_of(cage.faces)
    edge_tags, vertex_tags = sharpness_of(cage.creases, cage.locks, mesh)
    zone = np.array(cage.zones.faces if cage.zones else [0] * len(cage.faces))[mesh.corner_face]
    found = [
        (matrix, image)
        for matrix, image in symmetries(points, mesh)
        if keeps_tags(matrix, image, mesh, edge_tags, vertex_tags)
        and (zone[image] == zone).all()
        and (not twisted or _keeps_twist(matrix, "xyz".index(axis or cage.up)))
    ]
    group = np.array([matrix for matrix, _ in found])
    computed, source, symmetry = _orbits([image for _, image in found])

    quads = quad_topology(refined_quads(mesh))
    corners = 4 * computed[:, None] + np.arange(4)
    # Sides 0 and 3 of a patch are halves of the cage's edges, and corner 0 is the cage's vertex.
    side_tags, corner_tags = np.zeros((2, len(mesh.corner_vertex), 4))
    side_tags[:, 0] = edge_tags[mesh.corner_edge]
    side_tags[:, 3] = side_tags[mesh.preceding, 0]
    corner_tags[:, 0] = vertex_tags[mesh.corner_vertex]
    fans, fan_seeds, fan_points = _fans(quads, corners, side_tags.ravel(), corner_tags.ravel())
    joints = _joints(xyz, mesh) * isinstance(cage.element, Tile)
    positions = at_patch_corners(points[mesh.corner_vertex, 3], mesh)
    planes = boundary_planes(xyz, mesh) if boundary is Boundary.FIXED else np.empty((0, 3))
    return Patches(
        cage=cage,
        points=np.ascontiguousarray(points.T),
        mesh=mesh,
        limits=Limits(
            edge_share=0.0 if boundary is Boundary.FIXED else 1 / 8,
            corner_share=1 / 8 if boundary is Boundary.FREE else 0.0,
            planes=planes,
            squeeze=squeezed_directions(planes),
        ),
        tags=Tags(edge_tags, vertex_tags, side_tags[computed], np.r_[edge_tags, vertex_tags].max()),
        is_ball=_is_ball(xyz, mesh),
        symmetries=group,
        first_level=quads,
        computed=computed,
        seeds=_seeds(quads, corners, fan_points[..., 0] < 0),
        open_sides=quads.twin[corners] < 0,
        fan_points=fan_points,
        positions=positions[computed].astype(np.float32),
        seams=seams_of(quads, corners, source, group[symmetry], joints[computed]),
        fans=fans,
        fan_seeds=fan_seeds,
        source=source,
        matrices=group[symmetry],
        mirrored=np.linalg.det(group)[symmetry] < 0,
    )


def _seeds(quads: Topology, corners: Indices, is_regular: NDArray[np.bool_]) -> Indices:
    """From each corner, its ring points across its two sides, and that across its diagonal."""
    vertex, ahead, behind = quads.corner_vertex, quads.following, quads.preceding
    after, before = quads.twin[corners], quads.twin[behind[corners]]
    around = [
        corners,
        np.where(after < 0, corners, ahead[ahead[after]]),
        np.where(before < 0, corners, behind[before]),
        np.where(is_regular, behind[quads.twin[ahead[after]]], corners),
    ]
    # The first grid, as indices into those four points of each corner.
    order = [[3, 1, 6, 7], [2, 0, 4, 5], [13, 12, 8, 10], [15, 14, 9, 11]]
    return np.asarray(vertex[np.stack(around, axis=-1)].reshape(-1, 16)[:, order])


def _axis_position(xyz: NDArray[np.float64], axis: Axis | None) -> NDArray[np.float64]:
    """From 0 at the cage's lowest vertex along the axis to 1 at its highest."""
    if axis is None:
        return np.zeros(len(xyz))
    along = xyz[:, "xyz".index(axis)]
    return np.asarray((along - along.min()) / max(np.ptp(along), 1e-9))


def _is_ball(xyz: NDArray[np.float64], mesh: Topology) -> bool:
    sums = np.add.reduceat(xyz[mesh.corner_vertex], mesh.face_start[:-1])
    return bool((mesh.twin >= 0).all() and ((area_vectors(xyz, mesh) * sums).sum(axis=1) > 0).all())


def _joints(xyz: NDArray[np.float64], mesh: Topology) -> NDArray[np.float64]:
    """(first-level quads, 4, 3) for a tile: the normal of the edge that each open side lies on."""
    outward = np.cross(xyz[mesh.corner_vertex[mesh.following]] - xyz[mesh.corner_vertex], [0, 0, 1])
    lengths = np.maximum(np.linalg.norm(outward, axis=1), 1e-30)
    joints = np.zeros((len(outward), 4, 3))
    joints[:, 0] = outward * ((mesh.twin < 0) / lengths)[:, None]
    joints[:, 3] = joints[mesh.preceding, 0]
    return joints


def at_patch_corners(here: NDArray[np.float64], mesh: Topology) -> NDArray[np.float64]:
    """(first-level quads, 4) values at V, A, C and B, from one at each corner of the cage."""
    face = (np.bincount(mesh.corner_face, here) / np.diff(mesh.face_start))[mesh.corner_face]
    ahead, behind = (here + here[mesh.following]) / 2, (here + here[mesh.preceding]) / 2
    return np.stack([here, ahead, face, behind], axis=1)


def _keeps_twist(matrix: NDArray[np.float64], axis: int) -> bool:
    """A screw is kept by turns about its axis, and by half turns that swap its ends."""
    return bool(np.linalg.det(matrix) > 0 and abs(matrix[axis, axis]) > 1 - 1e-9)


def _orbits(images: list[Indices]) -> tuple[Indices, Indices, Indices]:
    """The quads to compute, and for each quad which of those it copies, by which symmetry."""
    image = np.array(images)
    origin = np.argsort(image, axis=1)  # the quad that each symmetry takes to each quad
    symmetry = origin.argmin(axis=0)
    computed, source = np.unique(origin.min(axis=0), return_inverse=True)
    return computed, source, symmetry


def _fans(
    quads: Topology,
    corners: Indices,
    side_tags: NDArray[np.float64],
    corner_tags: NDArray[np.float64],
) -> tuple[Fans, Indices, Indices]:
    """A fan around each of the corners that needs one, its points' seeds, and `fan_points`."""
    vertex = quads.corner_vertex
    is_marked = (quads.twin < 0) | (side_tags > 0) | (corner_tags > 0)
    needs_fan = (np.bincount(vertex) != 4) | (np.bincount(vertex, is_marked) > 0)
    hub = np.flatnonzero(np.isin(vertex, vertex[corners]) & needs_fan[vertex])
    after, before = quads.following[hub], quads.preceding[hub]

    # A fan point is a fan's centre, the far end of one of its spokes, or a quad's far corner.
    size = len(vertex)
    labels = [
        vertex[hub],
        _spoke_label(quads, hub, vertex[hub]),
        3 * size + hub,
        _spoke_label(quads, before, vertex[hub]),
    ]
    label, first, numbered = np.unique(np.stack(labels, 1), return_index=True, return_inverse=True)
    numbered = numbered.reshape(-1, 4)
    centres = int((label < size).sum())
    hubs, faces = numbered[first // 4, 0], np.bincount(numbered.ravel())
    is_open = np.bincount(hubs[(faces == 1) & (label >= 4 * size)], minlength=centres) > 0
    none, is_new_side = np.zeros(len(hub)), np.array([0, 1, 1, 0])
    tag = np.stack([corner_tags[hub], side_tags[hub], none, side_tags[before]], 1).ravel()[first]
    lineage = np.stack([hub % 4 > 0, is_new_side[hub % 4], none, is_new_side[before % 4]], 1)
    fans = Fans(
        centres,
        numbered,
        -hub % 4,
        hubs,
        faces,
        is_open,
        tag,
        tag.max(initial=0),
        lineage.ravel()[first].astype(np.int64),
    )
    seeds = vertex[np.stack([hub, after, quads.following[after], before], 1)].ravel()[first]

    centre = vertex[corners]
    twin_after, twin_before = quads.twin[corners], quads.twin[quads.preceding[corners]]
    across_after = _spoke_label(quads, quads.following[twin_after], centre)
    across_before = _spoke_label(quads, quads.preceding[twin_before], centre)
    wanted = [
        centre,
        np.where(twin_after < 0, centre, across_after),
        np.where(twin_before < 0, centre, across_before),
    ]
    fan_points = np.searchsorted(label, np.stack(wanted, axis=-1))
    return fans, seeds, np.where(needs_fan[centre, None], fan_points, -1)


def _spoke_label(quads: Topology, half_edge: Indices, centre: Indices) -> Indices:
    """A number of its own for each edge as seen from each of its two ends."""
    edge = quads.corner_edge[half_edge]
    from_start = quads.corner_vertex[quads.edge_corner[edge]] == centre
    return np.asarray(4 * len(quads.corner_vertex) + 2 * edge + from_start)
