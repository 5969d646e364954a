"""A motif sampled on the points that a grid has inside one quad of an earlier level."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..recipes.controls import shares_of
from .motifs import DRAWINGS

Tile = NDArray[np.float32]  # (steps + 1, steps + 1): rows run along y, and columns along x

_WIDTHS = 4  # a motif is drawn at this many steps of width, and blended between them
# Binomial weights, half a grid step apart. Without them a sharp line that crosses the grid at a
# slant looks stitched.
_FILTER = np.array([1, 6, 15, 20, 15, 6, 1], np.float32) / 64


def tile_of(motif: str, count: float, width: float, steps: int, across: float = 1) -> Tile:
    """The motif over a quad that has `steps` of the finest quads along each side.

    For a string of beads, `across` is how many times wider than long the quad is.
    """
    tile = np.zeros((steps + 1, steps + 1), np.float32)
    for whole, share in shares_of(count):
        for stop, part in shares_of(width * _WIDTHS):
            tile += np.float32(share * part) * _sampled(motif, whole, stop / _WIDTHS, steps, across)
    return tile


@lru_cache(maxsize=1024)
def _sampled(motif: str, count: int, width: float, steps: int, across: float) -> Tile:
    draw, layout = DRAWINGS[motif]
    if layout == "running":
        # Its lines run with the grid, so each can lie on the nearest of the grid's and stay sharp.
        lines = np.linspace(0, 1, count + 1)
        t = np.interp(np.arange(steps + 1), np.rint(lines * steps), lines).astype(np.float32)
        heights = np.broadcast_to(draw(t[None], t[:, None], count, width), (steps + 1, steps + 1))
    else:
        t = np.linspace(0, 1, 2 * steps + 1, dtype=np.float32)
        x = t * (across * count if layout == "strung" else 1)
        heights = _halved(_halved(draw(x[None], t[:, None], count, width)).T).T
    # What is too fine for the grid fades away, where it would otherwise turn into noise.
    return np.asarray(heights * np.clip(steps / count / 2 - 0.5, 0, 1), np.float32)


def _halved(heights: Tile) -> Tile:
    """Every other row, filtered. Beyond the tile's edge lies its mirror image."""
    padded = np.pad(heights, ((3, 3), (0, 0)), "reflect")
    return np.asarray(sum(w * padded[k : k + len(heights) : 2] for k, w in enumerate(_FILTER)))
