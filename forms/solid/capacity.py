"""How much water a shell holds."""

import numpy as np

from .regions import regions_of
from .voxels import OUTSIDE, Voxels


def capacity_of(voxels: Voxels, brim: float) -> float:
    """The mm³ of air below the height `brim` that cannot drain away. A leak makes it 0."""
    voxels = voxels.unfolded([2])
    layers = max(int((brim - voxels.origin[2]) / voxels.step), 1)
    air = regions_of(np.ascontiguousarray(voxels.field[:, :, :layers]), 0, OUTSIDE)
    i, j, _ = np.unravel_index(air.starts, air.shape)
    # A mirror plane stands once in the whole, and every other layer twice.
    copies = np.prod([1 + (at > 0) * voxels.folded[k] for k, at in enumerate((i, j))], axis=0)
    is_held = air.labels != air.labels[-1]
    return float(((air.ends - air.starts) * copies)[is_held].sum() * voxels.step**3)
