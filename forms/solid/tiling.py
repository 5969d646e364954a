"""What a tile needs of its voxels, once thickening has added to them."""

import numpy as np

from ..elements.tile import Tile
from .voxels import INSIDE, OUTSIDE, UNIT, Voxels
from .well_composed import make_well_composed


def dress_tile(voxels: Voxels, tile: Tile, size: float) -> None:
    """Keep its sides flat, so that tiles butt. One that is to be cast gets no overhang."""
    field = voxels.field
    x, y, z = (voxels.origin[k] + np.arange(field.shape[k]) * voxels.step for k in range(3))
    if tile.castable:
        for row in field:  # a row at a time, to spare memory
            row[:, ::-1] = np.minimum.accumulate(row[:, ::-1], axis=1)
    reaches = [np.add.outer(nx * x, ny * y) for nx, ny, _ in tile.edge_normals]
    beyond = np.max(reaches, axis=0) - tile.side / 2 * size / tile.size
    for distance in (beyond[:, :, None], -z):
        values = np.floor(np.clip(distance / voxels.step * UNIT, INSIDE, OUTSIDE))
        np.maximum(field, values.astype(np.int8), out=field)
    make_well_composed(field)
