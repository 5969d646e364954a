"""All levels of subdivision, from a cage's patches to their grids."""

import numpy as np

from ..errors import VenustasError
from ..geometry.seams import Grids
from ..geometry.topology import Indices
from ..jit import kernel
from .patches import Patches
from .refine_grids import refine_grids
from .refine_polygons import refine_fans, refine_mesh
from .weighting import CREASE, Weighting


def refined(patches: Patches, weighting: Weighting, chosen: Indices | slice = slice(None)) -> Grids:
    """The grids of the chosen computed patches."""
    levels, limits = len(weighting.table), patches.limits
    first = refine_mesh(patches.points, patches.mesh, patches.tags, weighting, limits)
    grids = first.take(patches.seeds[chosen].ravel(), axis=1).astype(np.float32)
    if levels == 1:
        grids = np.ascontiguousarray(grids[:3].reshape(3, -1, 16).swapaxes(0, 1))
    else:
        fans = refine_fans(first.take(patches.fan_seeds, axis=1), patches.fans, weighting, limits)
        sides = patches.fan_points[chosen], patches.open_sides[chosen], patches.tags.sides[chosen]
        grids = refine_grids(grids, fans, *sides, weighting.narrowed(), limits)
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
