"""One position for every point that patches share, so that no sample falls between two patches.

Each patch computes its own border, and each copy is turned by its own matrix, so neighbours agree
only to within rounding. A seam in a mirror plane can run exactly along a line of samples, and
would show the gap as a dashed line.
"""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..jit import kernel
from .shot import Shot

TOP, RIGHT, BOTTOM, LEFT = range(4)  # a grid's sides, in the order of `Shot.rims`


@kernel
def welded_borders(shot: Shot) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each patch's border in samples, and the furthest that welding moved one of its points.

    The borders are (patches, 4, side + 1, 3), each from left to right or from top to bottom.
    The first patch that has a point gives it its position.
    """
    grids, rims, m = shot.grids, shot.rims, shot.transforms
    patches, _, side = rims.shape
    count = 0
    for number in rims.reshape(-1):
        count = max(count, int(number) + 1)
    shared, is_set = np.empty((count, 3), f32), np.zeros(count, np.bool_)
    borders, moved = np.empty((patches, 4, side + 1, 3), f32), np.zeros(patches, f32)
    far = side + 1
    for patch in range(patches):
        source, furthest = u64(shot.source[patch]), f32(0)
        xx, xy, xz, x0, yx, yy, yz, y0, zx, zy, zz, z0 = m[patch].reshape(12)
        # Clockwise, as the rims are numbered: each side's first point, and its direction.
        for k, (i, j, down, right) in enumerate(
            ((1, 1, 0, 1), (1, far, 1, 0), (far, far, 0, -1), (far, 1, -1, 0))
        ):
            for step in range(side):
                point, along = u64(rims[patch, k, step]), u64(step if k < BOTTOM else side - step)
                row, column = u64(i + step * down), u64(j + step * right)
                x, y = grids[source, 0, row, column], grids[source, 1, row, column]
                z = grids[source, 2, row, column]
                own = (
                    xx * x + xy * y + xz * z + x0,
                    yx * x + yy * y + yz * z + y0,
                    zx * x + zy * y + zz * z + z0,
                )
                if not is_set[point]:
                    shared[point, 0], shared[point, 1], shared[point, 2] = own
                    is_set[point] = True
                x, y, z = shared[point, 0], shared[point, 1], shared[point, 2]
                borders[patch, k, along, 0], borders[patch, k, along, 1] = x, y
                borders[patch, k, along, 2] = z
                furthest = max(furthest, max(abs(x - own[0]), abs(y - own[1]), abs(z - own[2])))
        moved[patch] = furthest
        for c in range(3):  # each side ends where the next one starts
            borders[patch, TOP, side, c] = borders[patch, RIGHT, 0, c]
            borders[patch, RIGHT, side, c] = borders[patch, BOTTOM, side, c]
            borders[patch, BOTTOM, 0, c] = borders[patch, LEFT, side, c]
            borders[patch, LEFT, 0, c] = borders[patch, TOP, 0, c]
    return borders, moved
