"""Making a field well-composed: no voxels of one kind meet only along an edge or at a corner."""

from functools import cache, partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..geometry.topology import Mask
from ..jit import kernel
from .marching import surface_cells
from .regions import fill_voids
from .threads import in_slabs, in_stacks
from .voxels import INSIDE, Field


def make_well_composed(field: Field, threads: int = 1) -> None:
    """Fill such contacts, and any sealed voids.

    Marching cubes then has no ambiguous cell, so its mesh is a manifold, with one closed surface
    for each face-connected body.
    """
    ambiguous, stale = _ambiguous_corners(), np.zeros(field.shape[:2], np.bool_)

    def mark(first: int, layers: Field) -> None:
        cells, codes = surface_cells(layers)
        stale[first:].flat[cells[ambiguous[codes] > 0] // field.shape[2]] = True

    in_stacks(mark, field, threads, overlap=1)
    _fill_diagonal_gaps(field, ambiguous, stale)
    fill_voids(field, threads)
    in_slabs(partial(_erase_buried_surfaces, field), len(field) - 1, threads)


@cache
def _ambiguous_corners() -> NDArray[np.uint8]:
    """For each set of inside corners of a cell, the outside corners that make it ambiguous.

    Corner (x, y, z) is bit x + 2y + 4z, or the same with the axes in any other order.
    """
    table = np.zeros(256, np.uint8)
    for corner in range(8):
        pair = 1 << corner | 1 << (7 - corner)
        table[pair], table[255 - pair] = 255 - pair, pair
    for code, corner, (u, v) in product(range(256), range(8), ((1, 2), (1, 4), (2, 4))):
        inside, outside = 1 << corner | 1 << (corner ^ u ^ v), 1 << (corner ^ u) | 1 << (corner ^ v)
        if code & (inside | outside) == inside:
            table[code] |= outside
    return table


@kernel
def _fill_diagonal_gaps(field: Field, ambiguous: NDArray[np.uint8], stale: Mask) -> None:
    """In each ambiguous cell, make solid the offending corner that lies nearest to the surface.

    `stale` marks the rows of cells that may hold one.
    """
    nx, ny, nz = field.shape
    codes, has_filled = np.empty(nz, np.uint8), True
    while has_filled:
        has_filled = False
        for i in range(nx - 1):
            for j in range(ny - 1):
                if not stale[i, j]:
                    continue
                stale[i, j] = False
                a, b, c, d = field[i, j], field[i + 1, j], field[i, j + 1], field[i + 1, j + 1]
                for k in range(nz):
                    codes[k] = (a[k] < 0) | (b[k] < 0) << 1 | (c[k] < 0) << 2 | (d[k] < 0) << 3
                for k in range(nz - 1):
                    corners = ambiguous[codes[k] | codes[k + 1] << 4]
                    if not corners:
                        continue
                    least, x, y, z = 127, i, j, k
                    for bit in range(8):
                        corner = i + (bit & 1), j + (bit >> 1 & 1), k + (bit >> 2)
                        if corners >> bit & 1 and field[corner] < least:
                            least, (x, y, z) = field[corner], corner
                    field[x, y, z], has_filled = min(least, -1), True
                    stale[max(x - 1, 0) : x + 1, max(y - 1, 0) : y + 1] = True


@kernel
def _erase_buried_surfaces(field: Field, first: int, end: int) -> None:
    """Erase the traces of buried triangles, which would otherwise show on cut faces.

    It goes by signs and changes none, so slabs cannot disturb each other.
    """
    _, ny, nz = field.shape
    shallowest = np.empty(nz - 1, np.int8)
    for i in range(first, end):
        for j in range(ny - 1):
            row, above = field[i, j], field[i, j, 1:]
            a, b = field[abs(i - 1), j], field[i + 1, j]
            c, d = field[i, abs(j - 1)], field[i, j + 1]
            for k in range(nz - 1):
                shallowest[k] = max(row[k], above[k], a[k], b[k], c[k], d[k])
            row[0] = INSIDE if shallowest[0] < 0 else row[0]
            later = shallowest[1:]
            for k in range(nz - 2):
                later[k] = max(later[k], row[k])
            for k in range(nz - 2):
                above[k] = INSIDE if later[k] < 0 else above[k]
