"""A surface placed before the camera, as both visibility engines take it.

Coordinates are in samples: x to the right, y down, z toward the camera. Sample (row, column) lies
at (column, row). Visibility gives each sample the triangle that shows there, or -1:

    triangle = 2 * ((patch * side + i) * side + j) + half        (i, j) ---- (i, j + 1)
                                                                    |   `.  half 0 |
                                                                    | half 1 `.    |
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..geometry.boundary import Boundary
from ..geometry.cage import Cage
from ..jit import kernel
from ..subdivision.ground import wall_of
from ..subdivision.mesh import rims_of
from ..subdivision.patches import Patches, patches_of
from ..subdivision.surface import Surface
from .boxes import TILE, Boxes, bounds, tile_boxes
from .view import RAKING, STUDIO, Light, View

FILL = 0.92  # of the frame's width or height
TOP, RIGHT, BOTTOM, LEFT = range(4)  # a grid's sides
_MOST_QUADS = 4  # to a sample, in a wall of tiles: finer ones would not show
_NO_HOLES = np.zeros((0, 0, 0), np.bool_)


class Shot(NamedTuple):
    grids: NDArray[np.float32]  # (computed patches, 3, side + 3, side + 3)
    source: NDArray[np.int64]  # (patches,) the grid that each patch copies
    transforms: NDArray[np.float32]  # (patches, 3, 4) from its grid to samples
    boxes: Boxes
    # (patches, 4, side + 1) each side's points, from left to right or from top to bottom. Each has
    # the place, in this same array flattened, of the first that is the same point.
    owners: NDArray[np.int32]
    holes: NDArray[np.bool_]  # (computed patches, side, side) quads not to be drawn, or empty
    rows: int
    columns: int  # to be drawn: only the left half, where the right half mirrors it
    frame_columns: int
    light: Light = STUDIO


def shot_of(
    surface: Surface,
    view: View,
    rows: int,
    columns: int,
    turn: View | None = None,
    *,
    alone: bool = False,
) -> Shot:
    """Fit a surface to a frame of samples.

    With `turn`, it is seen from there, but no larger than in `view`, so that turning never jumps.
    All forms of an element share one scale. A tile is shown in a wall, unless it is `alone`.
    """
    patches, element = surface.patches, surface.patches.cage.element
    places = np.zeros((1, 3))
    if isinstance(element, Tile) and not alone:
        places = element.places
    boxes, scale = tile_boxes(surface.grids), np.inf
    for camera in (view,) if turn is None else (view, turn):
        matrices, is_mirrored = _seen_from(patches, camera)
        if element is None:
            low, high = bounds(surface.grids, boxes, patches.source, matrices)
        else:
            low, high = _element_bounds(patches.cage, camera, len(places))
        size = np.maximum(high - low, 1e-6)
        scale = min(scale, FILL * columns / size[0], FILL * rows / size[1])

    transforms = np.empty((len(matrices), 3, 4), np.float32)
    transforms[:, :, :3] = matrices * scale
    transforms[:, :, 3] = [(columns - 1) / 2, (rows - 1) / 2, 0] - (low + high) / 2 * scale
    drawn = (columns + 1) // 2 if is_mirrored else columns
    owners = _owners(patches, surface.side)
    holes = _NO_HOLES if surface.holes is None else surface.holes
    shot = Shot(
        surface.grids, patches.source, transforms, boxes, owners, holes, rows, drawn, columns
    )
    if not isinstance(element, Tile):
        return shot
    if not alone:
        steps = np.zeros((len(places), 1, 3, 4), np.float32)
        steps[:, 0, :, 3] = places @ camera.axes("z").T * scale / patches.cage.radius
        shot = shot._replace(
            source=np.tile(patches.source, len(places)),
            transforms=(transforms + steps).reshape(-1, 3, 4),
            owners=_owners(_in_wall(patches, element), surface.side),
        )
        while (
            len(shot.source) * (shot.grids.shape[2] - 3) ** 2 > _MOST_QUADS * rows * columns
            and shot.grids.shape[2] > 2 * TILE
        ):
            shot = coarser(shot)
    # The light rises as the wall is turned away, which it would otherwise strike full on.
    facing = abs(camera.axes("z")[2, 2]) ** 8
    return shot._replace(
        light=Light(*(facing * np.array(RAKING) + (1 - facing) * np.array(STUDIO)).tolist())
    )


@lru_cache(maxsize=8)
def _owners(patches: Patches, side: int) -> NDArray[np.int32]:
    rims = rims_of(patches, side)  # which run clockwise, and leave out each side's last point
    numbers = np.concatenate([rims, np.roll(rims[:, :, :1], -1, axis=1)], axis=2)
    numbers[:, BOTTOM:] = numbers[:, BOTTOM:, ::-1]
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return first.astype(np.int32)[inverse]


@lru_cache(maxsize=4)
def _in_wall(patches: Patches, tile: Tile) -> Patches:
    """The wall's patches, mirrored as each tile's own are, so that its joints are welded too."""
    wall = patches_of(wall_of(tile), Boundary.FREE, None)
    return replace(wall, mirrored=np.tile(patches.mirrored, len(tile.places)))


@lru_cache(maxsize=8)
def _element_bounds(cage: Cage, camera: View, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The box around all that an element's forms may fill, or `count` of them in a wall."""
    assert cage.element is not None
    if isinstance(cage.element, Tile):
        plan = (cage.element.places[:count, None] + cage.vertices).reshape(-1, 3)
    else:
        angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
        plan = np.column_stack([np.cos(angles), np.sin(angles), angles]) * cage.element.box / 2
    ends = [plan * [1, 1, 0] + [0, 0, height] for height in (0, cage.element.box[2])]
    seen = (np.vstack(ends) - cage.centre) / cage.radius @ camera.axes("z").T
    return seen.min(axis=0), seen.max(axis=0)


