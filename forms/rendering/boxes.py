"""Boxes around a surface's tiles: the squares of quads by which hidden parts are skipped."""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import inlined, kernel
from ..lanes import (
    LANES,
    Lanes,
    bits,
    first_bit,
    gather,
    highest,
    lane_numbers,
    load,
    load_some,
    store,
    where,
)

TILE = 4  # quads along the side of a tile, unless a patch has fewer

# (computed patches, 6, tiles + LANES): each tile's centre and half-size, and then room for lanes.
Boxes = NDArray[np.float32]


@kernel
def tile_boxes(grids: Grids) -> Boxes:
    side = grids.shape[2] - 3
    tile = min(TILE, side)
    count = side // tile
    boxes = np.zeros((len(grids), 6, count * count + LANES), f32)
    ends = np.empty((2, side + 1 + LANES), f32)  # each column's least and most, in a row of tiles
    for patch in range(len(grids)):
        for c in range(3):
            for row in range(count):
                for j in range(0, side + 1, LANES):  # down the columns
                    low = high = row_from(grids, patch, c, row * tile, j)
                    for i in range(row * tile + 1, row * tile + tile + 1):
                        here = row_from(grids, patch, c, i, j)
                        low, high = min(low, here), max(high, here)
                    store(ends, (0, j), low)
                    store(ends, (1, j), high)
                for column in range(0, count, LANES):  # and then across them
                    first = min(lane_numbers() + column, count - 1) * tile
                    low, high = gather(ends, (0, 0), first), gather(ends, (1, 0), first)
                    for j in range(1, tile + 1):
                        low = min(low, gather(ends, (0, j), first))
                        high = max(high, gather(ends, (1, j), first))
                    store(boxes, (patch, c, row * count + column), (high + low) / 2)
                    store(boxes, (patch, c + 3, row * count + column), (high - low) / 2)
    return boxes


@inlined
def row_from(grids: Grids, patch: Any, c: int, i: Any, j: Any) -> Lanes:
    """One coordinate of a patch's points from (i, j) on, not counting the ring."""
    width = grids.shape[2]
    at = ((patch * 3 + c) * width + i + 1) * width + j + 1
    return load_some(grids, at, grids.size - at)


@inlined
def extents(boxes: Boxes, patch: Any, k: int, x: Any, y: Any, z: Any) -> tuple[Lanes, Lanes]:
    """The middle and the reach along a direction, of the tiles from k on."""
    middle = x * load(boxes, (patch, 0, k)) + y * load(boxes, (patch, 1, k))
    reach = abs(x) * load(boxes, (patch, 3, k)) + abs(y) * load(boxes, (patch, 4, k))
    return middle + z * load(boxes, (patch, 2, k)), reach + abs(z) * load(boxes, (patch, 5, k))


@kernel
def bounds(
    grids: Grids, boxes: Boxes, source: NDArray[np.int64], matrices: NDArray[np.float32]
) -> NDArray[np.float64]:
    """(2, 3) the box around every copy's points. Only tiles that might widen it are looked into."""
    side, tiles = grids.shape[2] - 3, boxes.shape[2] - LANES
    tile, box = min(TILE, side), np.empty((2, 3))
    for c in range(3):
        least, most = f32(np.inf), f32(-np.inf)
        for patch in range(len(source)):
            x, y, z = matrices[patch, c, 0], matrices[patch, c, 1], matrices[patch, c, 2]
            own = source[patch]
            for k in range(0, tiles, LANES):
                middle, reach = extents(boxes, own, k, x, y, z)
                is_beyond = (middle - reach < least) | (middle + reach > most)
                waiting = bits(is_beyond & (lane_numbers() < tiles - k))
                while waiting:
                    top, left = corner_of(k + first_bit(waiting), side)
                    waiting &= waiting - 1
                    for i in range(top, top + tile + 1):
                        along = x * row_from(grids, own, 0, i, left)
                        along += y * row_from(grids, own, 1, i, left)
                        along += z * row_from(grids, own, 2, i, left)
                        is_own = lane_numbers() <= tile
                        least = -highest(where(is_own, max(-along, -least), -least))
                        most = highest(where(is_own, max(along, most), most))
        box[0, c], box[1, c] = least, most
    return box


@inlined
def corner_of(number: Any, side: int) -> tuple[int, int]:
    """The first row and column of a patch's tile. `side` is a power of 2."""
    along = number * TILE  # in quads, as if the rows of tiles lay end to end
    return (along >> first_bit(side)) * TILE, along & (side - 1)
