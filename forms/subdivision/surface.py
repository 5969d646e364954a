"""A recipe subdivided and carved on its computed patches. Meshes and pictures both start here."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..errors import VenustasError
from ..geometry.cage import Cage
from ..geometry.seams import Grids, stitch
from ..jit import kernel
from ..memory import require_memory
from ..ornament.gates import gated, zones_of
from ..ornament.guide import guide_of
from ..ornament.interpolation import blend_in, raise_by
from ..ornament.openwork import Holes, pierce
from ..ornament.relief import add_relief
from ..ornament.twist import twist
from ..recipes.controls import CARVING
from ..recipes.recipe import Recipe
from .patches import Patches, patches_of
from .refine_grids import refine_grids
from .refine_polygons import refine_fans, refine_mesh
from .rule import confine_grids
from .weighting import CREASE, Weighting, weighting_of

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
    patches, holes = patches_for(recipe), None
    grids = _refined(patches, weighting_of(recipe))
    is_carved = recipe.uses(*CARVING)
    if is_carved:
        holes = _carve(grids, recipe, patches)
    if recipe.uses("twist"):
        axis = "xyz".index(recipe.axis or recipe.cage.up)
        ends = float(patches.points[axis].min()), float(patches.points[axis].max())
        turns = [ornament["twist"] for ornament in recipe.ornaments]
        twist(grids, axis, ends, recipe.stops, turns)
    if is_carved or recipe.uses("twist"):
        confine_grids(grids.reshape(len(grids), 3, -1), patches.limits)
    return Surface(patches, grids, holes)


def _refined(patches: Patches, weighting: Weighting) -> Grids:
    levels, limits = len(weighting.table), patches.limits
    first = refine_mesh(patches.points, patches.mesh, patches.tags, weighting, limits)
    grids = first.take(patches.seeds.ravel(), axis=1).astype(np.float32)
    if levels == 1:
        grids = np.ascontiguousarray(grids[:3].reshape(3, -1, 16).swapaxes(0, 1))
    else:
        fans = refine_fans(first.take(patches.fan_seeds, axis=1), patches.fans, weighting, limits)
        sides = patches.open_sides, patches.tags.sides
        grids = refine_grids(grids, fans, patches.fan_points, *sides, weighting.narrowed(), limits)
    if _growth(weighting) > 1e6 and not np.abs(grids).max() < 1e6:
        raise VenustasError(
            "these weights throw the form over a million cage radii; use smaller ones"
        )
    width = 2 ** (levels - 1) + 3
    return grids.reshape(-1, 3, width, width)


@kernel
def _growth(weighting: Weighting) -> float:
    """No level moves a point by more than a few times its weights, so modest ones need no scan."""
    growth = 1.0
    for sets in weighting.table:
        step = 1.0
        for column in range(CREASE):
            step += np.abs(sets[:, column]).max()
        growth *= step
    return growth


def _carve(grids: Grids, recipe: Recipe, patches: Patches) -> Holes | None:
    """Echo, relief and openwork, in place. All three follow the surface as it was before them."""
    axis = "xyz".index(recipe.axis) if recipe.axis else None
    guide = guide_of(grids, patches.seams, axis, patches.is_ball)
    zones = zones_of(guide, patches.positions, recipe.stops)
    sets = list(zip(recipe.ornaments, zones, strict=True))
    if recipe.uses("echo"):
        gates = [
            gated(guide, ornament, "echo", zone) for ornament, zone in sets if ornament["echo"]
        ]
        blend_in(grids, _refined(patches, weighting_of(recipe, echoed=True)), np.sum(gates, axis=0))

    size = grids.shape[2] - 2
    heights, holes = np.zeros((len(grids), size, size), np.float32), None
    for ornament, zone in sets:
        add_relief(heights, guide, ornament, zone)
    if recipe.uses("openwork"):
        holes = pierce(grids, heights, guide, [one for one in sets if one[0]["openwork"]])
    raise_by(grids, heights, guide.normals)
    stitch(grids, patches.seams)
    return holes
