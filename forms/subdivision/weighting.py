"""The one place where a point's weights come from its attributes.

A point's only attribute is its position along the recipe's axis, from 0 to 1. It is held as a
fourth channel after x, y and z, and is carried down the levels by plain averaging, so that it does
not depend on the weights. The cage, the fans and the grids all ask `point_weights`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..jit import inlined, kernel
from ..recipes.recipe import Recipe

POSITION = 3  # the channel that holds the position along the axis

# Columns of the table, in the order of `weights.NAMES`. docs/method.md gives the symbols.
WF, WE, WP, W1, W2, W3, W4 = range(7)


class Weighting(NamedTuple):
    """A recipe's weights, as the kernels take them."""

    table: NDArray[Any]  # (levels, sets, 7)
    stops: NDArray[Any]  # (sets,) each set's position along the axis


def weighting_of(recipe: Recipe, dtype: type[np.floating[Any]]) -> Weighting:
    """In float64 for the cage and the fans, and in float32 for the grids."""
    table = np.array(recipe.weights.swapaxes(0, 1), dtype, order="C")
    return Weighting(table, np.array(recipe.stops, dtype))


@inlined
def varies(weighting: Weighting) -> bool:
    """Whether weights differ from point to point. If not, attributes need not be carried."""
    return len(weighting.stops) > 1


@kernel
def point_weights(
    weighting: Weighting, level: int, column: int, position: NDArray[Any], out: NDArray[Any]
) -> None:
    """One weight of one level at each point: linear between the sets, and constant beyond."""
    sets, stops = weighting.table[level], weighting.stops
    out[:] = sets[0, column]
    for s in range(1, len(stops)):
        start, rate = stops[s - 1], f32(1) / (stops[s] - stops[s - 1])
        change = sets[s, column] - sets[s - 1, column]
        for k in range(len(out)):
            out[k] += change * min(max((position[k] - start) * rate, f32(0)), f32(1))
