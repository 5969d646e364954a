"""Wall thickness, by rays along the inward normal: measuring it, and thickening thin parts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.vectors import Vector, dot, minus, scaled, unit
from ..jit import inlined, kernel
from .layout import Layout
from .necks import THICKEST
from .triangles import at
from .voxels import OUTSIDE, Field, Voxels, decoded, interpolated, stamp_rods

_STRIDE = 0.5  # voxels between a ray's samples
_SCALLOP = 0.1  # voxels: how far a row of balls dips between two of them
_TOLERANCE = 0.5  # voxels by which a wall may fall short of the minimum
_FIRST_REACH = 8.0  # voxels
_OPPOSED = 0.87  # cos 30°: faces that meet at a wider angle form an edge, not a wall


class Facets(NamedTuple):
    """Small faces of an object, from which rays start."""

    middles: Points  # in mm
    area_vectors: Points  # outward, in mm²

    @classmethod
    def of_triangles(cls, points: Points, faces: FaceArray) -> "Facets":
        a, b, c = (points[corner] for corner in faces.T)
        return cls((a + b + c) / 3, np.cross(b - a, c - a) / 2)

    def on(self, voxels: Voxels) -> tuple[Points, Points]:
        """Both arrays in voxels, for the faces on the stored side of every fold."""
        middles = voxels.in_voxels(self.middles)
        is_stored = (middles >= 0).all(axis=1)
        return middles[is_stored], self.area_vectors[is_stored] / voxels.step**2


class Wall(NamedTuple):
    """An object's thinnest wall, in mm."""

    thickness: float
    place: Points | None  # (3,) only if it is under the minimum by more than the grid explains


def thinnest_wall(voxels: Voxels, layout: Layout, facets: Facets) -> Wall:
    """The least distance between opposite faces, or a tenth of the size if that is less.

    Specks that add up to less than a square of the minimum wall are left out.
    """
    middles, area_vectors = facets.on(voxels)
    areas, speck = np.linalg.norm(area_vectors, axis=1), (layout.wall / voxels.step) ** 2
    reach, limit = 0.0, THICKEST * layout.size / voxels.step
    while reach < limit:  # short rays are cheap, and most solids need no others
        reach = min(max(4 * reach, _FIRST_REACH), limit)
        lengths = _wall_thicknesses(voxels.field, middles, area_vectors, reach)
        thin = np.flatnonzero(lengths < reach)
        thin = thin[lengths[thin].argsort()]
        if len(beyond := thin[areas[thin].cumsum() >= speck]):
            thickness = float(lengths[beyond[0]]) * voxels.step
            is_too_thin = thickness < layout.wall - _TOLERANCE * voxels.step
            return Wall(thickness, voxels.in_mm(middles[beyond[0]]) if is_too_thin else None)
    return Wall(limit * voxels.step, None)


def thicken(voxels: Voxels, layout: Layout) -> None:
    """Put a ball as wide as the minimum wall on the middle of every thinner part or edge."""
    _add_balls(voxels, layout, _thin_middles(voxels.field, layout.wall / voxels.step))


def thicken_under(voxels: Voxels, layout: Layout, facets: Facets) -> None:
    """The same for the walls behind those faces alone."""
    (middles, normals), wall = facets.on(voxels), layout.wall / voxels.step
    lengths = _wall_thicknesses(voxels.field, middles, normals, wall)
    thin = lengths < wall - 2 * _SCALLOP
    inward = normals[thin] / -np.linalg.norm(normals[thin], axis=1, keepdims=True)
    _add_balls(voxels, layout, middles[thin] + inward * lengths[thin, None] / 2)


def thicken_under_mesh(voxels: Voxels, layout: Layout, points: Points, faces: FaceArray) -> None:
    """The same for a mesh. Thin triangles are split first, as one can span many balls."""
    from trimesh.remesh import subdivide_to_size

    facets, wall = Facets.of_triangles(points, faces), layout.wall / voxels.step
    middles = voxels.in_voxels(facets.middles)
    is_thin = _wall_thicknesses(voxels.field, middles, facets.area_vectors, wall) < wall
    is_thin &= (middles >= 0).all(axis=1)
    points, faces = subdivide_to_size(points, faces[is_thin], layout.wall / 2)[:2]
    thicken_under(voxels, layout, Facets.of_triangles(points, faces))


