"""Lineage relief: a motif repeated over the quads of an earlier level, and raised along the normal.

In a patch's grid, the quad of level k that a point descends from is arithmetic on its indices. So a
height is a tile's value at those indices, times a strength that the guide gives.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import kernel
from ..recipes.controls import MOTIFS, Ornament, shares_of
from .gates import gated
from .guide import Field, Guide, rows_around, smoothstep, widen
from .motifs import DRAWINGS
from .tiles import Tile, tile_of

Heights = NDArray[np.float32]  # (computed patches, side + 1, side + 1), in cage radii

_MERGES = 2  # how many times a running motif's lines may merge in pairs as the surface narrows
_CROWDED = 0.75  # they merge where they lie closer than this share of their mean spacing
_STIFF_BEND = 2.5  # a quad that turns by this many radians carries a centred motif at 71%


def add_relief(heights: Heights, guide: Guide, ornament: Ornament, layer: str, zone: Field) -> None:
    """Add one layer of one set's relief."""
    depth, count, width = (ornament[f"{layer}_{name}"] for name in ("depth", "count", "width"))
    gate, side = gated(guide, ornament, layer, zone), heights.shape[1] - 1
    for number, motif_share in shares_of(ornament[f"{layer}_motif"]):
        motif = MOTIFS[number]
        for level, level_share in shares_of(ornament[f"{layer}_level"]):
            quads, share = 1 << level - 1, depth * motif_share * level_share  # along a patch
            if not DRAWINGS[motif].is_running:
                if quads < side:
                    strength = _centred_strength(guide, gate, share, quads)
                    _stamp(heights, strength, tile_of(motif, count, width, side // quads))
                continue
            strengths = _running_strengths(guide, gate, share, quads, min(_MERGES, level - 1))
            for merges, (columns, rows) in enumerate(strengths):
                if quads >> merges < side:
                    tile = tile_of(motif, count, width, side // (quads >> merges))
                    _stamp(heights, columns, tile)
                    _stamp(heights, rows, tile.T.copy())


@kernel
def _centred_strength(guide: Guide, gate: Field, depth: float, quads: int) -> Field:
    """In proportion to the quad's size, and less where it is too bent to carry a drawing."""
    strength = gate.copy()
    out, bend = strength.reshape(-1), guide.bend.reshape(-1)
    wide, tall = guide.spacing[0].reshape(-1), guide.spacing[1].reshape(-1)
    for k in range(len(out)):
        size = f32(3.4) * wide[k] * tall[k] / (wide[k] + tall[k] + f32(1e-12))
        bent = bend[k] / f32(quads * _STIFF_BEND)
        out[k] *= size * f32(depth / quads) / np.sqrt(f32(1) + bent * bent)
    return strength


@kernel
def _running_strengths(
    guide: Guide, gate: Field, depth: float, quads: int, most_merges: int
) -> NDArray[np.float32]:
    """(merges + 1, 2, ...) strengths, for lines that run down the columns and along the rows.

    Lines follow the stretch. Where the surface narrows they merge in pairs, like a mushroom's
    gills, so that they never crowd into noise.
    """
    strengths = np.empty((most_merges + 1, 2, *gate.shape), f32)
    area, stretch, share = guide.area.reshape(-1), guide.stretch.reshape(-1), gate.reshape(-1)
    wide, tall = guide.spacing[0].reshape(-1), guide.spacing[1].reshape(-1)
    crowded = 1e-12
    for k in range(len(area)):
        crowded += _CROWDED * area[k] * min(wide[k], tall[k])
    for merges, way in np.ndindex(most_merges + 1, 2):
        out, spacing = strengths[merges, way].reshape(-1), tall if way else wide
        rate, scale = f32((1 << merges) / crowded), f32(depth * (1 << merges) / quads)
        for k in range(len(out)):
            room = spacing[k] * rate
            fits = smoothstep(room, 0.8, 1.2) if merges < most_merges else f32(1)
            finer_fits = smoothstep(room, 1.6, 2.4) if merges else f32(0)
            follows = smoothstep(stretch[k] if way else -stretch[k], -0.1, 0.4)
            out[k] = share[k] * scale * spacing[k] * follows * (fits - finer_fits)
    return strengths


@kernel
def _stamp(heights: Heights, strength: Field, tile: Tile) -> None:
    """Add the tile, mirrored from quad to quad, times the interpolated strength."""
    size, steps = heights.shape[1], len(tile) - 1
    mirrored = np.abs((np.arange(size) + steps) % (2 * steps) - steps)
    strip, wide = np.empty((steps + 1, size), f32), np.empty((strength.shape[1], size), f32)
    for i in range(steps + 1):
        for j in range(size):
            strip[i, j] = tile[i, np.uint64(mirrored[j])]
    for patch in range(len(heights)):
        if not strength[patch].any():
            continue
        widen(strength[patch], wide)
        for i in range(size):
            above, below, t = rows_around(wide, i)
            out, drawn = heights[patch, i], strip[mirrored[i]]
            for j in range(size):
                out[j] += (above[j] + t * (below[j] - above[j])) * drawn[j]


@kernel
def raise_by(grids: Grids, heights: Heights, normals: NDArray[np.float32]) -> None:
    """Move each point along the guide's normal. The grids then need stitching."""
    size = heights.shape[1]
    wide = np.empty((normals.shape[2], size), f32)
    for patch, c in np.ndindex(len(grids), 3):
        widen(normals[c, patch], wide)
        for i in range(size):
            above, below, t = rows_around(wide, i)
            out, height = grids[patch, c, i + 1, 1:], heights[patch, i]
            for j in range(size):
                out[j] += (above[j] + t * (below[j] - above[j])) * height[j]


@kernel
def blend_in(grids: Grids, other: Grids, share: Field) -> None:
    """Move each point that share of the way to its twin. The grids then need stitching."""
    size = grids.shape[2] - 2
    wide = np.empty((share.shape[1], size), f32)
    for patch in range(len(grids)):
        widen(share[patch], wide)
        for c, i in np.ndindex(3, size):
            above, below, t = rows_around(wide, i)
            out, twin = grids[patch, c, i + 1, 1:], other[patch, c, i + 1, 1:]
            for j in range(size):
                out[j] += (above[j] + t * (below[j] - above[j])) * (twin[j] - out[j])
