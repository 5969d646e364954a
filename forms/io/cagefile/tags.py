"""OpenSubdiv's crease and corner tags in an OBJ file. Their vertices count from 0.

t crease 2/1/0 4 5 10      the edge from vertex 4 to vertex 5 has sharpness 10
t corner 1/1/0 4 2.5       vertex 4 has sharpness 2.5
"""

import re
from dataclasses import replace
from itertools import product
from math import isfinite
from typing import Any

from ...errors import VenustasError
from ...geometry.cage import Cage
from .content import Content, Tag, bad_line, is_count

_VERTICES = {"crease": 2, "corner": 1}
_COUNTS = re.compile(r"(\d{1,9})/(\d{1,9})(/0)?")  # of integers, of floats and of strings


def read_tags(number: int, words: list[str]) -> list[Tag]:
    """The tags in the words after a line's `t`. Tags of other kinds are passed over."""
    if not words or words[0] not in _VERTICES:
        return []
    size, counts = _VERTICES[words[0]], _COUNTS.fullmatch("".join(words[1:2]))
    integers, floats = (int(counts[1]), int(counts[2])) if counts else (0, 0)
    vertices, (tags, spare) = words[2 : 2 + integers], divmod(integers, size)
    try:
        sharpness = [float(word) for word in words[2 + integers :]]
    except ValueError:
        sharpness = []
    if not (
        tags
        and not spare
        and floats in (1, tags)
        and len(sharpness) == floats
        and all(map(is_count, vertices))
        and all(isfinite(value) and value >= 0 for value in sharpness)
    ):
        example = "t crease 2/1/0 4 5 10" if size == 2 else "t corner 1/1/0 4 10"
        raise bad_line(number, ["t", *words], f"a tag like {example!r}")
    return [
        Tag(number, tuple(map(int, vertices[size * k : size * k + size])), sharpness[k % floats])
        for k in range(tags)
    ]


def tagged(cage: Cage, content: Content, tolerance: float) -> Cage:
    """The repaired cage with the file's tags. Repair renumbers vertices, so they go by place."""
    from scipy.spatial import KDTree

    tree = KDTree(cage.vertices)
    edges = {frozenset((face[k - 1], face[k])) for face in cage.faces for k in range(len(face))}
    creases: list[Any] = []
    locks: list[Any] = []
    for line, vertices, sharpness in content.tags:
        if max(vertices) >= len(content.vertices):
            raise VenustasError(
                f"line {line}: the tag names vertex {max(vertices)}, but tags count the file's "
                f"vertices from 0 to {len(content.vertices) - 1}; correct it"
            )
        places = content.vertices[list(vertices)]
        reach = tree.query(places)[0]
        near = tree.query_ball_point(places, (reach * (1 + 1e-9)).clip(max=4 * tolerance))
        if len(vertices) == 1:
            locks += [(vertex, sharpness) for vertex in near[0]]
        elif found := [ends for ends in product(*near) if frozenset(ends) in edges]:
            creases += [(*ends, sharpness) for ends in found]
        else:
            raise VenustasError(
                f"line {line}: no edge of the cage joins vertices {vertices[0]} and {vertices[1]}; "
                "tags count vertices from 0, so correct or remove this one"
            )
    return replace(cage, creases=tuple(creases), locks=tuple(locks))
