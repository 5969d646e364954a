"""A recipe subdivided and carved on its computed patches. Meshes and pictures both start here."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..elements.turned import Turned
from ..geometry.cage import Cage
from ..geometry.seams import Grids
from ..memory import require_memory
from ..ornament.gates import zones_of
from ..ornament.guide import guide_of
from ..ornament.openwork import Holes
from ..ornament.twist import twist, twist_zones
from ..recipes.controls import CARVING
from ..recipes.recipe import Recipe
from .carving import Placed, carve
from .fitted import fitted_grids
from .patches import Patches, patches_of
from .refining import refined
from .rule import confine
from .weighting import weighting_of

# What the hungriest use of a form, writing a mesh file, takes.
BYTES_PER_QUAD = 250


@dataclass(frozen=True)
class Surface:
    """`grids` is (computed patches, 3, side + 3, side + 3), in radii from the cage's centre."""

    patches: Patches
    grids: Grids
    holes: Holes | None = None  # None unless it has openwork

    @property
    def side(self) -> int:
        """The number of quads along a patch's side."""
        return int(self.grids.shape[-1] - 3)


@lru_cache(maxsize=8)
def check_levels(cage: Cage, levels: int) -> None:
    """Refuse more levels than memory allows."""
    quads = cage.quads_after(levels)
    require_memory(quads * BYTES_PER_QUAD, f"{levels} levels ({quads:,} quads)", "use fewer levels")


def patches_for(recipe: Recipe) -> Patches:
    """The patches of a recipe's cage, with the symmetries that its form has."""
    return patches_of(recipe.cage, recipe.boundary, recipe.axis, recipe.uses("twist"))


def surface_of(recipe: Recipe) -> Surface:
    """Subdivide one patch of each orbit, and carve its ornament."""
    check_levels(recipe.cage, recipe.levels)
    patches = patches_for(recipe)
    grids, holes = (fitted_grids if recipe.cage.is_fitted else _free_grids)(recipe, patches)
    if recipe.uses("twist"):
        _twist(grids, recipe, patches)
    if recipe.uses(*CARVING, "twist") or recipe.cage.is_fitted:
        confine(grids.reshape(-1), len(grids), 3, grids[0, 0].size, patches.limits)
    return Surface(patches, grids, holes)


def _free_grids(recipe: Recipe, patches: Patches) -> tuple[Grids, Holes | None]:
    grids = refined(patches, weighting_of(recipe))
    if not recipe.uses(*CARVING):
        return grids, None
    axis = "xyz".index(recipe.axis) if recipe.axis else None
    guide = guide_of(grids, patches.seams, axis, patches.is_ball)
    zones = zones_of(guide, patches.positions, recipe.stops)
    sets = [Placed(*pair, guide) for pair in zip(recipe.ornaments, zones, strict=True)]
    return grids, carve(
        grids, patches.seams, sets, lambda: refined(patches, weighting_of(recipe, echoed=True))
    )


def _twist(grids: Grids, recipe: Recipe, patches: Patches) -> None:
    cage, axis = recipe.cage, "xyz".index(recipe.axis or recipe.cage.up)
    along, rates = patches.points[axis], [ornament["twist"] for ornament in recipe.ornaments]
    low, high = float(along.min()), float(along.max())
    if cage.zones is None:
        twist(grids, axis, (low, high), recipe.stops, rates)
        return
    height, zone = max(high - low, 1e-6), np.array(cage.zones.faces)[patches.mesh.corner_face]
    places = (along[patches.mesh.corner_vertex[zone == k]] for k in range(len(cage.zones.names)))
    spans = [(float(one.min()), float(one.max())) for one in places]
    if not recipe.zone_names:
        rates = np.interp((np.mean(spans, axis=1) - low) / height, recipe.stops, rates).tolist()
    unwinding = None
    if isinstance(cage.element, Turned) and (moulding := cage.element.unwinding):
        bottom, top = (np.array(moulding) - cage.centre[2]) / cage.radius
        unwinding = float(bottom), min(float(top), spans[0][0])
    twist_zones(grids, axis, spans, [rate / height for rate in rates], unwinding)
