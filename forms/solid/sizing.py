"""An element's size and volume from its surface alone, quickly enough for a page."""

from dataclasses import dataclass

import numpy as np

from ..elements.tile import Tile
from ..elements.turned import Turned
from ..elements.vessels import Vase
from ..recipes.recipe import Recipe
from ..subdivision.surface import surface_of
from .options import SolidOptions
from .suiting import suited


@dataclass(frozen=True)
class RoughSize:
    """In millimetres. A tile's height is its thickness."""

    width: float
    height: float
    volume: float  # of the default solid, to within a tenth or so
    shell: float | None


def rough_size(recipe: Recipe) -> RoughSize | None:
    """None unless the cage has real sizes."""
    cage, element = recipe.cage, recipe.cage.element
    if element is None:
        return None
    surface, options = surface_of(recipe), suited(SolidOptions(), cage)
    points = np.moveaxis(surface.grids[:, :, 1:-1, 1:-1], 1, -1) * cage.radius + cage.centre
    a, b, c, d = points[:, :-1, :-1], points[:, :-1, 1:], points[:, 1:, 1:], points[:, 1:, :-1]
    areas = np.cross(c - a, d - b) / 2 * np.bincount(surface.patches.source)[:, None, None, None]
    if surface.holes is not None:
        areas[surface.holes] = 0
    # By the divergence theorem, along axes to which the missing caps and sides add nothing.
    flux = (areas * (a + b + c + d) / 4).sum(axis=(0, 1, 2))
    if isinstance(element, Tile):
        return RoughSize(element.side, float(points[..., 2].max()), float(flux[2]), None)
    assert isinstance(element, Turned)
    volume = flux[:2].mean() - np.pi / 4 * (options.core or 0) ** 2 * element.height
    if options.shell:
        floor = np.pi * element.bands[0].radius[0] ** 2 * isinstance(element, Vase)
        volume = (np.linalg.norm(areas, axis=-1).sum() + floor) * options.shell
    width = 2 * np.hypot(points[..., 0], points[..., 1]).max()
    return RoughSize(float(width), element.height, float(volume), options.shell)
