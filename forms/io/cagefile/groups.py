"""An OBJ file's groups, as the zones of its cage."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ...errors import VenustasError
from ...geometry.cage import Cage
from ...geometry.polygons import Faces, Points, tables_of
from ...geometry.zones import MAX_ZONES, Zones, zone_name
from .content import Content
from .holes import simple_polygons


def zoned(cage: Cage, content: Content, *, is_required: bool) -> Cage:
    """The repaired cage with a zone for each group. Repair reorders faces, so they go by place.

    Where zones are required and the file has no groups, its objects serve.
    """
    from scipy.spatial import KDTree

    labels = content.groups if len(set(content.groups)) > 1 or not is_required else content.objects
    names = []
    if len(set(labels)) > 1:
        pieces = [simple_polygons(content.vertices, face) or [face] for face in content.faces]
        owner = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
        tree = KDTree(_middles(content.vertices, list(chain.from_iterable(pieces))))
        nearest = owner[tree.query(_middles(cage.vertices, list(map(list, cage.faces))))[1]]
        names = [zone_name(labels[face] or "rest") for face in nearest]
    order = [name for _, name in sorted(zip(nearest, names, strict=True))] if names else []
    distinct = tuple(dict.fromkeys(order))
    if 2 <= len(distinct) <= MAX_ZONES:
        return replace(cage, zones=Zones(distinct, tuple(map(distinct.index, names))))
    if is_required:
        raise VenustasError(
            f"zones need an OBJ file with 2 to {MAX_ZONES} named groups, and this one has "
            f"{len(distinct) or 'one or none'}; group its faces, and export it again"
        )
    return cage


def _middles(vertices: Points, faces: Faces) -> Points:
    mesh = tables_of(faces)
    sums = np.add.reduceat(vertices[mesh.corner_vertex], mesh.face_start[:-1])
    return np.asarray(sums / np.diff(mesh.face_start)[:, None])
