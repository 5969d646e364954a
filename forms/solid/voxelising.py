"""From a closed surface to voxels, whichever way its triangles face and wherever they cross."""

import numpy as np

from .closing import ClosedSurface
from .distance import add_triangles
from .layout import Layout
from .regions import fill_voids
from .voxels import OUTSIDE, Voxels


def voxelise(surface: ClosedSurface, layout: Layout, threads: int) -> Voxels:
    """Everything within the layout's offset of the surface, and everything that this encloses."""
    half, offset = layout.half_grid, layout.offset
    origin = layout.box.mean(axis=0) - np.where(layout.folded, 0, half) * layout.detail
    points = surface.points * layout.scale + layout.shift
    # A foot is pressed flat, not cut off, so that nothing comes loose.
    points[:, 2] = np.maximum(points[:, 2], offset * layout.detail)
    field = np.full(np.where(layout.folded, half, 2 * half) + 1, OUTSIDE, np.int8)
    add_triangles(field, (points - origin) / layout.detail, surface.faces, offset, threads)
    fill_voids(field, threads)
    return Voxels(field, layout.folded, origin, layout.detail)
