"""A form as closed, upright triangles: the surface that is voxelised to make a solid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..elements.vessels import Vase
from ..errors import VenustasError
from ..geometry.boundary import boundary_loops
from ..geometry.cage import Z_UP_FROM_Y, Cage
from ..geometry.polygons import FaceArray, Points, area_vectors, tables_of, triangles_of
from ..geometry.topology import Indices, quad_topology
from ..recipes.recipe import Recipe
from ..subdivision.mesh import Mesh
from ..subdivision.patches import Patches
from ..subdivision.surface import patches_for
from .capping import cap_of

_PANEL_OPENING = 1 / 3  # of the cage's area: a wider opening is a relief's back, not a hole
_BACK = 0.015  # of a relief's longest side, behind its deepest point
_LOW = 0.2  # of a shell's height: a rim below this is at its bottom
_PRESSED = 0.03, 0.15  # the least and the most of a bowl's height that is flattened to stand on
_STANCE = 0.4  # of a bowl's width, which its flat bottom spans if that takes no more


class ClosedSurface(NamedTuple):
    """Triangles that may pass through each other, in the cage's units, from its centre, Z up."""

    points: Points
    faces: FaceArray
    mirrors: NDArray[np.bool_]  # (3,) the axes along which it is its own mirror image
    is_pierced: bool = False  # by openwork, so that it encloses nothing
    box: Points | None = None  # an element's lowest and highest corner, which the solid keeps to
    caps: int = 0  # how many openings were closed, a shell's floor aside
    brim: float | None = None  # the height up to which a shell with a floor can be filled
    is_relief: bool = False  # it has a flat back to lie on
    has_foot: bool = False  # a foot, or pads under its tips, were added to stand on


def upright(cage: Cage) -> NDArray[np.float64]:
    """The turn that stands a cage on the xy plane."""
    return np.eye(3) if cage.up == "z" else Z_UP_FROM_Y


def closed_surface(recipe: Recipe, mesh: Mesh, *, is_shell: bool) -> ClosedSurface:
    """Holes get a cap, and a relief gets sides and a flat back. A shell gets only a floor.

    A form with openwork is left open everywhere, so that light passes: it becomes a pierced sheet.
    As a shell, a pierced vessel still gets its floor.
    """
    cage, patches, turn = recipe.cage, patches_for(recipe), upright(recipe.cage)
    points, faces = (mesh.vertices - cage.centre) @ turn.T, triangles_of(mesh.faces)
    mirrors = np.array([patches.has_mirror(axis) for axis in turn])
    surface = ClosedSurface(points, faces, mirrors, mesh.is_pierced)
    if cage.element is not None:
        corners = np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]]) * cage.element.box
        surface = surface._replace(box=corners - cage.centre)
    is_open = bool((patches.mesh.twin < 0).any())
    if is_shell and not (is_open or mesh.is_pierced):
        raise VenustasError("this form is closed, so a shell would have no rim; use --hollow")

    if is_open and (is_shell or not mesh.is_pierced):
        quads = quad_topology(mesh.faces.astype(np.int64))
        rims = [quads.corner_vertex[loop] for loop in boundary_loops(quads)]
        if mesh.is_pierced:  # the cage's own rims are those that do not lie around an opening
            corners = _cage_corners(patches)
            rims = [rim for rim in rims if np.isin(rim, corners).any()]
        surface = _floored(surface, rims, cage) if is_shell else _capped(surface, rims, cage)
    return surface._replace(faces=surface.faces.astype(np.int32))


def _cage_corners(patches: Patches) -> Indices:
    """The first level's vertices on the cage's rims, which keep their numbers at every level."""
    quads = patches.first_level
    return np.concatenate([quads.corner_vertex[loop] for loop in boundary_loops(quads)])


def _capped(surface: ClosedSurface, rims: list[Indices], cage: Cage) -> ClosedSurface:
    form = surface.points
    area = np.linalg.norm(area_vectors(cage.vertices, tables_of(cage.faces)), axis=1).sum()
    for rim in rims:
        opening = -area_vectors(form, tables_of([rim.tolist()]))[0]
        if isinstance(cage.element, Tile):
            surface, rim = _with_sides(surface, rim, np.array([0.0, 0, -1]), cage.centre[2])
            surface = surface._replace(mirrors=surface.mirrors & [True, True, False])
        elif cage.element is None and np.linalg.norm(opening) > _PANEL_OPENING * area:
            back = opening / np.linalg.norm(opening)
            depth = (form @ back).max() + _BACK * np.ptp(form, axis=0).max()
            surface, rim = _with_sides(surface._replace(is_relief=True), rim, back, depth)
        surface = _with_cap(surface, rim)
    return surface._replace(caps=len(rims))


def _floored(surface: ClosedSurface, rims: list[Indices], cage: Cage) -> ClosedSurface:
    """A tube's lower end is closed, and a bowl's bottom pressed flat. A dome stays as it is."""
    if cage.element is not None and not isinstance(cage.element, Vase):
        return surface
    heights = surface.points[:, 2]
    rims = sorted(rims, key=lambda rim: heights[rim].max())
    bottom, whole = heights.min(), np.ptp(heights)
    is_tube = len(rims) > 1 and bool(heights[rims[0]].max() < bottom + _LOW * whole)
    brim = min(heights[rim].min() for rim in rims[is_tube:])
    if brim < bottom + _LOW * whole:
        return surface
    floor = heights[rims[0]].max() if is_tube else _standing_height(surface.points)
    points = surface.points.copy()
    points[:, 2] = np.maximum(heights, floor)
    mirrors = surface.mirrors & [True, True, False]
    surface = surface._replace(points=points, mirrors=mirrors, brim=float(brim))
    return _with_cap(surface, rims[0]) if is_tube else surface


def _standing_height(points: Points) -> float:
    """The height at which a bowl is wide enough to stand on. Its lowest part may be one spike."""
    rising = points[points[:, 2].argsort()]
    spans = np.maximum.accumulate(rising[:, :2]) - np.minimum.accumulate(rising[:, :2])
    height = rising[(spans >= _STANCE * spans[-1]).all(axis=1).argmax(), 2]
    least, most = rising[0, 2] + np.multiply(_PRESSED, np.ptp(rising[:, 2]))
    return float(np.clip(height, least, most))


def _with_sides(
    surface: ClosedSurface, rim: Indices, back: NDArray[np.float64], depth: float
) -> tuple[ClosedSurface, Indices]:
    """Draw a rim along `back` to that depth. Returns the new rim too."""
    points, new = surface.points, len(surface.points) + np.arange(len(rim))
    behind = points[rim] + np.outer(depth - points[rim] @ back, back)
    sides = triangles_of(np.stack([rim, new, np.roll(new, -1), np.roll(rim, -1)], axis=1))
    return surface._replace(
        points=np.vstack([points, behind]), faces=np.vstack([surface.faces, sides])
    ), new


def _with_cap(surface: ClosedSurface, rim: Indices) -> ClosedSurface:
    points = surface.points
    cap = np.append(rim, len(points))[cap_of(points[rim])]
    points = np.vstack([points, points[rim].mean(axis=0)])
    return surface._replace(points=points, faces=np.vstack([surface.faces, cap]))
