"""Wall thickness, by rays along the inward normal: measuring it, and thickening thin parts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points
from ..geometry.topology import Indices
from ..geometry.vectors import Vector, dot, minus, scaled, unit
from ..jit import inlined, kernel
from .layout import Layout
from .marching import triangles_in
from .necks import THICKEST
from .regions import runs_of
from .threads import in_slabs, in_stacks
from .triangles import area_vector, at, corners
from .voxels import OUTSIDE, Field, Voxels, decoded, interpolated, is_buried, stamp_rods

_STRIDE = 0.5  # voxels between a ray's samples
_SCALLOP = 0.1  # voxels: how far a row of balls dips between two of them
_TOLERANCE = 0.5  # voxels by which a wall may fall short of the minimum
_FIRST_REACH = 8.0  # voxels
_OPPOSED = 0.87  # cos 30°: faces that meet at a wider angle form an edge, not a wall
_NEARLY_OPPOSED = 0.8  # allows for the tilt that decimation gives a triangle


class Facets(NamedTuple):
    """Small faces of an object, from which rays start."""

    middles: Points  # in mm
    area_vectors: Points  # outward, in mm²

    @classmethod
    def of_triangles(cls, points: Points, faces: FaceArray) -> "Facets":
        return cls(*_facets(points, np.ascontiguousarray(faces, np.int32)))

    def on(self, voxels: Voxels) -> tuple[Points, Points]:
        """Both arrays in voxels, for the faces on the stored side of every fold."""
        middles = voxels.in_voxels(self.middles)
        x, y, z = middles.T
        stored = np.flatnonzero((x >= 0) & (y >= 0) & (z >= 0))
        return middles.take(stored, 0), self.area_vectors.take(stored, 0) / voxels.step**2


class Wall(NamedTuple):
    """An object's thinnest wall, in mm."""

    thickness: float
    place: Points | None  # (3,) only if it is under the minimum by more than the grid explains


def thinnest_wall(voxels: Voxels, layout: Layout, facets: Facets, threads: int = 1) -> Wall:
    """The least distance between opposite faces, or a tenth of the size if that is less.

    Specks that add up to less than a square of the minimum wall are left out.
    """
    middles, area_vectors = facets.on(voxels)
    speck = (layout.wall / voxels.step) ** 2
    reach, limit = 0.0, THICKEST * layout.size / voxels.step
    while reach < limit:  # short rays are cheap, and most solids need no others
        reach = min(max(4 * reach, _FIRST_REACH), limit)
        lengths = _lengths(voxels.field, middles, area_vectors, reach, threads)
        thin = np.flatnonzero(lengths < reach)
        thin = thin[lengths[thin].argsort()]
        areas = np.linalg.norm(area_vectors.take(thin, 0), axis=1)
        if len(beyond := thin[areas.cumsum() >= speck]):
            thickness = float(lengths[beyond[0]]) * voxels.step
            is_too_thin = thickness < layout.wall - _TOLERANCE * voxels.step
            return Wall(thickness, voxels.in_mm(middles[beyond[0]]) if is_too_thin else None)
    return Wall(limit * voxels.step, None)


def thicken(voxels: Voxels, layout: Layout, threads: int) -> None:
    """Put a ball as wide as the minimum wall on the middle of every thinner part or edge."""
    field, wall = voxels.field, layout.wall / voxels.step
    starts, ends = runs_of(field, 0, OUTSIDE - 1, threads)

    def middles(first: int, end: int) -> Points:
        return _thin_middles(field, starts[first:end], ends[first:end], wall)

    _add_balls(voxels, layout, np.concatenate(in_slabs(middles, len(starts), threads)), threads)


def thicken_under(voxels: Voxels, layout: Layout, facets: Facets) -> None:
    """The same for the walls behind those faces alone."""
    (middles, normals), wall = facets.on(voxels), layout.wall / voxels.step
    middles, _, _ = _thin_walls(voxels.field, middles, normals, wall, _OPPOSED)
    _add_balls(voxels, layout, middles, 1)


def thicken_under_cells(voxels: Voxels, layout: Layout, threads: int) -> bool:
    """The same behind the triangles of marching cubes, if a wall there is too thin. Returns
    whether one was. This finds most of what a mesh would show, in a fraction of the time."""
    field, wall = voxels.field, layout.wall / voxels.step

    def thin_walls(first: int, layers: Field) -> tuple[Points, Points, Points]:
        points, faces = triangles_in(layers)
        points[:, 0] += first
        return _thin_walls(field, *_facets(points, faces), wall, _NEARLY_OPPOSED)

    found = in_stacks(thin_walls, field, threads, overlap=1)
    middles, lengths, areas = (np.concatenate(column) for column in zip(*found, strict=True))
    if is_too_thin := bool(areas[lengths < wall - _TOLERANCE].sum() >= wall**2):
        _add_balls(voxels, layout, middles, threads)
    return is_too_thin


