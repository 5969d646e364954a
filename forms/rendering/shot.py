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
from .view import RAKING, STUDIO, Light, View

FILL = 0.92  # of the frame's width or height
TILE = 4  # quads along the side of a tile, the unit in which hidden parts are skipped
_MOST_QUADS = 4  # to a sample, in a wall of tiles: finer ones would not show
_NO_HOLES = np.zeros((0, 0, 0), np.bool_)


class Shot(NamedTuple):
    grids: NDArray[np.float32]  # (computed patches, 3, side + 3, side + 3)
    source: NDArray[np.int64]  # (patches,) the grid that each patch copies
    transforms: NDArray[np.float32]  # (patches, 3, 4) from its grid to samples
    tiles: NDArray[np.float32]  # (computed patches, 6, tiles) each box's centre and half-size
    rims: NDArray[np.int32]  # (patches, 4, side) numbers, equal where patches share a point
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
    tiles = _tile_boxes(surface.grids, min(TILE, surface.side))
    scale = np.inf
    for camera in (view,) if turn is None else (view, turn):
        matrices, is_mirrored = _seen_from(patches, camera)
        if element is None:
            low, high = _bounds(surface.grids, tiles, patches.source, matrices)
        else:
            low, high = _element_bounds(patches.cage, camera, len(places))
        size = np.maximum(high - low, 1e-6)
        scale = min(scale, FILL * columns / size[0], FILL * rows / size[1])

    transforms = np.empty((len(matrices), 3, 4), np.float32)
    transforms[:, :, :3] = matrices * scale
    transforms[:, :, 3] = [(columns - 1) / 2, (rows - 1) / 2, 0] - (low + high) / 2 * scale
    drawn = (columns + 1) // 2 if is_mirrored else columns
    rims = rims_of(patches, surface.side)
    holes = _NO_HOLES if surface.holes is None else surface.holes
    shot = Shot(surface.grids, patches.source, transforms, tiles, rims, holes, rows, drawn, columns)
    if not isinstance(element, Tile):
        return shot
    if not alone:
        steps = np.zeros((len(places), 1, 3, 4), np.float32)
        steps[:, 0, :, 3] = places @ camera.axes("z").T * scale / patches.cage.radius
        shot = shot._replace(
            source=np.tile(patches.source, len(places)),
            transforms=(transforms + steps).reshape(-1, 3, 4),
            rims=rims_of(_in_wall(patches, element), surface.side),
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
    grids = _every_other(shot.grids)
    tiles, holes = _tile_boxes(grids, min(TILE, grids.shape[2] - 3)), shot.holes
    if len(holes):
        holes = holes[:, ::2, ::2] & holes[:, 1::2, 1::2]
    return shot._replace(grids=grids, tiles=tiles, rims=shot.rims[:, :, ::2].copy(), holes=holes)


@kernel
def _every_other(grids: NDArray[np.float32]) -> NDArray[np.float32]:
    """Every other row and column of each patch, inside the ring that it had."""
    last, width = grids.shape[2] - 1, (grids.shape[2] + 3) // 2
    kept = np.empty((len(grids), 3, width, width), np.float32)
    for patch, c, i in np.ndindex(len(grids), 3, width):
        row = grids[patch, c, min(max(2 * i - 1, 0), last)]
        for j in range(width):
            kept[patch, c, i, j] = row[min(max(2 * j - 1, 0), last)]
    return kept


@kernel
def _tile_boxes(grids: NDArray[np.float32], tile: int) -> NDArray[np.float32]:
    """The bounding box of each square of tile × tile quads, as `Shot.tiles` holds them."""
    side = grids.shape[2] - 3
    count = side // tile
    boxes = np.empty((len(grids), 6, count * count), np.float32)
    low, high = np.empty(side + 3, np.float32), np.empty(side + 3, np.float32)
    for patch in range(len(grids)):
        for c in range(3):
            for row in range(count):
                low[:], high[:] = np.inf, -np.inf
                for i in range(row * tile + 1, row * tile + tile + 2):
                    for j in range(side + 3):
                        low[j] = min(low[j], grids[patch, c, i, j])
                        high[j] = max(high[j], grids[patch, c, i, j])
                for column in range(count):
                    least, most = low[column * tile + 1], high[column * tile + 1]
                    for j in range(column * tile + 2, column * tile + tile + 2):
                        least, most = min(least, low[j]), max(most, high[j])
                    boxes[patch, c, row * count + column] = (most + least) / 2
                    boxes[patch, c + 3, row * count + column] = (most - least) / 2
    return boxes


@kernel
def _bounds(
    grids: NDArray[np.float32],
    tiles: NDArray[np.float32],
    source: NDArray[np.int64],
    matrices: NDArray[np.float32],
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The box around every copy's points. Only tiles that might widen it are looked into."""
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    side = grids.shape[2] - 3
    tile = min(TILE, side)
    for patch in range(len(source)):
        grid, box = grids[source[patch]], tiles[source[patch]]
        for c in range(3):
            x, y, z = matrices[patch, c]
            least, most = np.float32(low[c]), np.float32(high[c])
            for k in range(box.shape[1]):
                middle = x * box[0, k] + y * box[1, k] + z * box[2, k]
                reach = abs(x) * box[3, k] + abs(y) * box[4, k] + abs(z) * box[5, k]
                if least <= middle - reach and middle + reach <= most:
                    continue
                top, left = divmod(k * tile, side)
                for i in range(top * tile + 1, top * tile + tile + 2):
                    for j in range(left + 1, left + tile + 2):
                        along = x * grid[0, i, j] + y * grid[1, i, j] + z * grid[2, i, j]
                        least, most = min(least, along), max(most, along)
            low[c], high[c] = least, most
    return low, high
