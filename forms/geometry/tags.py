"""A cage's sharp edges and locked vertices, as OpenSubdiv's crease and corner tags give them.

Sharpness counts the levels for which an edge or a vertex resists smoothing. It need not be whole.
"""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from ..errors import VenustasError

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
    return float(min(sharpness, FOR_EVER))


def _sharpness(tags: Any, kind: str, vertices: int) -> dict[tuple[int, ...], float]:
    found = {}
    for tag in tags if isinstance(tags, list | tuple) else [tags]:
        if not (
            isinstance(tag, list | tuple)
            and len(tag) == vertices + 1
            and not any(isinstance(part, bool) for part in tag)
            and all(isinstance(vertex, Integral) for vertex in tag[:-1])
            and isinstance(tag[-1], Real)
            and not tag[-1] < 0
            and tag[-1] == tag[-1]
        ):
            wanted = "two vertex numbers" if vertices == 2 else "a vertex number"
            raise VenustasError(
                f"a {kind} needs {wanted} and a sharpness of 0 or more, not {tag!r:.40}"
            )
        found[tuple(sorted(map(int, tag[:-1])))] = _capped(tag[-1])
    return found
