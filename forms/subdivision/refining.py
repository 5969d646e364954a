"""All levels of subdivision, from a cage's patches to their grids."""

from math import prod

import numpy as np

from ..errors import VenustasError
from ..geometry.seams import Grids
from ..geometry.topology import Indices
from .patches import Patches
from .refine_grids import refine_grids
from .refine_polygons import refine_fans, refine_mesh
from .weighting import CREASE, Weighting


def refined(patches: Patches, weighting: Weighting, chosen: Indices | slice = slice(None)) -> Grids:
    """The grids of the chosen computed patches."""
    levels, limits = len(weighting.table), patches.limits
    first = refine_mesh(patches.points, patches.mesh, patches.tags, weighting, limits)
    seeds, width = patches.seeds[chosen], 2 ** (levels - 1) + 3
    shape = len(seeds), 3, width, width
    grids = np.zeros((len(seeds) + 1, 4, 4, 4), np.float32)  # the last is spare room
    grids[:-1] = first.take(seeds, axis=1).swapaxes(0, 1)
    if levels == 1:
        grids = grids[:-1, :3].copy()
    else:
        fans = refine_fans(first.take(patches.fan_seeds, axis=1), patches.fans, weighting, limits)
        sides = patches.fan_points[chosen], patches.open_sides[chosen], patches.tags.sides[chosen]
        flat = refine_grids(grids.reshape(-1), fans, *sides, weighting.narrowed(), limits)
        grids = flat[: prod(shape)].reshape(shape)
    if _growth(weighting) > 1e6 and not np.abs(grids).max() < 1e6:
        raise VenustasError(
            "these weights throw the form over a million cage radii; use smaller ones"
        )
    return grids


def _growth(weighting: Weighting) -> float:
    """No level moves a point by more than a few times its weights, so modest ones need no scan."""
    return float((1 + np.abs(weighting.table[..., :CREASE]).max(axis=1).sum(axis=1)).prod())
