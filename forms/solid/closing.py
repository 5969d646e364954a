"""A form as closed, upright triangles: the surface that is voxelised to make a solid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.boundary import boundary_loops
from ..geometry.cage import Z_UP_FROM_Y, Cage
from ..geometry.polygons import FaceArray, Points, area_vectors, tables_of, triangles_of
from ..geometry.topology import quad_topology
from ..recipes.recipe import Recipe
from ..subdivision.mesh import subdivide
from ..subdivision.surface import patches_for
from .capping import cap_of

_PANEL_OPENING = 1 / 3  # of the cage's area: a wider opening is a relief's back, not a hole
_BACK = 0.015  # of a relief's longest side, behind its deepest point


class ClosedSurface(NamedTuple):
    """Triangles that may pass through each other, in the cage's units, from its centre, Z up."""

    points: Points
    faces: FaceArray
    mirrors: NDArray[np.bool_]  # (3,) the axes along which it is its own mirror image
    is_pierced: bool = False  # by openwork, so that it encloses nothing


def upright(cage: Cage) -> NDArray[np.float64]:
    """The turn that stands a cage on the xy plane."""
    return np.eye(3) if cage.up == "z" else Z_UP_FROM_Y


def closed_surface(recipe: Recipe) -> ClosedSurface:
    """Holes get a cap, and a relief gets sides and a flat back.

    A form with openwork is left open everywhere, so that light passes: it becomes a pierced sheet.
    """
    cage, mesh = recipe.cage, subdivide(recipe)
    patches, turn = patches_for(recipe), upright(cage)
    points, faces = (mesh.vertices - cage.centre) @ turn.T, triangles_of(mesh.faces)
    if (patches.mesh.twin < 0).any() and not mesh.is_pierced:
        quads, form = quad_topology(mesh.faces.astype(np.int64)), points
        area = np.linalg.norm(area_vectors(cage.vertices, patches.mesh), axis=1).sum()
        for loop in boundary_loops(quads):
            rim = quads.corner_vertex[loop]
            opening = -area_vectors(points, tables_of([rim.tolist()]))[0]
            if np.linalg.norm(opening) > _PANEL_OPENING * area:
                back = opening / np.linalg.norm(opening)
                depth = (form @ back).max() + _BACK * np.ptp(form, axis=0).max()
                behind = points[rim] + np.outer(depth - points[rim] @ back, back)
                new = len(points) + np.arange(len(rim))
                sides = np.stack([rim, new, np.roll(new, -1), np.roll(rim, -1)], axis=1)
                points, faces = np.vstack([points, behind]), np.vstack([faces, triangles_of(sides)])
                rim = new
            cap = np.append(rim, len(points))[cap_of(points[rim])]
            points, faces = np.vstack([points, points[rim].mean(axis=0)]), np.vstack([faces, cap])
    mirrors = [patches.has_mirror(axis) for axis in turn]
    return ClosedSurface(points, faces.astype(np.int32), np.array(mirrors), mesh.is_pierced)
