"""Applying the guide's coarse fields to a surface's fine grids, by bilinear interpolation.

A field is first widened along its rows. Each row of the grid then lies between two of those, so
the inner loops run over plain rows, and vectorise.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import inlined, inner, kernel
from .guide import Field
from .tiles import Tile

Heights = NDArray[np.float32]  # (computed patches, side + 1, side + 1), in cage radii


@inner
def _widen(field: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Interpolate each row of one patch's field to the length of the rows of `out`."""
    step = (out.shape[1] - 1) // (field.shape[1] - 1)
    for i in range(len(field)):
        row, line = field[i], out[i]
        for j in range(len(row) - 1):
            start, rate, part = row[j], (row[j + 1] - row[j]) / f32(step), line[j * step :]
            for k in range(step):
                part[k] = start + rate * f32(k)
        line[-1] = row[-1]


@inlined
def _rows_around(wide: NDArray[np.float32], i: int) -> tuple[Any, Any, Any]:
    """The two rows of a widened field between which a grid's row i lies, and the second's share."""
    step = (wide.shape[1] - 1) // (len(wide) - 1)
    above = min(i // step, len(wide) - 2)
    return wide[above], wide[above + 1], f32(i - above * step) / f32(step)


@kernel
def stamp(heights: Heights, strengths: NDArray[np.float32], tile: Tile) -> None:
    """Add the tile, mirrored from quad to quad, times the interpolated strength.

    A second strength, if there is one, adds the tile again with its x and y swapped.
    """
    size, steps = heights.shape[1], len(tile) - 1
    strip, wide = np.empty((steps + 1, size), f32), np.empty((strengths.shape[2], size), f32)
    mirrored = np.empty(size, np.uint64)
    for i in range(size):
        mirrored[i] = abs((i + steps) % (2 * steps) - steps)
    for way in range(len(strengths)):
        is_drawn = False
        for patch in range(len(heights)):
            if not strengths[way, patch].any():
                continue
            for i in range(0 if is_drawn else steps + 1):
                for j in range(size):
                    strip[i, j] = tile[mirrored[j], i] if way else tile[i, mirrored[j]]
            is_drawn = True
            _widen(strengths[way, patch], wide)
            for i in range(size):
                above, below, t = _rows_around(wide, i)
                out, drawn = heights[patch, i], strip[mirrored[i]]
                for j in range(size):
                    out[j] += (above[j] + t * (below[j] - above[j])) * drawn[j]


@kernel
def raise_by(grids: Grids, heights: Heights, normals: NDArray[np.float32]) -> None:
    """Move each point along the guide's normal. The grids then need stitching."""
    size = heights.shape[1]
    wide = np.empty((normals.shape[2], size), f32)
    for patch, c in np.ndindex(len(grids), 3):
        _widen(normals[c, patch], wide)
        for i in range(size):
            above, below, t = _rows_around(wide, i)
            out, height = grids[patch, c, i + 1, 1:], heights[patch, i]
            for j in range(size):
                out[j] += (above[j] + t * (below[j] - above[j])) * height[j]


@kernel
def blend_in(grids: Grids, other: Grids, share: Field) -> None:
    """Move each point that share of the way to its twin. The grids then need stitching."""
    size = grids.shape[2] - 2
    wide = np.empty((share.shape[1], size), f32)
    for patch in range(len(grids)):
        _widen(share[patch], wide)
        for c, i in np.ndindex(3, size):
            above, below, t = _rows_around(wide, i)
            out, twin = grids[patch, c, i + 1, 1:], other[patch, c, i + 1, 1:]
            for j in range(size):
                out[j] += (above[j] + t * (below[j] - above[j])) * (twin[j] - out[j])
