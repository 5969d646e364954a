"""What stands in a photo beside the forms: a backdrop, a pedestal, a cord and a person."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from skimage.measure import marching_cubes

from ..geometry.polygons import triangles_of
from .models import Model

PERSON_HEIGHT = 1750.0  # mm
_STEP = 10.0  # mm, of the grid that the person is modelled on
# Chains of (x, y, z, radius) in mm, facing -y, with the weight on one leg.
_LIMBS = (
    ((8, -8, 1668, 80), (6, -28, 1590, 56)),
    ((6, 12, 1600, 46), (2, 18, 1480, 52)),
    ((-168, 14, 1428, 50), (0, 20, 1462, 52), (170, 14, 1412, 50)),
    ((-62, 0, 1350, 104), (-34, -2, 1120, 88), (-46, 8, 960, 104)),
    ((66, 0, 1344, 104), (50, -2, 1120, 88), (70, 8, 970, 104)),
    ((-182, 14, 1410, 50), (-222, 34, 1130, 39), (-226, -26, 890, 26), (-216, -44, 800, 28)),
    ((184, 14, 1396, 50), (236, 46, 1120, 39), (240, 0, 876, 26), (230, -14, 786, 28)),
    ((80, 4, 930, 90), (74, 0, 510, 53), (72, 20, 370, 56), (62, 22, 70, 32)),
    ((-70, 0, 920, 90), (-106, -62, 505, 53), (-118, -36, 365, 56), (-142, -12, 70, 32)),
    ((62, 36, 36, 36), (86, -140, 26, 27)),
    ((-140, 2, 36, 36), (-206, -160, 26, 27)),
)
_BLEND = 11.0  # mm over which limbs run into each other


@cache
def person() -> Model:
    """A mannequin in mm, standing on the origin."""
    low = np.array([-320, -240, -40])
    grid = np.moveaxis(np.indices((64, 43, 185), np.float32), 0, -1) * _STEP + low.astype("f4")
    closeness = np.full(grid.shape[:3], 1e-30, np.float32)
    for limb in _LIMBS:
        chain, gaps = np.array(limb, np.float32), []
        for start, along in zip(chain, np.diff(chain, axis=0), strict=False):
            offsets = grid - start[:3]
            share = (offsets @ along[:3] / (along[:3] @ along[:3])).clip(0, 1)
            offsets -= share[..., None] * along[:3]
            gaps.append(
                np.sqrt(np.einsum("...c,...c", offsets, offsets)) - start[3] - share * along[3]
            )
        closeness += np.exp(-np.min(gaps, axis=0) / _BLEND)
    points, faces, _, _ = marching_cubes(np.log(closeness), 0.0)
    points = points * _STEP + low
    points[:, 2] -= points[:, 2].min()
    return Model((points * PERSON_HEIGHT / points[:, 2].max()).astype("f4"), faces.astype(np.int32))


def block(low: ArrayLike, high: ArrayLike) -> Model:
    """A box with sharp edges."""
    corners = np.array(list(product(*zip(np.asarray(low), np.asarray(high), strict=True))), "f4")
    sides = [0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3]
    return Model(corners[sides], triangles_of(np.arange(24, dtype=np.int32).reshape(6, 4)))


def cord(height: float) -> Model:
    """For a shade of that height, from inside its top."""
    half = 0.008 * height
    return block([-half, -half, 0.9 * height], [half, half, 40 * height])


def backdrop(behind: float, radius: float, reach: float, height: float) -> Model:
    """A floor at z = 0 that sweeps up into a wall at y = `behind`. Its points crowd the middle."""
    spread = np.sinh(np.linspace(0, 4, 60)) / np.sinh(4)
    angles, start = np.linspace(0, np.pi / 2, 25)[1:], behind - radius
    floor = np.r_[-reach * spread[:0:-1] + min(start, 0), np.linspace(min(start, 0), start, 40)]
    floor = np.unique(floor)
    wall = radius * 1.01 + (height - radius) * spread[1:]
    y = np.r_[floor, start + radius * np.sin(angles), np.full(len(wall), behind)]
    z = np.r_[0 * floor, radius * (1 - np.cos(angles)), wall]
    x = reach * np.r_[-spread[:0:-1], spread]
    points = np.stack(np.broadcast_arrays(x, y[:, None], z[:, None]), axis=-1)
    k = np.arange(points.size // 3, dtype=np.int32).reshape(points.shape[:2])
    quads = np.stack([k[:-1, :-1], k[:-1, 1:], k[1:, 1:], k[1:, :-1]], axis=-1).reshape(-1, 4)
    return Model(points.reshape(-1, 3).astype(np.float32), triangles_of(quads))
