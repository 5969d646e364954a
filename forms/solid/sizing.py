"""An element's size and volume from its surface alone, quickly enough for a page."""

from dataclasses import dataclass

import numpy as np

from ..elements.tile import Tile
from ..elements.turned import Turned
from ..elements.vessels import Vase
from ..geometry.polygons import Points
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
    if isinstance(element, Tile):
        volume = (areas[..., 2] * (a + b + c + d)[..., 2] / 4).sum()
        return RoughSize(element.side, float(points[..., 2].max()), float(volume), None)
    assert isinstance(element, Turned)
    if options.shell:
        floor = np.pi * element.bands[0].radius[0] ** 2 * isinstance(element, Vase)
        volume = (np.linalg.norm(areas, axis=-1).sum() + floor) * options.shell
    else:
        radius = _mean_radius(points.reshape(-1, 3), element, surface.side)
        volume = np.pi * (radius**2 - (options.core or 0) ** 2 / 4) * element.height
    width = 2 * np.hypot(points[..., 0], points[..., 1]).max()
    return RoughSize(float(width), element.height, float(volume), options.shell)


def _mean_radius(points: Points, element: Turned, side: int) -> float:
    """The root mean square of the outermost surface. Folds would cancel in a signed volume."""
    (x, y, z), rows, columns = points.T, len(element.bands) * side, 2 * side
    row = (z / element.height * rows).astype(int).clip(0, rows - 1)
    column = (np.arctan2(y, x) / (2 * np.pi) * element.sides % 1 * columns).astype(int) % columns
    squares = np.zeros((rows, columns))
    np.maximum.at(squares, (row, column), x * x + y * y)
    counts = np.count_nonzero(squares, axis=1)
    return float(np.sqrt((squares.sum(axis=1)[counts > 0] / counts[counts > 0]).mean()))
