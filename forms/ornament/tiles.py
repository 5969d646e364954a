"""A motif sampled on the points that a grid has inside one quad of an earlier level."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..jit import kernel
from ..recipes.controls import shares_of
from .motifs import DRAWINGS

Tile = NDArray[np.float32]  # (steps + 1, steps + 1): rows run along y, and columns along x

_WIDTHS = 4  # a motif is drawn at this many steps of width, and blended between them
_MOST_SAMPLES = 256  # along a side, of a motif that is then blurred
# A sharp line that crosses the grid at a slant looks stitched. So such motifs are blurred by this
# share of a grid step, or of the quad if that is more: a fine grid then shows a small rounding.
_BLUR_OF_STEP, _BLUR_OF_QUAD = 0.62, 1 / 110


def tile_of(motif: str, count: float, width: float, steps: int, across: float = 1) -> Tile:
    """The motif over a quad that has `steps` of the finest quads along each side.

    For a string of beads, `across` is how many times wider than long the quad is.
    """
    tile, stops = np.zeros((steps + 1, steps + 1), np.float32), shares_of(width * _WIDTHS)
    for whole, share in shares_of(count):
        for stop, part in stops:
            _add(tile, _sampled(motif, whole, stop / _WIDTHS, steps, across), share * part)
    return tile


@kernel
def _add(tile: Tile, other: Tile, share: float) -> None:
    out, values = tile.reshape(-1), other.reshape(-1)
    for k in range(len(out)):
        out[k] += np.float32(share) * values[k]


@lru_cache(maxsize=1024)
def _sampled(motif: str, count: int, width: float, steps: int, across: float) -> Tile:
    draw, layout, _ = DRAWINGS[motif]
    if layout == "running":
        # Its lines run with the grid, so each can lie on the nearest of the grid's and stay sharp.
        lines = np.linspace(0, 1, count + 1)
        t = np.interp(np.arange(steps + 1), np.rint(lines * steps), lines).astype(np.float32)
        heights = np.broadcast_to(draw(t[None], t[:, None], count, width), (steps + 1, steps + 1))
    else:
        samples = min(2 * steps, _MOST_SAMPLES)
        t, blur = np.linspace(0, 1, samples + 1, dtype=np.float32), _blurring(samples, steps)
        x = t * (across * count if layout == "strung" else 1)
        heights = draw(x[None], t[:, None], count, width)
        for _ in range(2):
            heights = _blurred(blur, np.ascontiguousarray(heights, np.float64)).T
    # What is too fine for the grid fades away, where it would otherwise turn into noise.
    return np.ascontiguousarray(heights * min(max(steps / count / 2 - 0.5, 0), 1), np.float32)


@kernel
def _blurred(blur: NDArray[np.float64], rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """blur @ rows. On a busy machine, BLAS's threads would take tens of times as long."""
    out = np.zeros((len(blur), rows.shape[1]))
    for i in range(len(blur)):
        for k in range(len(rows)):
            for j in range(rows.shape[1] if blur[i, k] > 1e-15 else 0):
                out[i, j] += blur[i, k] * rows[k, j]
    return out


@lru_cache(maxsize=16)
def _blurring(samples: int, steps: int) -> NDArray[np.float64]:
    """(steps + 1, samples + 1) Gaussian weights. Beyond each end lies the tile's mirror image."""
    here, there = np.linspace(0, 1, steps + 1)[:, None], np.linspace(0, 1, samples + 1)
    deviation = max(_BLUR_OF_STEP / steps, _BLUR_OF_QUAD)
    weights = sum(
        np.exp(-(((image - here) / deviation) ** 2) / 2) for image in (there, -there, 2 - there)
    )
    weights = weights * np.r_[0.5, np.ones(samples - 1), 0.5]  # an end is its own image
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
