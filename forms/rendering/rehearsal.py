"""A program that takes a blank through one part of drawing, so that its kernels get compiled.

No part needs another's kernels, so they can run side by side (see ahead.py).
"""

import gc
import sys
from dataclasses import replace

import numpy as np

from ..geometry.builtin import builtin_cage
from ..ornament.guide import guide_of
from ..recipes.recipe import Recipe
from ..subdivision.carving import Placed, carve
from ..subdivision.surface import Surface, patches_for, surface_of
from .render import down_sampled, rendering_of
from .shot import coarser, shot_of
from .view import View

_ORNAMENTS = (
    {"bold_depth": 1, "bold_motif": "rosettes", "bold_calm": 0.5, "openwork": 0.5, "echo": 1},
    {"bold_depth": 1, "bold_motif": "beads", "fine_depth": 1, "fine_motif": "flutes"},
)


def rehearse(part: str) -> None:
    cage, weights = builtin_cage("cube"), np.zeros((1, 7, 7))
    patches, grids = patches_for(Recipe(cage, weights)), np.zeros((1, 3, 67, 67), np.float32)
    if part == "subdivide":
        surface_of(Recipe(replace(cage, silhouette=0.5), weights + 0.1))  # which is fitted too
    elif part == "carve":
        guide = guide_of(grids, patches.seams, None, True)
        sets = [Recipe(cage, weights, ornament=one).ornaments[0] for one in _ORNAMENTS]
        carve(grids, patches.seams, [Placed(one, guide.inland, guide) for one in sets], grids.copy)
    else:
        shot = coarser(shot_of(Surface(patches, grids), View(), 16, 16))
        down_sampled(rendering_of(shot).picture)


if __name__ == "__main__":
    gc.disable()  # collecting would only slow so short a life
    rehearse(sys.argv[1])
    gc.freeze()  # or Python would still collect as it exits
