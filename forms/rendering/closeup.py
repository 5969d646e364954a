"""A close-up of the part of a form where its picture has the most detail."""

import numpy as np

from ..io.picturefile import BACKGROUND, Pixels
from ..recipes.defaults import default_levels
from ..recipes.recipe import Recipe
from ..recipes.weights import MAX_LEVELS
from ..subdivision.surface import surface_of
from .render import SAMPLES, photograph
from .shot import shot_of, zoomed
from .view import View

# The close-up's side is the greater of these shares of the picture's shorter and longer sides.
_OF_SHORTER, _OF_LONGER = 0.3, 0.2
_MOST_CONTRAST = 12  # grey levels: a harder edge counts as no more detail than this
_MOST_QUADS = 4_000_000


def close_up(recipe: Recipe, view: View, picture: Pixels, side: int) -> Pixels:
    """A square of `side` pixels. `picture` is the form's own, in that view."""
    shorter, longer = sorted((view.width, view.height))
    window = min(round(max(_OF_SHORTER * shorter, _OF_LONGER * longer)), shorter)
    row, column = (SAMPLES * (start + window / 2) - 0.5 for start in richest(picture, window))
    # One more level keeps its edges smooth. With fewer than usual it would show other ornament.
    levels = recipe.levels + 1
    is_affordable = levels <= MAX_LEVELS and recipe.cage.quads_after(levels) <= _MOST_QUADS
    if is_affordable and levels > default_levels(recipe.cage):
        recipe = recipe.with_levels(levels)
    shot = shot_of(surface_of(recipe), view, SAMPLES * view.height, SAMPLES * view.width)
    return photograph(zoomed(shot, row, column, side / window, SAMPLES * side))


def richest(picture: Pixels, window: int) -> tuple[int, int]:
    """The top left pixel of the square window with the most contrast inside the outline."""
    greys = picture.astype(np.int64)
    here, right, below = greys[:-1, :-1], greys[:-1, 1:], greys[1:, :-1]
    contrast = np.minimum(np.abs(here - right) + np.abs(here - below), _MOST_CONTRAST) + 1
    contrast *= (here != BACKGROUND) & (right != BACKGROUND) & (below != BACKGROUND)
    sums = np.pad(contrast, 1).cumsum(axis=0).cumsum(axis=1)
    inside = sums[window:, window:] - sums[window:, :-window]
    inside -= sums[:-window, window:] - sums[:-window, :-window]
    top, left = divmod(int(inside.argmax()), inside.shape[1])
    return top, left
