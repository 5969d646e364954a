"""One position for every point that patches share, so that no sample falls between two patches.

Each patch computes its own border, and each copy is turned by its own matrix, so neighbours agree
only to within rounding. A seam in a mirror plane can run exactly along a line of samples, and
would show the gap as a dashed line.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.vectors import transform_of, transformed
from ..jit import kernel
from ..lanes import LANES, gather, highest, lane_numbers, load_some, spread, store, store_some
from .shot import BOTTOM, RIGHT, Shot


@kernel
def welded_borders(shot: Shot) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each patch's border in samples, and the furthest that welding moved one of its points.

    The borders are (3, patches, 4, side + 1), laid out as `Shot.owners`.
    """
    grids, owners = shot.grids, shot.owners
    patches, _, points = owners.shape
    width, count = points + 2, 4 * points
    own = np.empty((3, owners.size + LANES), f32)
    for patch in range(patches):
        source, transform = shot.source[patch], transform_of(shot.transforms, patch)
        for side in range(4):
            row, column = points if side == BOTTOM else 1, points if side == RIGHT else 1
            for k in range(0, points, LANES):
                along = min(lane_numbers() + k, points - 1) * (width if side & 1 else 1)
                x = gather(grids, (source, 0, row, column), along)
                y = gather(grids, (source, 1, row, column), along)
                z = gather(grids, (source, 2, row, column), along)
                placed = transformed(transform, (x, y, z))
                for c in range(3):
                    store(own, (c, patch * count + side * points + k), placed[c])

    borders, moved = np.empty((3, patches, 4, points), f32), np.empty(patches, f32)
    for patch in range(patches):
        furthest = spread(0.0)
        for at in range(patch * count, (patch + 1) * count, LANES):
            left = (patch + 1) * count - at
            owner = load_some(owners, at, left)
            for c in range(3):
                shared = gather(own, (c, 0), owner)
                store_some(borders, c * owners.size + at, left, shared)
                furthest = max(furthest, abs(shared - load_some(own, (c, at), left)))
        moved[patch] = highest(furthest)
    return borders, moved
