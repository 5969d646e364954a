"""Lineage relief: a motif repeated over the quads of an earlier level, and raised along the normal.

In a patch's grid, the quad of level k that a point descends from is arithmetic on its indices. So a
height is a tile's value at those indices, times a strength that the guide gives.
"""

from functools import partial
from itertools import product

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import kernel
from ..recipes.controls import LAYERS, MOTIFS, Ornament, shares_of
from .gates import gated
from .guide import Field, Guide, rows_around, smoothstep, widen
from .motifs import DRAWINGS
from .tiles import Tile, tile_of

Heights = NDArray[np.float32]  # (computed patches, side + 1, side + 1), in cage radii

_MERGES = 2  # how many times a running motif's lines may merge in pairs as the surface narrows
_ROOMY = 1.35  # they merge where they lie closer than this share of their mean spacing
_ASPECTS = (0.375, 0.75, 1.5)  # beads are drawn for quads this many times wider than long
_STIFF_BEND = 2.6  # a quad that turns by this many radians carries a centred motif at 71%


def add_relief(heights: Heights, guide: Guide, ornament: Ornament, zone: Field) -> None:
    """Add one set's relief. The fine layer gives way where a centred bold motif stands."""
    for layer in LAYERS:
        if ornament[f"{layer}_depth"]:
            gate = gated(guide, ornament, layer, zone)
            zone = zone - _add_layer(heights, guide, ornament, layer, gate)


def _add_layer(heights: Heights, guide: Guide, ornament: Ornament, layer: str, gate: Field) -> Field:
    """Returns how far the layer claims each part of the surface for itself."""
    depth, count, width = (ornament[f"{layer}_{name}"] for name in ("depth", "count", "width"))
    side, claimed = heights.shape[1] - 1, np.zeros_like(gate)
    for (number, motif_share), (level, level_share) in product(
        shares_of(ornament[f"{layer}_motif"]), shares_of(ornament[f"{layer}_level"])
    ):
        motif, share = MOTIFS[number], motif_share * level_share
        layout, quads = DRAWINGS[motif].layout, 1 << level - 1  # along a patch's side
        if quads >= side:
            continue
        tile = partial(tile_of, motif, count, width)
        if layout == "centred":
            strength, fit = _centred_strength(guide, gate, depth * share, quads)
            _stamp(heights, strength, tile(side // quads))
            claimed += fit * f32(share * min(2 * abs(depth), 1))
        elif layout == "running":
            strengths = _running_strengths(guide, gate, depth * share, 2 * quads, min(_MERGES, level))
            for merges, both_ways in enumerate(strengths):
                _stamp_both_ways(heights, both_ways, tile(side // (2 * quads) << merges))
        else:
            strengths = _strung_strengths(guide, gate, depth * share / count, quads)
            for across, both_ways in zip(_ASPECTS, strengths, strict=True):
                _stamp_both_ways(heights, both_ways, tile(side // quads, across))
    return claimed


def _stamp_both_ways(heights: Heights, strengths: NDArray[np.float32], tile: Tile) -> None:
    _stamp(heights, strengths[0], tile)
    _stamp(heights, strengths[1], tile.T.copy())


@kernel
def _centred_strength(guide: Guide, gate: Field, depth: float, quads: int) -> tuple[Field, Field]:
    """In proportion to the quad's size; and how well the quad is fit to carry a drawing at all."""
    strength, fitness = gate.copy(), gate.copy()
    out, fit, bend = strength.reshape(-1), fitness.reshape(-1), guide.bend.reshape(-1)
    wide, tall = guide.spacing[0].reshape(-1), guide.spacing[1].reshape(-1)
    stretch = guide.stretch.reshape(-1)
    for k in range(len(out)):
        size = f32(1.8) * np.sqrt(wide[k] * tall[k])
        bent = bend[k] / f32(quads * _STIFF_BEND)
        fit[k] *= smoothstep(abs(stretch[k]), 1.0, 0.85) * smoothstep(bent, 2.2, 1.1)
        out[k] = fit[k] * size * f32(depth / quads) / np.sqrt(f32(1) + bent * bent)
    return strength, fitness


@kernel
def _strung_strengths(guide: Guide, gate: Field, depth: float, quads: int) -> NDArray[np.float32]:
    """(aspects, 2, ...) strengths. Each place takes the tile whose beads come out roundest there."""
    strengths, share = np.empty((len(_ASPECTS), 2, *gate.shape), f32), gate.reshape(-1)
    for number, way in np.ndindex(len(_ASPECTS), 2):
        across, along = guide.spacing[way].reshape(-1), guide.spacing[1 - way].reshape(-1)
        out, aspect = strengths[number, way].reshape(-1), f32(_ASPECTS[number])
        for k in range(len(out)):
            ratio = across[k] / (along[k] * aspect + f32(1e-12))
            fits = smoothstep(ratio, 0.55, 0.9) if number else smoothstep(ratio, 0.25, 0.6)
            size = min(along[k], across[k] / f32(_ASPECTS[0]))
            out[k] = share[k] * f32(depth / quads) * size * (fits - smoothstep(ratio, 1.1, 1.8))
    return strengths


@kernel
def _running_strengths(
    guide: Guide, gate: Field, depth: float, quads: int, most_merges: int
) -> NDArray[np.float32]:
    """(merges + 1, 2, ...) strengths, for lines that run down the columns and along the rows.

    Lines follow the stretch. Where the surface narrows they merge in pairs, like a mushroom's
    gills, so that they never crowd into noise.
    """
    strengths = np.empty((most_merges + 1, 2, *gate.shape), f32)
    stretch, share = guide.stretch.reshape(-1), gate.reshape(-1)
    wide, tall = guide.spacing[0].reshape(-1), guide.spacing[1].reshape(-1)
    crowded = _ROOMY * guide.usual_spacing + 1e-12
    for merges, way in np.ndindex(most_merges + 1, 2):
        out, spacing = strengths[merges, way].reshape(-1), tall if way else wide
        rate, scale = f32((1 << merges) / crowded), f32(depth * (1 << merges) / quads)
        for k in range(len(out)):
            room = spacing[k] * rate
            fits = smoothstep(room, 0.8, 1.2) if merges < most_merges else f32(1)
            finer_fits = smoothstep(room, 1.6, 2.4) if merges else f32(0)
            follows = smoothstep(stretch[k] if way else -stretch[k], -0.02, 0.28)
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
