"""Winding every face of a mesh alike, and outward."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.manifold import point_text
from ...geometry.polygons import Faces, Points, area_vectors, components, tables_of
from ...geometry.topology import Indices, Mask, Topology

# An open part is a bowl if its opening is less than this share of its area. A hemisphere has 0.5.
_MAX_BOWL_OPENING = 0.6


def twisted(mesh: Topology) -> Mask:
    """The half-edges that run the same way as their twins, on a surface that has one side."""
    front, back = _sides(mesh)
    is_clash = (mesh.twin >= 0) & (mesh.corner_vertex == mesh.corner_vertex[mesh.twin])
    return np.asarray(is_clash & (front == back)[mesh.corner_face])


def _sides(mesh: Topology) -> Indices:
    """Labels for each face's front and back, shared by the sides that edges link."""
    start, count = mesh.corner_vertex, len(mesh.face_start) - 1
    inner = np.flatnonzero(mesh.twin >= 0)
    here, there = mesh.corner_face[inner], mesh.corner_face[mesh.twin[inner]]
    clash = count * (start[inner] == start[mesh.twin[inner]])
    links = np.r_[here, here + count], np.r_[there + clash, there + count - clash]
    return components(2 * count, *links).reshape(2, count)


def turned_outward(vertices: Points, faces: Faces) -> Faces:
    """The faces must be simple, and at most two to an edge. Each keeps its first corner."""
    mesh = tables_of(faces)
    front, back = _sides(mesh)
    if (front == back).any():
        raise VenustasError(
            "the surface is one-sided, like a Möbius strip; "
            f"open a gap in it at {point_text(vertices[mesh.corner_vertex[twisted(mesh)][0]])}"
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

    normal = sign[:, None] * area_vectors(vertices, mesh)
    area = np.linalg.norm(normal, axis=1) + np.finfo(float).tiny
    middle = np.add.reduceat(vertices[mesh.corner_vertex] - vertices[0], mesh.face_start[:-1])
    middle /= np.diff(mesh.face_start)[:, None]
    centre = total(area[:, None] * middle) / total(area)[:, None]
    cone = ((middle - centre[piece]) * normal).sum(axis=1)
    volume, facing, majority = total(cone), total(normal), total(sign)

    is_closed = total(np.logical_or.reduceat(mesh.twin < 0, mesh.face_start[:-1])) == 0
    is_bowl = np.linalg.norm(facing, axis=1) < _MAX_BOWL_OPENING * total(area)
    is_bowl &= np.abs(volume) > total(np.abs(cone)) / 2
    # A sheet keeps the winding of most of its faces. In a tie it faces an arbitrary, oblique
    # direction, so that the order of the faces has no say.
    sheet = np.where(majority != 0, majority, facing @ [0.3, 0.5, 0.8])
    return np.where(np.where(is_closed | is_bowl, volume, sheet) < 0, -1.0, 1.0)
