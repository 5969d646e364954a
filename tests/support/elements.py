"""Elements, and forms on them."""

from dataclasses import replace

import numpy as np

from venustas.forms.elements.kinds import element_cage
from venustas.forms.recipes.defaults import default_space


def forms_of(kind, count=1, levels=4, wild=1, **sizes):
    """Random forms of the default ranges, with weights that many times as large."""
    space = default_space(element_cage(kind, **sizes), levels, ornament=True)
    recipes = map(space.recipe, space.draw(np.random.default_rng(1), count))
    return [replace(one, weights=wild * one.weights) for one in recipes]


def grouped_tube(path, names=("Foot", "Upper Part")):
    """An OBJ of a square tube, Y up and 4 high, whose lower and upper halves are two groups."""
    corners = (1, 1), (1, -1), (-1, -1), (-1, 1)
    lines = [f"v {x} {y} {z}" for y in range(5) for x, z in corners]
    for band in range(4):
        lines += [f"g {names[band // 2]}"] * (band % 2 == 0)
        for k in range(4):
            a, b = 4 * band + k + 1, 4 * band + (k + 1) % 4 + 1
            lines.append(f"f {a} {b} {b + 4} {a + 4}")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path
