"""What makes a form a tile: edges that all share, sides that butt, and perhaps no undercuts."""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import inlined, kernel
from .ground import Ground
from .patches import Patches

_ON_EDGE = 1e-6  # in cage radii
_LEAST_PLAN = 0.06  # of its plain area, which each quad of a castable tile keeps seen from above


def keep_relief(grids: Grids, ground: Ground, patches: Patches) -> None:
    """Move the relief so that its edges' mean height is the ground's, and scale it to its depth."""
    own, copies = grids[:, :, 1:-1, 1:-1].astype(float), np.bincount(patches.source)
    area = length = 0.0
    for patch, side in np.argwhere(patches.open_sides):
        x, y, z = own[patch, :, 0] if side == 0 else own[patch, :, ::-1, 0]
        across, along, _ = patches.seams.joints[patch, side]
        steps = np.diff(across * y - along * x) * copies[patch]
        area, length = area + steps @ (z[1:] + z[:-1]) / 2, length + steps.sum()
    room, mean = min(ground.parts[0].out, ground.bounds.top), area / length
    gain = room / max(np.abs(own[:, 2] - mean).max(), room)
    grids[:, 2] = (grids[:, 2] - f32(mean)) * f32(gain)


def keep_outline(grids: Grids, ground: Ground, normals: NDArray[np.float64], reach: float) -> None:
    """Hold the rim on the edges that lie at that reach, and fold back whatever crosses them."""
    plan, plain = grids.reshape(ground.points.shape)[:, :2], ground.points[:, :2]
    is_on = normals[:, :2] @ plain > reach - _ON_EDGE  # (patches, edges, points)
    patch, edge, k = np.nonzero(is_on)
    across, half = normals[edge, :2], reach * np.tan(np.pi / len(normals))
    along = across[:, ::-1] * [-1, 1]
    is_corner = is_on[patch, :, k].sum(axis=1, keepdims=True) > 1
    places = (np.where(is_corner, plain[patch, :, k], plan[patch, :, k]) * along).sum(axis=1)
    places = np.abs((places - half) % (4 * half) - 2 * half) - half  # turned back at each corner
    plan[patch, :, k] = reach * across + places[:, None] * along
    fold_back(grids, normals, reach)


def unfold(grids: Grids, ground: Ground) -> None:
    """Scale back all sideways moves until no quad is turned over, and so nothing overhangs."""
    plain = ground.points.reshape(grids.shape)[:, :2]
    moves, gain = grids[:, :2] - plain, 1.0
    for (p, q), (dp, dq) in zip(_corner_sides(plain), _corner_sides(moves), strict=True):
        # A corner's area is a + b·gain + c·gain². Leaving out a positive c keeps its root unique.
        a, b = (1 - _LEAST_PLAN) * _area(p, q), _area(p, dq) + _area(dp, q)
        c = np.minimum(_area(dp, dq), 0)
        roots = 2 * a / np.maximum(np.sqrt(b * b - 4 * a * c) - b, 1e-30)
        gain = min(gain, float(roots.min(initial=1, where=a > 0)))
    grids[:, :2] = plain + f32(gain) * moves


def _corner_sides(plan: Grids) -> list[tuple[Any, Any]]:
    """The two sides that meet at each corner of each quad: along the row, and down the column."""
    own = plan[:, :, 1:-1, 1:-1].astype(float)
    along, down = np.diff(own, axis=3), np.diff(own, axis=2)
    return [
        (p, q) for p in (along[:, :, :-1], along[:, :, 1:]) for q in (down[..., :-1], down[..., 1:])
    ]


def _area(p: Any, q: Any) -> Any:
    return p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0]


@kernel
def fold_back(grids: Grids, normals: NDArray[np.float64], reach: float) -> None:
    """Mirror what crosses a tile's edges. The wall stays the same, as the neighbour's came in."""
    for patch, i, j in np.ndindex(len(grids), grids.shape[2], grids.shape[3]):
        x, y = np.float64(grids[patch, 0, i, j]), np.float64(grids[patch, 1, i, j])
        edge, beyond = _furthest_crossed(normals, x, y, reach)
        while beyond > 1e-9:  # each mirroring brings it nearer to the middle
            x, y = x - 2 * beyond * normals[edge, 0], y - 2 * beyond * normals[edge, 1]
            edge, beyond = _furthest_crossed(normals, x, y, reach)
        grids[patch, 0, i, j], grids[patch, 1, i, j] = x, y


@inlined
def _furthest_crossed(
    normals: NDArray[np.float64], x: Any, y: Any, reach: float
) -> tuple[int, Any]:
    """The edge that a point lies furthest beyond, and how far. Taking it first keeps symmetry."""
    edge, furthest = 0, -1.0
    for k in range(len(normals)):
        along = normals[k, 0] * x + normals[k, 1] * y
        if along > furthest:
            edge, furthest = k, along
    return edge, furthest - reach