def zoomed(shot: Shot, row: float, column: float, zoom: float, side: int) -> Shot:
    """A square of `side` samples about a place in the shot's frame, enlarged `zoom` times."""
    transforms = shot.transforms * np.float32(zoom)
    # Shading takes the backdrop to lie a little behind the middle, so the form comes forward.
    transforms[:, :, 3] += [(side - 1) / 2 - column * zoom, (side - 1) / 2 - row * zoom, side]
    return shot._replace(transforms=transforms, rows=side, columns=side, frame_columns=side)


@lru_cache(maxsize=8)
def _seen_from(patches: Patches, camera: View) -> tuple[NDArray[np.float32], bool]:
    """Each patch's turn to the camera's axes, and whether the picture mirrors left to right."""
    axes = camera.axes(patches.cage.up)
    return (axes @ patches.matrices).astype(np.float32), patches.has_mirror(axes[0])


def coarser(shot: Shot) -> Shot:
    """The same shot with a quarter of the quads, from every other point of its grids."""
    grids, holes, points = _every_other(shot.grids), shot.holes, shot.owners.shape[2]
    if len(holes):
        holes = holes[:, ::2, ::2] & holes[:, 1::2, 1::2]
    owners = shot.owners[:, :, ::2]
    # Point k of side s moves from s·points + k to s·(points + 1) / 2 + k / 2.
    owners = (owners + owners // points) // 2
    return shot._replace(grids=grids, boxes=tile_boxes(grids), owners=owners, holes=holes)


@kernel
def _every_other(grids: NDArray[np.float32]) -> NDArray[np.float32]:
    """Every other row and column of each patch, inside the ring that it had."""
    last, width = grids.shape[2] - 1, (grids.shape[2] + 3) // 2
    kept = np.empty((len(grids), 3, width, width), np.float32)
    for patch in range(len(grids)):
        for c in range(3):
            for i in range(width):
                row = min(max(2 * i - 1, 0), last)
                for j in range(width):
                    kept[patch, c, i, j] = grids[patch, c, row, min(max(2 * j - 1, 0), last)]
    return kept
