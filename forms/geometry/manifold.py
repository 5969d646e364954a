"""What a polygon mesh must be for subdivision to have a meaning on it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError

MAX_VALENCE = 1000  # faces around one vertex
# These keep a form's areas and volumes within floating point.
MAX_COORDINATE, _LEAST_SIZE = 1e15, 1e-15


def point_text(point: NDArray[np.float64]) -> str:
    """A position as users can look it up in their modeller."""
    return "({:.9g}, {:.9g}, {:.9g})".format(*point)


def check_positions(vertices: NDArray[np.float64]) -> None:
    for bad in np.flatnonzero(~(np.abs(vertices) < MAX_COORDINATE).all(axis=1))[:1]:
        raise VenustasError(
            f"vertex {bad + 1} at {point_text(vertices[bad])} is not a finite position within "
            f"{MAX_COORDINATE:g} of the origin; correct it"
        )


def check_manifold(vertices: NDArray[np.float64], faces: Sequence[Sequence[int]]) -> None:
    """Raise unless the faces make an oriented surface that uses every vertex."""
    check_positions(vertices)

    # Around each vertex, every face leads from one neighbour to the next.
    turns: list[dict[int, int]] = [{} for _ in vertices]
    for number, face in enumerate(faces, 1):
        if len(face) < 3 or len(set(face)) < len(face):
            raise VenustasError(f"face {number} of the cage needs three or more different vertices")
        if min(face) < 0 or max(face) >= len(vertices):
            raise VenustasError(
                f"face {number} of the cage names a vertex outside 0 to {len(vertices) - 1}"
            )
        for corner, vertex in enumerate(face):
            after = face[(corner + 1) % len(face)]
            if after in turns[vertex]:
                raise VenustasError(
                    "two faces run the same way along the edge from "
                    f"{point_text(vertices[vertex])} to {point_text(vertices[after])}; "
                    "unify the normals, and keep two faces to an edge"
                )
            turns[vertex][after] = face[corner - 1]

    for vertex, turn in enumerate(turns):
        if not turn:
            raise VenustasError(
                f"no face uses the vertex at {point_text(vertices[vertex])}; remove it"
            )
        if len(turn) > MAX_VALENCE:
            raise VenustasError(
                f"{len(turn):,} faces meet at {point_text(vertices[vertex])} and the limit is "
                f"{MAX_VALENCE:,}; remesh around that vertex"
            )
        if _first_fan_size(turn) < len(turn):
            raise VenustasError(
                f"separate sheets touch at the vertex {point_text(vertices[vertex])}; "
                "move them apart or join them along an edge"
            )
    if np.ptp(vertices, axis=0).max() < _LEAST_SIZE:
        raise VenustasError("all of the cage's vertices lie in one place")


def _first_fan_size(turn: dict[int, int]) -> int:
    """How many of the faces around a vertex follow each other edge to edge, from the first."""
    start = next(iter(turn.keys() - turn.values() or turn))
    size, neighbour = 1, turn[start]
    while neighbour != start and neighbour in turn:
        size, neighbour = size + 1, turn[neighbour]
    return size
