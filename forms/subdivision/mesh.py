"""The whole quad mesh of a form, assembled from copies of its computed patches."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays
from ..geometry.polygons import triangles_of
from ..geometry.seams import side_of
from ..geometry.vectors import transform_of, transformed, vectors_at
from ..jit import kernel
from ..lanes import LANES, store_woven
from ..ornament.openwork import Holes
from ..recipes.recipe import Recipe
from .patches import Patches
from .surface import surface_of

if TYPE_CHECKING:
    import trimesh

# Beyond this many radii from the origin, float32 would blur a form's finest level.
_FLOAT32_REACH = 16


@dataclass(frozen=True, eq=False)
class Mesh(ReadOnlyArrays):
    """A form in its cage's units and place.

    `vertices` is (n, 3): float32, or float64 for a cage far from the origin. Like `faces` it
    is read-only: copy it to edit it.
    """

    vertices: NDArray[np.floating[Any]]
    _patches: Patches = field(repr=False)
    _side: int = field(repr=False)
    _holes: Holes | None = field(repr=False)

    @cached_property
    def faces(self) -> NDArray[np.int32]:
        """(m, 4) vertex indices, wound like the cage. Forms of one cage and level count share
        the array, unless they have openwork."""
        patches, faces = self._patches, _faces(self._patches, self._side)
        if self._holes is None:
            return faces
        dropped = self._holes[patches.source]
        dropped[patches.mirrored] = dropped[patches.mirrored].swapaxes(1, 2)
        seams = np.ones(_seam_count(patches, self._side), np.bool_)
        is_kept = np.concatenate([seams, ~_in_openings(self._holes)[patches.source].ravel()])
        faces = np.take(is_kept.cumsum(dtype=np.int32) - 1, faces[~dropped.ravel()])
        faces.flags.writeable = False
        return faces

    @property
    def is_pierced(self) -> bool:
        """Whether openwork has cut any opening."""
        return self._holes is not None

    def to_trimesh(self) -> "trimesh.Trimesh":
        """The same vertices, with each quad cut into two triangles."""
        import trimesh

        return trimesh.Trimesh(self.vertices.astype(float), triangles_of(self.faces), process=False)


def subdivide(recipe: Recipe) -> Mesh:
    """The form that a recipe describes."""
    if not isinstance(recipe, Recipe):
        raise VenustasError(f"subdivide needs a Recipe, as from Recipe.load, not {recipe!r:.60}")
    surface, cage = surface_of(recipe), recipe.cage
    patches, side = surface.patches, surface.side
    rims = rims_of(patches, side)
    is_near = np.abs(cage.centre).max() < _FLOAT32_REACH * cage.radius
    count = _seam_count(patches, side) + len(rims) * (side - 1) ** 2
    transforms = np.empty((len(rims), 3, 4), np.float32)
    transforms[..., :3], transforms[..., 3] = patches.matrices * cage.radius, cage.centre * is_near
    vertices: NDArray[Any] = np.empty((count + LANES, 3), np.float32)
    _place(surface.grids, patches.source, transforms, rims, vertices)
    vertices = vertices[:count]
    if surface.holes is not None:
        vertices = _without(vertices, _in_openings(surface.holes), patches.source)
    if not is_near:
        vertices = vertices + cage.centre
    vertices.flags.writeable = False
    return Mesh(vertices, patches, side, surface.holes)


def _in_openings(holes: Holes) -> NDArray[np.bool_]:
    """(computed patches, (side - 1)²): the points inside each patch that no face uses."""
    across = holes[:, :, 1:] & holes[:, :, :-1]
    return np.asarray(across[:, 1:] & across[:, :-1]).reshape(len(holes), -1)


@kernel
def _without(
    vertices: NDArray[Any], unused: NDArray[np.bool_], source: NDArray[np.int64]
) -> NDArray[Any]:
    """The other vertices, moved up in the same array."""
    flat, three = vertices.reshape(-1), u64(3)
    old = new = u64(3 * (len(vertices) - len(source) * unused.shape[1]))
    for patch in source:
        for is_unused in unused[patch]:
            for c in range(three):
                flat[new + c] = flat[old + c]
            old, new = old + three, new if is_unused else new + three
    return vertices[: new // three]


# Vertices are numbered: first-level points, the points inside first-level edges, and then the
# points inside each patch, row by row.


def _seam_count(patches: Patches, side: int) -> int:
    quads = patches.first_level
    return int(quads.corner_vertex.max()) + 1 + len(quads.edge_corner) * (side - 1)


@lru_cache(maxsize=8)
def rims_of(patches: Patches, side: int) -> NDArray[np.int32]:
    """(patches, 4, side) vertex numbers along each grid's sides, from each side's first corner."""
    quads = patches.first_level
    half_edge, step = np.arange(len(quads.corner_vertex))[:, None], np.arange(side)
    edge = quads.corner_edge[half_edge]
    along = np.where(quads.edge_corner[edge] == half_edge, step, side - step)
    rims = quads.corner_vertex.max() + edge * (side - 1) + along
    rims[:, 0] = quads.corner_vertex
    rims = rims.reshape(-1, 4 * side)
    rims[patches.mirrored] = np.roll(rims[patches.mirrored, ::-1], 1, axis=1)
    return np.asarray(rims.reshape(-1, 4, side), np.int32)


@lru_cache(maxsize=2)
def _faces(patches: Patches, side: int) -> NDArray[np.int32]:
    rims = rims_of(patches, side)
    number = np.empty((len(rims), side + 1, side + 1), np.int32)
    inside = np.arange(len(rims) * (side - 1) ** 2, dtype=np.int32) + _seam_count(patches, side)
    number[:, 1:-1, 1:-1] = inside.reshape(len(rims), side - 1, side - 1)
    for k in range(4):
        np.rot90(number, k, axes=(1, 2))[:, 0, :-1] = rims[:, k]
    number[patches.mirrored] = number[patches.mirrored].swapaxes(1, 2)
    corners = number[:, :-1, :-1], number[:, :-1, 1:], number[:, 1:, 1:], number[:, 1:, :-1]
    faces = np.stack(corners, axis=-1).reshape(-1, 4)
    faces.flags.writeable = False
    return faces


@kernel
def _place(
    grids: NDArray[np.float32],
    source: NDArray[np.int64],
    transforms: NDArray[np.float32],
    rims: NDArray[np.int32],
    vertices: NDArray[np.float32],
) -> None:
    """Write every copy's points into `vertices`, which ends in `LANES` spare rows.

    The last patch to write a seam vertex owns it.
    """
    side, width = rims.shape[2], grids.shape[2]
    size, flat = width * width, grids.reshape(-1)
    to = len(vertices) - LANES - len(source) * (side - 1) ** 2
    for patch in range(len(source)):
        first, transform = 3 * size * source[patch], transform_of(transforms, patch)
        for i in range(2, side + 1):
            for j in range(0, side - 1, LANES):
                points = vectors_at(flat, size, first + i * width + j + 2)
                store_woven(vertices, (to + j, 0), transformed(transform, points))
            to += side - 1
        for k in range(4):
            start, step, _ = side_of(width, k)
            for j in range(side):
                at, vertex = first + start + j * step, u64(rims[patch, k, j])
                point = flat[u64(at)], flat[u64(at + size)], flat[u64(at + 2 * size)]
                x, y, z = transformed(transform, point)
                vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2] = x, y, z
