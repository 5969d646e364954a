"""A recipe subdivided into its computed patches, which meshes and pictures are both made from."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.cage import Cage
from ..memory import require_memory
from ..recipes.recipe import Recipe
from .patches import Patches, patches_of
from .refine_grids import refine_grids
from .refine_polygons import refine_fans, refine_mesh
from .weighting import weighting_of

# What the hungriest use of a form, writing a mesh file, takes.
BYTES_PER_QUAD = 250


@dataclass(frozen=True)
class Surface:
    """`grids` is (computed patches, 3, side + 3, side + 3), in radii from the cage's centre."""

    patches: Patches
    grids: NDArray[np.float32]

    @property
    def side(self) -> int:
        """The number of quads along a patch's side."""
        return int(self.grids.shape[-1] - 3)


@lru_cache(maxsize=8)
def check_levels(cage: Cage, levels: int) -> None:
    """Refuse more levels than memory allows."""
    quads = cage.quads_after(levels)
    require_memory(quads * BYTES_PER_QUAD, f"{levels} levels ({quads:,} quads)", "use fewer levels")


def surface_of(recipe: Recipe) -> Surface:
    """Subdivide one patch of each orbit."""
    check_levels(recipe.cage, recipe.levels)
    patches = patches_of(recipe.cage, recipe.boundary, recipe.axis)
    weighting, limits = weighting_of(recipe, np.float64), patches.limits

    first = refine_mesh(patches.points, patches.mesh, weighting, limits)
    grids = first.take(patches.seeds.ravel(), axis=1).astype(np.float32)
    if recipe.levels == 1:
        grids = np.ascontiguousarray(grids[:3].reshape(3, -1, 16).swapaxes(0, 1))
    else:
        fans = refine_fans(first.take(patches.fan_seeds, axis=1), patches.fans, weighting, limits)
        narrow = weighting_of(recipe, np.float32)
        grids = refine_grids(grids, fans, patches.fan_points, patches.open_sides, narrow, limits)
    # No level moves a point by more than a few times its weights, so modest ones need no scan.
    if (
        np.prod(1 + np.abs(recipe.weights).max(axis=0).sum(axis=1)) > 1e6
        and not np.abs(grids).max() < 1e6
    ):
        raise VenustasError(
            "these weights throw the form over a million cage radii; use smaller ones"
        )
    width = 2 ** (recipe.levels - 1) + 3
    return Surface(patches, grids.reshape(-1, 3, width, width))
