"""A form as it is shown: upright, with closed ends and smooth normals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..elements.vessels import Shade, Vase
from ..errors import VenustasError
from ..geometry.boundary import boundary_loops
from ..geometry.polygons import FaceArray, box_of, triangles_of
from ..geometry.topology import quad_topology
from ..recipes.defaults import default_levels
from ..recipes.recipe import Recipe
from ..recipes.weights import MAX_LEVELS
from ..solid.closing import closed_surface
from ..solid.options import SolidOptions
from ..solid.suiting import suited
from ..solid.turning import turning
from ..subdivision.mesh import subdivide

Floats = NDArray[np.float32]
_ORDERS = 24, 16, 12, 8, 6, 5, 4, 3, 2


@dataclass(frozen=True, eq=False)
class Model:
    """Triangles that may face either way, with z up."""

    points: Floats  # (n, 3)
    faces: FaceArray  # (m, 3)

    @cached_property
    def areas(self) -> Floats:
        """(m, 3) each face's normal, as long as twice its area."""
        a, b, c = (self.points.take(corner, axis=0) for corner in self.faces.T)
        return np.cross(b - a, c - a)

    @cached_property
    def normals(self) -> Floats:
        corners, count = self.faces.ravel(), len(self.points)
        sums = np.column_stack([np.bincount(corners, a.repeat(3), count) for a in self.areas.T])
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        return np.where(lengths > 0, sums / np.maximum(lengths, 1e-300), [0, 0, 1]).astype("f4")

    @cached_property
    def box(self) -> Floats:
        """(2, 3) the lowest and the highest corner."""
        return box_of(self.points)

    @property
    def sides(self) -> Floats:
        return np.asarray(self.box[1] - self.box[0])

    def sample(self, count: int) -> Floats:
        """About that many of its points, from all over it."""
        if len(self.points) <= count:
            return self.points
        return self.points[np.random.default_rng(0).integers(len(self.points), size=count)]

    def scaled(self, factor: float) -> "Model":
        return replace(self, points=self.points * np.float32(factor))


def model_of(recipe: Recipe) -> Model:
    """In the cage's units, standing on z = 0 around the z axis. A vessel stays open."""
    cage = recipe.cage
    is_vessel = isinstance(cage.element, Vase | Shade)
    mesh = subdivide(recipe)
    surface, quads = closed_surface(recipe, mesh, is_shell=is_vessel), mesh.faces
    points, own = surface.points, 2 * len(quads)
    if not np.ptp(box_of(points), axis=0).max() > 1e-9:
        raise VenustasError("this form has collapsed to a point; use other weights")
    added = [points[surface.faces[own:]]]
    if is_vessel:
        added.append(_lips(points, quads, suited(SolidOptions(), cage).shell or 0))
    # Caps and lips have corners of their own, which keeps their edges sharp.
    corners = np.vstack(added).reshape(-1, 3)
    flat = len(points) + np.arange(len(corners)).reshape(-1, 3)
    points = np.vstack([points, corners])
    points[:, 2] -= points[:, 2].min()
    return Model(points.astype(np.float32), np.vstack([surface.faces[:own], flat]).astype(np.int32))


def _lips(points: NDArray[np.float64], quads: FaceArray, wall: float) -> NDArray[np.float64]:
    """(m, 3, 3) strips from a vessel's rims and openings toward its axis, which show its wall."""
    topology = quad_topology(quads.astype(np.int64))
    rims = [topology.corner_vertex[loop] for loop in boundary_loops(topology)]
    starts, ends = np.concatenate(rims), np.concatenate([np.roll(rim, -1) for rim in rims])
    outer = points[np.column_stack([starts, ends])]
    radii = np.maximum(np.hypot(outer[..., :1], outer[..., 1:2]), wall)
    inner = outer - outer * [1, 1, 0] * wall / radii
    strips = np.concatenate([outer, inner[:, ::-1]], axis=1).reshape(-1, 3)
    return np.asarray(strips[triangles_of(np.arange(len(strips), dtype=np.int32).reshape(-1, 4))])


def smoothest(recipe: Recipe, quads: float) -> Recipe:
    """With up to two more levels, within that many quads.

    One with fewer levels than usual gets none, since they would show other ornament.
    """
    most = min(recipe.levels + 2 * (recipe.levels >= default_levels(recipe.cage)), MAX_LEVELS)
    fitting = (n for n in range(recipe.levels, most + 1) if recipe.cage.quads_after(n) <= quads)
    return recipe.with_levels(max(fitting, default=recipe.levels))


def turning_order(model: Model) -> int:
    """How many times it looks the same in one turn about z."""
    tree, some = KDTree(model.points, balanced_tree=False), model.sample(400)
    near = 2e-4 * float(model.sides.max())
    for order in _ORDERS:
        gaps, _ = tree.query(some @ turning(360 / order).T, distance_upper_bound=near)
        if np.isfinite(gaps).all():
            return order
    return 1
