"""Lineage relief: a motif repeated over the quads of an earlier level, and raised along the normal.

In a patch's grid, the quad of level k that a point descends from is arithmetic on its indices. So a
height is a tile's value at those indices, times a strength that the guide gives.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..jit import kernel
from ..recipes.controls import LAYERS, MOTIFS, Ornament, shares_of
from .gates import gated
from .guide import Field, Guide, smoothstep
from .interpolation import Heights, stamp
from .motifs import DRAWINGS
from .tiles import tile_of

_ROOMY = 1.5  # running lines split in two where the spacing is this many times the usual
_MERGES = 2  # how many times those merge in pairs again as the surface narrows
_ASPECTS = (0.375, 0.75, 1.5)  # beads are drawn for quads this many times wider than long
_CENTRED_DEPTH = 1.8  # makes a depth of 1 look as deep in a centred motif as in a running one
_YIELD = 0.3  # the fine layer is this much shallower on top of the bold one, so that one leads
_YIELD_TO_OPENWORK = 0.65  # deep relief would make the openings look ragged
_STIFF_BEND = 2.6  # a quad that turns by this many radians carries a centred motif at 71%


def add_relief(heights: Heights, guide: Guide, ornament: Ornament, zone: Field) -> None:
    """Add one set's relief. The fine layer gives way to the bold one, and both to openwork."""
    if opening := ornament["openwork"]:
        pierced = gated(guide, ornament, "openwork", zone)
        zone = _less(zone, pierced, _YIELD_TO_OPENWORK * min(2 * opening, 1))
    for layer in LAYERS:
        depth, count, width = (ornament[f"{layer}_{name}"] for name in ("depth", "count", "width"))
        if not depth:
            continue
        gate, presence = gated(guide, ornament, layer, zone), min(2 * abs(depth), 1)
        zone = _less(zone, gate, _YIELD * presence)
        motifs, levels = (shares_of(ornament[f"{layer}_{name}"]) for name in ("motif", "level"))
        for (number, motif_share), (level, level_share) in product(motifs, levels):
            share, quads = motif_share * level_share, 1 << level - 1
            if quads < heights.shape[1] - 1:
                carving = _Carving(MOTIFS[number], depth * share, quads, count, width)
                if (claim := _carve(heights, guide, gate, carving)) is not None:
                    zone = _less(zone, claim, (1 - _YIELD) * presence * share)


@kernel
def _less(zone: Field, taken: Field, share: float) -> Field:
    """zone - share × taken."""
    left = zone.copy()
    out, values = left.reshape(-1), taken.reshape(-1)
    for k in range(len(out)):
        out[k] -= f32(share) * values[k]
    return left


class _Carving(NamedTuple):
    """One motif on one level."""

    motif: str
    depth: float
    quads: int  # of that level, along a patch's side
    repeats: float  # the count
    width: float


def _carve(heights: Heights, guide: Guide, gate: Field, carving: _Carving) -> Field | None:
    """Returns how far the motif claims each place for itself, if it claims any."""
    motif, depth, quads, count, width = carving
    steps, (_, layout, shares_above) = (heights.shape[1] - 1) // quads, DRAWINGS[motif]
    if layout == "centred":
        strength, claim = _centred_strength(guide, gate, depth, quads, shares_above)
        stamp(heights, strength[None], tile_of(motif, count, width, steps))
        return claim
    if layout == "running":
        strengths = _running_strengths(guide, gate, depth, 2 * quads, min(_MERGES, quads))
        tiles = [tile_of(motif, count, width, steps // 2 << k) for k in range(len(strengths))]
    else:
        strengths = _strung_strengths(guide, gate, depth, quads, count)
        tiles = [tile_of(motif, count, width, steps, aspect) for aspect in _ASPECTS]
        tiles.append(tile_of("flutes", count, width, steps))
    for number, tile in enumerate(tiles):
        stamp(heights, strengths[number], tile)
    return None


@kernel
def _centred_strength(
    guide: Guide, gate: Field, depth: float, quads: int, shares_above: float
) -> tuple[Field, Field]:
    """In proportion to the quad's size, and fading where it is too bent or too thin for a drawing.

    Also returns how far the motif claims each place for itself.
    """
    strength, claim = np.empty_like(gate), np.empty_like(gate)
    out, claimed, share = strength.reshape(-1), claim.reshape(-1), gate.reshape(-1)
    wide, tall = guide.spacing[0].reshape(-1), guide.spacing[1].reshape(-1)
    stretch, bend = guide.stretch.reshape(-1), guide.bend.reshape(-1)
    for k in range(len(out)):
        bent, thin = bend[k] / f32(quads * _STIFF_BEND), abs(stretch[k])
        fit = share[k] * smoothstep(thin, 1.0, 0.85) * smoothstep(bent, 2.2, 1.1)
        size = np.sqrt(wide[k] * tall[k] / (f32(1) + bent * bent))
        out[k] = fit * size * f32(_CENTRED_DEPTH * depth / quads)
        claimed[k] = fit * smoothstep(thin, shares_above + 0.15, shares_above - 0.15)
    return strength, claim


@kernel
def _strung_strengths(
    guide: Guide, gate: Field, depth: float, quads: int, count: float
) -> NDArray[np.float32]:
    """(aspects + 1, 2, ...) strengths. Each place takes the tile whose beads are roundest there.

    Where the quad is so long that no bead would be round, or small, the string runs out into the
    flutes whose strength comes last.
    """
    strengths, share = np.empty((len(_ASPECTS) + 1, 2, *gate.shape), f32), gate.reshape(-1)
    per_usual, scale = f32(1 / (guide.usual_spacing + 1e-12)), f32(depth / quads)
    for number, way in np.ndindex(len(_ASPECTS) + 1, 2):
        across, along = guide.spacing[way].reshape(-1), guide.spacing[1 - way].reshape(-1)
        out = strengths[number, way].reshape(-1)
        rate = f32(1 / _ASPECTS[min(number, len(_ASPECTS) - 1)])
        for k in range(len(out)):
            aspect = across[k] / (along[k] + f32(1e-12))
            has_beads = smoothstep(aspect, 0.16, 0.28) * smoothstep(along[k] * per_usual, 2.6, 1.9)
            fits = smoothstep(aspect * rate, 0.55, 0.9) if number else f32(1)
            beads = has_beads * (fits - smoothstep(aspect * rate, 1.1, 1.8)) * along[k] / f32(count)
            flutes = (f32(1) - has_beads) * smoothstep(aspect, 1.0, 0.7) * across[k]
            out[k] = share[k] * scale * (beads if number < len(_ASPECTS) else flutes)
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
