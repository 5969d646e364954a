"""A quick estimate of a solid's measures, from fewer levels and a coarse grid."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..recipes.recipe import Recipe
from .layout import layout_for
from .necks import necks_of
from .options import SolidOptions
from .overhang import estimated_overhang
from .report import PhysicalMeasures
from .suiting import suited, surface_for
from .voxelising import voxelise

_QUADS = 100_000  # levels are dropped until the form has no more
_STORED_VOXELS = 128**3  # half as many along each side would miss most necks under 3 mm in 200
_COARSE_OFFSET = 0.5  # voxels: the least that keeps the air out
_CROSSINGS = 1.5  # edges of the grid that a unit of area crosses, on average over its directions


def estimated_measures(recipe: Recipe, size: float) -> PhysicalMeasures:
    options = suited(SolidOptions(size=size, stands=True), recipe.cage)
    levels = recipe.cage.levels_within(_QUADS, recipe.levels)
    surface = surface_for(recipe.with_levels(levels), options)
    fine = layout_for(surface, options)
    detail = float(np.cbrt(fine.sides.prod() / 2 ** fine.folded.sum() / _STORED_VOXELS))
    # The coarse offset goes around the form at its true size, and is taken off the measures.
    offset = _COARSE_OFFSET * detail
    shift = fine.shift + np.array([0, 0, offset])
    coarse = replace(
        fine, detail=detail, sides=fine.sides + 2 * offset, shift=shift, offset=_COARSE_OFFSET
    )
    voxels = voxelise(surface, coarse, 1)

    inside = voxels.field < 0
    crossings = sum(np.count_nonzero(np.diff(inside, axis=axis)) for axis in range(3))
    area = crossings * voxels.copies / _CROSSINGS * detail**2
    volume = _count(inside, voxels.folded) * detail**3 - area * (offset - fine.offset * fine.detail)
    volume -= np.pi / 4 * (options.core or 0) ** 2 * fine.sides[2]
    thinnest, necks = necks_of(voxels, size, 0.0, 1, first_only=True)
    width, depth, height = fine.sides.tolist()
    neck = max(thinnest - 2 * offset, fine.wall) if necks else thinnest
    neck = options.shell or neck
    overhang = estimated_overhang(surface.points * fine.scale + shift, surface.faces, voxels)
    return PhysicalMeasures(width, depth, height, max(float(volume), 0.0), neck, overhang)


def _count(inside: NDArray[np.bool_], folded: NDArray[np.bool_]) -> int:
    """The voxels of the unfolded grid, in which each mirror plane stands only once."""
    if not folded.any():
        return int(np.count_nonzero(inside))
    axis = int(folded.argmax())
    rest = folded & (np.arange(3) != axis)
    return 2 * _count(inside, rest) - _count(inside.take([0], axis), rest)
