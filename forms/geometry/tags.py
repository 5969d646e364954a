"""A cage's sharp edges and locked vertices, as OpenSubdiv's crease and corner tags give them.

Sharpness counts the levels for which an edge or a vertex resists smoothing. It need not be whole.
"""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from .polygons import ends_of
from .topology import Indices, Topology

FOR_EVER = 10.0  # a sharpness that never wears off

Crease = tuple[int, int, float]  # an edge's two vertices, the lower first, and its sharpness
Lock = tuple[int, float]  # a vertex and its sharpness


def checked_tags(
    creases: object, locks: object, faces: Sequence[Sequence[int]]
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Both in their one spelling: sorted, with no zeros, and the last of any repeats."""
    edge_tags, vertex_tags = _sharpness(creases, "crease", 2), _sharpness(locks, "lock", 1)
    if edge_tags or vertex_tags:
        known: set[tuple[int, ...]] = {(vertex,) for face in faces for vertex in face}
        known |= {tuple(sorted((face[k - 1], face[k]))) for face in faces for k in range(len(face))}
        for ends in sorted((edge_tags.keys() | vertex_tags.keys()) - known):
            raise VenustasError(
                f"a crease joins vertices {ends[0]} and {ends[1]}, but no edge of the cage does"
                if len(ends) == 2
                else f"a lock names vertex {ends[0]}, which the cage does not have"
            )
    return (
        tuple((*ends, value) for ends, value in sorted(edge_tags.items()) if value),
        tuple((*ends, value) for ends, value in sorted(vertex_tags.items()) if value),
    )


def _capped(sharpness: Any) -> float:
    return float(max(min(sharpness, FOR_EVER), -1))


def _sharpness(tags: Any, kind: str, vertices: int) -> dict[tuple[int, ...], float]:
    found = {}
    for tag in tags if isinstance(tags, list | tuple) else [tags]:
        if not (
            isinstance(tag, list | tuple)
            and len(tag) == vertices + 1
            and not any(isinstance(part, bool) for part in tag)
            and all(isinstance(vertex, Integral) for vertex in tag[:-1])
            and isinstance(tag[-1], Real)
            and _capped(tag[-1]) >= 0  # which NaN is not
        ):
            wanted = "two vertex numbers" if vertices == 2 else "a vertex number"
            raise VenustasError(
                f"a {kind} needs {wanted} and a sharpness of 0 or more, not {tag!r:.40}"
            )
        found[tuple(sorted(map(int, tag[:-1])))] = _capped(tag[-1])
    return found


def sharpness_of(
    creases: Sequence[Crease], locks: Sequence[Lock], mesh: Topology
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The sharpness of each of the cage's edges and vertices."""
    edges, vertices = np.zeros(len(mesh.edge_corner)), np.zeros(mesh.corner_vertex.max() + 1)
    if creases:
        creased = {(a, b): sharpness for a, b, sharpness in creases}
        ends = np.sort(np.stack(ends_of(mesh), axis=1)[mesh.edge_corner])
        edges[:] = [creased.get((a, b), 0.0) for a, b in ends.tolist()]
    for vertex, sharpness in locks:
        vertices[vertex] = sharpness
    return lasting(edges), lasting(vertices)


def lasting(sharpness: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sharpness from which each level may take 1: what lasts for ever outlasts every level."""
    return np.where(sharpness < FOR_EVER, sharpness, 100 * FOR_EVER)


def keeps_tags(
    matrix: NDArray[np.float64],
    image: Indices,
    mesh: Topology,
    edges: NDArray[np.float64],
    vertices: NDArray[np.float64],
) -> bool:
    """Whether a symmetry, which takes each corner to its `image`, keeps all sharpness."""
    leaving = mesh.preceding[image] if np.linalg.det(matrix) < 0 else image
    on_edge, on_vertex = edges[mesh.corner_edge], vertices[mesh.corner_vertex]
    return bool((on_edge[leaving] == on_edge).all() and (on_vertex[image] == on_vertex).all())
