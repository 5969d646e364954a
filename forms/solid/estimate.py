"""A quick estimate of a solid's measures, from fewer levels and a coarse grid."""

from dataclasses import replace

import numpy as np

from ..recipe import Recipe
from .casting import SKIN, cast, mould_for
from .closing import shell_of
from .making import Making
from .necks import necks_of

_QUADS = 30_000
_VOXELS = 128**3
_SKIN = 0.5  # the least that keeps the air out


def physical_measures(recipe: Recipe, size: float) -> dict[str, float]:
    making, levels = Making(size=size), recipe.levels
    while levels > 1 and recipe.cage.quads_after(levels) > _QUADS:
        levels -= 1
    shell = shell_of(replace(recipe, weights=recipe.weights[:, :levels]))
    exact = mould_for(shell, making)
    detail = min(float(np.cbrt(exact.sides.prod() / _VOXELS)), size / 100)
    # The coarse skin goes around the form at its true size, and is taken off the measures.
    extra = 2 * _SKIN * detail
    mould = replace(exact, detail=detail, sides=exact.sides + extra)
    voxels = cast(shell, replace(mould, shift=mould.shift + np.array([0, 0, extra / 2])), _SKIN)

    inside = voxels.field < 0
    weights = [
        np.where(np.arange(n) > 0, 1.0 + fold, 1.0)
        for n, fold in zip(inside.shape, voxels.folded, strict=True)
    ]
    count = weights[0] @ (inside @ weights[2]) @ weights[1]
    # A surface of unit area crosses 1.5 edges of the grid, on average over its directions.
    area = (
        sum(np.count_nonzero(np.diff(inside, axis=axis)) for axis in range(3)) * voxels.copies / 1.5
    )
    thinnest, necks = necks_of(voxels, size, 0.0, first_only=True)
    width, depth, height = exact.sides.tolist()
    return {
        "width_mm": width,
        "depth_mm": depth,
        "height_mm": height,
        "volume_mm3": max(float(count - area * (_SKIN - SKIN * exact.detail / detail)), 0.0)
        * detail**3,
        "thinnest_neck_mm": max(thinnest - extra, exact.wall) if necks else thinnest,
    }