def _add_balls(voxels: Voxels, layout: Layout, middles: Points) -> None:
    """The balls stay in the solid's box, so that the size holds and a foot stays flat."""
    wall, (low, high) = layout.wall / voxels.step, voxels.in_voxels(layout.box)
    radius = wall / 2 + _SCALLOP
    room = np.maximum((high - low) / 2 - radius, 0)
    middles = np.clip(middles, (low + high) / 2 - room, (low + high) / 2 + room)
    middles = np.where(voxels.folded, np.abs(middles), middles)
    # One ball in each cell of a grid is enough, if the cells are as wide as _SCALLOP allows.
    cells = (middles / np.sqrt(2 * _SCALLOP * radius)).astype(np.int64)
    middles = middles[np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]]
    stamp_rods(voxels.field, middles, middles, radius)


@kernel
def _thin_middles(field: Field, wall: float) -> NDArray[np.float64]:
    """The middles of rays shorter than `wall`, from each outside voxel that touches the solid."""
    nx, ny, nz = field.shape
    middles: list[float] = []
    for i in range(nx - 1):
        for j in range(ny - 1):
            for k in range(nz - 1):
                value = field[i, j, k]
                if not 0 <= value < OUTSIDE:
                    continue
                slope = (
                    _slope(field[abs(i - 1), j, k], value, field[i + 1, j, k]),
                    _slope(field[i, abs(j - 1), k], value, field[i, j + 1, k]),
                    _slope(field[i, j, abs(k - 1)], value, field[i, j, k + 1]),
                )
                if max(abs(slope[0]), abs(slope[1]), abs(slope[2])) < decoded(value):
                    continue
                normal = unit(slope)
                surface = minus((i, j, k), scaled(normal, decoded(value)))
                thickness = _ray_length(field, surface, normal, wall)
                if thickness < wall and dot(slope, slope) > 0.5:
                    middles.extend(minus(surface, scaled(normal, thickness / 2)))
    return np.array(middles).reshape(-1, 3)


@inlined
def _slope(before: Any, here: Any, after: Any) -> Any:
    """The difference on the side nearer the solid, as the far side may be clipped."""
    fall = max(decoded(here) - decoded(min(before, after)), 0.0)
    return fall * np.sign(np.int64(after) - np.int64(before))


@inlined
def _ray_length(field: Field, surface: Vector, normal: Vector, wall: float) -> Any:
    """How far below the surface the solid ends, if that is less than `wall`."""
    depth, last = _STRIDE, -_STRIDE
    while depth < wall:
        value = interpolated(field, minus(surface, scaled(normal, depth + _STRIDE)))
        if value > 0:
            return depth + _STRIDE * last / (last - value)
        depth, last = depth + _STRIDE, value
    return wall


@kernel
def _wall_thicknesses(
    field: Field, points: Points, normals: Points, reach: float
) -> NDArray[np.float64]:
    """Each ray's length if it leaves through an opposite face within `reach`, or else `reach`."""
    lengths = np.full(len(points), reach)
    for ray in range(len(points)):
        point, normal = at(points, ray), unit(at(normals, ray))
        if interpolated(field, minus(point, scaled(normal, _STRIDE))) > 0:
            continue  # it starts in a crease that is finer than the grid
        length = _ray_length(field, point, normal, reach)
        if length < reach:
            exit_normal = _normal_at(field, minus(point, scaled(normal, length)))
            lengths[ray] = length if dot(exit_normal, normal) < -_OPPOSED else reach
    return lengths


@inlined
def _normal_at(field: Field, p: Vector) -> Vector:
    x, y, z = p
    return unit(
        (
            interpolated(field, (x + _STRIDE, y, z)) - interpolated(field, (x - _STRIDE, y, z)),
            interpolated(field, (x, y + _STRIDE, z)) - interpolated(field, (x, y - _STRIDE, z)),
            interpolated(field, (x, y, z + _STRIDE)) - interpolated(field, (x, y, z - _STRIDE)),
        )
    )