def _thin_walls(
    field: Field, points: Points, area_vectors: Points, wall: float, opposed: float
) -> tuple[Points, Points, Points]:
    """The middle, the thickness and the area of each that is thinner than balls would leave it."""
    lengths = _wall_thicknesses(field, points, area_vectors, wall, opposed)
    thin = np.flatnonzero(lengths < wall - 2 * _SCALLOP)
    lengths, areas = lengths[thin], np.linalg.norm(area_vectors[thin], axis=1)
    return points[thin] - area_vectors[thin] * (lengths / 2 / areas)[:, None], lengths, areas


def _lengths(field: Field, points: Points, normals: Points, reach: float, threads: int) -> Points:
    def some(first: int, end: int) -> NDArray[np.float64]:
        return _wall_thicknesses(field, points[first:end], normals[first:end], reach, _OPPOSED)

    return np.concatenate(in_slabs(some, len(points), threads))


@kernel
def _facets(points: Points, faces: FaceArray) -> tuple[Points, Points]:
    middles, area_vectors = np.empty((len(faces), 3)), np.empty((len(faces), 3))
    for face in range(len(faces)):
        a, b, c = corners(points, at(faces, face))
        vector = area_vector(a, b, c)
        for axis in range(3):
            middles[face, axis] = (a[axis] + b[axis] + c[axis]) / 3
            area_vectors[face, axis] = vector[axis] / 2
    return middles, area_vectors


def thicken_under_mesh(
    voxels: Voxels, layout: Layout, points: Points, faces: FaceArray, threads: int
) -> None:
    """The same for a mesh, but only where it is too thin or nearly so, so that most of it stays.

    Those triangles are split first, as one can span many balls.
    """
    from trimesh.remesh import subdivide_to_size

    facets, wall = Facets.of_triangles(points, faces), layout.wall / voxels.step
    middles = voxels.in_voxels(facets.middles)
    is_thin = (
        _lengths(voxels.field, middles, facets.area_vectors, wall, threads)
        < wall - _TOLERANCE + _SCALLOP
    )
    is_thin &= (middles >= 0).all(axis=1)
    used, numbers = np.unique(faces[is_thin], return_inverse=True)  # trimesh copies every point
    points, faces = subdivide_to_size(points[used], numbers.reshape(-1, 3), layout.wall / 2)[:2]
    thicken_under(voxels, layout, Facets.of_triangles(points, faces))


def _add_balls(voxels: Voxels, layout: Layout, middles: Points, threads: int) -> None:
    """The balls stay in the solid's box, so that the size holds and a foot stays flat."""
    wall, (low, high) = layout.wall / voxels.step, voxels.in_voxels(layout.box)
    radius = wall / 2 + _SCALLOP
    room = np.maximum((high - low) / 2 - radius, 0)
    middles = np.clip(middles, (low + high) / 2 - room, (low + high) / 2 + room)
    middles = np.where(voxels.folded, np.abs(middles), middles)
    # One ball in each cell of a grid is enough, if the cells are as wide as _SCALLOP allows.
    cells = (middles / np.sqrt(2 * _SCALLOP * radius)).astype(np.int64)
    middles = middles[np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]]
    stamp_rods(voxels.field, middles, middles, radius, threads)


@kernel
def _thin_middles(field: Field, starts: Indices, ends: Indices, wall: float) -> Points:
    """The middles of rays shorter than `wall`, from runs of outside voxels that touch the solid."""
    nx, ny, nz = field.shape
    middles: list[float] = []
    for run in range(len(starts)):
        i, j, first = starts[run] // (ny * nz), starts[run] // nz % ny, starts[run] % nz
        if i == nx - 1 or j == ny - 1:
            continue
        for k in range(first, min(first + ends[run] - starts[run], nz - 1)):
            value = field[i, j, k]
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
    depth = _STRIDE
    while depth < wall:
        p = minus(surface, scaled(normal, depth + _STRIDE))
        value = -1.0 if is_buried(field, p) else interpolated(field, p)
        if value > 0:
            last = -_STRIDE
            if depth > _STRIDE:
                last = interpolated(field, minus(surface, scaled(normal, depth)))
            return depth + _STRIDE * last / (last - value)
        depth += _STRIDE
    return wall


@kernel
def _wall_thicknesses(
    field: Field, points: Points, normals: Points, reach: float, opposed: float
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
            lengths[ray] = length if dot(exit_normal, normal) < -opposed else reach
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
