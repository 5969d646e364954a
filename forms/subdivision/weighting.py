"""The one place where a point's weights come from its attributes.

A point has two attributes:

- Its position along the recipe's axis, from 0 to 1, blends the sets. It is held as a fourth channel
  after x, y and z, and is carried down the levels by plain averaging, so that it does not depend
  on the weights.
- Its lineage, the level that made it or the edge that it lies on, picks the column that holds its
  sharpness. The cage's own edges and vertices have lineage 0.

The cage, the fans and the grids all ask `point_weight`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.tags import lasting
from ..jit import inlined
from ..recipes.controls import MAX_SHARP_LEVEL, shares_of
from ..recipes.recipe import Recipe

POSITION = 3  # the channel that holds the position along the axis

# Columns of the table. The first seven are `weights.NAMES`; docs/method.md gives their symbols.
# Then come the sharpness of the edges of each lineage, and of the vertices of each lineage.
WF, WE, WP, W1, W2, W3, W4, CREASE = range(8)
LINEAGES = MAX_SHARP_LEVEL + 1
LOCK = CREASE + LINEAGES

_ECHO_LAG = 2  # an echoing level repeats the one that many before it


class Weighting(NamedTuple):
    """A recipe's weights, as the kernels take them."""

    table: NDArray[Any]  # (levels, sets, columns)
    stops: NDArray[Any]  # (sets,) each set's position along the axis

    def narrowed(self) -> "Weighting":
        """In float32, for the grids."""
        return Weighting(self.table.astype(f32), self.stops.astype(f32))


def plain_weighting(levels: int) -> Weighting:
    """Catmull and Clark's own rule."""
    return Weighting(np.zeros((levels, 1, LOCK + LINEAGES)), np.zeros(1))


def weighting_of(recipe: Recipe, *, echoed: bool = False) -> Weighting:
    """With `echoed`, late levels repeat earlier ones, in the sets that have echo."""
    table = np.zeros((recipe.levels, len(recipe.stops), LOCK + LINEAGES))
    table[..., :CREASE] = recipe.weights.swapaxes(0, 1)
    is_changed = echoed or recipe.uses("crease", "lock")
    for number, ornament in enumerate(recipe.ornaments if is_changed else ()):
        rows = table[:, number]
        for first, name in ((CREASE, "crease"), (LOCK, "lock")):
            for level, share in shares_of(ornament[f"{name}_level"]) if ornament[name] else ():
                # All that the mesh has after that level is sharp from the next level on.
                later = rows[level:, first : first + level + 1]
                left = lasting(np.array(share * ornament[name])) - np.arange(len(later))
                np.maximum(later, left[:, None], out=later)
        if echoed:
            for level, share in shares_of(ornament["echo_level"]):
                later = rows[level - 1 : level + 1, :CREASE]
                earlier = recipe.weights[number, level - 1 - _ECHO_LAG :][: len(later)]
                later += share * ornament["echo"] * earlier
    return Weighting(table, np.array(recipe.stops))


@inlined
def varies(weighting: Weighting) -> bool:
    """Whether weights differ from point to point. If not, positions need not be carried."""
    return len(weighting.stops) > 1


@inlined
def is_sharp(weighting: Weighting, level: int, lineage: int) -> bool:
    """Whether the recipe creases or locks that lineage. If so, it does every earlier one too."""
    table, most = weighting.table, 0.0
    for s in range(table.shape[1]):
        most = max(most, max(table[level, s, CREASE + lineage], table[level, s, LOCK + lineage]))
    return most > 0


@inlined
def _progress(position: Any, start: Any, rate: Any) -> Any:
    """How far a point is from one set to the next: linear between them, and constant beyond."""
    return min(max((position - start) * rate, f32(0)), f32(1))


@inlined
def point_weight(weighting: Weighting, level: int, column: int, position: Any) -> Any:
    """One weight of one level at one point, or at lanes of them."""
    table, stops = weighting
    weight = table[level, 0, column] + position * f32(0)  # of the position's type
    for s in range(1, len(stops)):
        change = table[level, s, column] - table[level, s - 1, column]
        weight += change * _progress(position, stops[s - 1], f32(1) / (stops[s] - stops[s - 1]))
    return weight
