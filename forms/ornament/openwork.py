"""Openwork: a round opening with a moulded rim in each quad of an earlier level that can take one.

    +-----------+        +-----------+
    |  +-----+  |        |   .---.   |      The fine quads inside a square are dropped, and the
    |  |     |  |   ->   |  (     )  |      squares of points around it slide over the surface,
    |  +-----+  |        |   `---´   |      the innermost onto the opening's outline. The rim is
    +-----------+        +-----------+      then a line of the grid, and as smooth as any other.

The quad's own edges stay in place, so patches still meet.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids
from ..jit import inlined, inner, kernel
from ..recipes.controls import Ornament, shares_of
from .guide import Field, Guide, smoothstep
from .interpolation import Heights

Holes = NDArray[np.bool_]  # (computed patches, side, side): which of the finest quads are dropped

_LEAST_STEPS = 8  # of the finest quads along a pierced quad's side
_LEAST_OPENING = 0.15  # a smaller one would be a pinprick
_RIM_HEIGHT = 0.07  # of the quad's size


def pierce(
    grids: Grids, heights: Heights, guide: Guide, sets: list[tuple[Ornament, Field]]
) -> Holes | None:
    """Open the grids, and fade the relief into a moulding at each rim. None if nothing opened.

    Each set's ornament comes with its gate.
    """
    side = heights.shape[1] - 1
    openings: dict[int, Field] = {}
    for ornament, gate in sets:
        for level, share in shares_of(ornament["openwork_level"]):
            # One level's openings close before the next one's begin, as they would overlap.
            opening = gate * f32(ornament["openwork"] * max(2 * share - 1, 0))
            openings[level] = openings.get(level, 0) + opening
    holes, taken = np.zeros((2, len(grids), side, side), np.bool_)
    for level, opening in sorted(openings.items()):
        if side >> level - 1 >= _LEAST_STEPS:
            _pierce(grids, heights, guide, opening, side >> level - 1, holes, taken)
    return holes if holes.any() else None


@inlined
def _between(field: Any, row: Any, column: Any) -> Any:
    """A square array's value at fractional indices."""
    i, j = min(int(row), len(field) - 2), min(int(column), len(field) - 2)
    above = field[i, j] + (column - j) * (field[i, j + 1] - field[i, j])
    below = field[i + 1, j] + (column - j) * (field[i + 1, j + 1] - field[i + 1, j])
    return above + (row - i) * (below - above)


@inlined
def _mean_over(field: Any, top: float, left: float, span: float) -> float:
    """The mean of nine values inside a square."""
    total = 0.0
    for i in range(1, 4):
        for j in range(1, 4):
            total += _between(field, top + span * i / 4, left + span * j / 4)
    return total / 9


@kernel
def _pierce(
    grids: Grids,
    heights: Heights,
    guide: Guide,
    openings: Field,
    steps: int,
    holes: Holes,
    taken: Holes,
) -> None:
    """Pierce quads of `steps` × `steps`, except those in which `taken` marks an earlier opening."""
    side = heights.shape[1] - 1
    quads, to_guide = side // steps, (openings.shape[1] - 1) / side
    for patch, row, column in np.ndindex(len(grids), quads, quads):
        top, left = row * steps, column * steps
        square = top * to_guide, left * to_guide, steps * to_guide
        wide = _mean_over(guide.spacing[0, patch], *square)
        tall = _mean_over(guide.spacing[1, patch], *square)
        # An opening in a folded quad, or in a sliver, would only look torn.
        flatness = smoothstep(_mean_over(guide.bend[patch], *square) / quads, 4.5, 3.0)
        fullness = smoothstep(min(wide, tall) / (max(wide, tall) + 1e-12), 0.1, 0.25)
        opening = _mean_over(openings[patch], *square) * flatness * fullness
        if opening < _LEAST_OPENING or taken[patch, top, left]:
            continue
        taken[patch, top : top + steps, left : left + steps] = True
        half = steps // 2
        inner = min(max(int(0.85 * opening * half + 0.5), 1), half - 2)
        holes[
            patch,
            top + half - inner : top + half + inner,
            left + half - inner : left + half + inner,
        ] = True
        rim_height = (
            _RIM_HEIGHT * 2 * wide * tall / (wide + tall) / quads * smoothstep(opening, 0.1, 0.4)
        )
        points = grids[patch, :, top + 1 : top + steps + 2, left + 1 : left + steps + 2]
        relief = heights[patch, top : top + steps + 1, left : left + steps + 1]
        _open_quad(points, relief, opening, inner, rim_height)


@inner
def _open_quad(points: Any, relief: Any, opening: float, inner: int, rim_height: float) -> None:
    """`inner` is half the side of the dropped square. Points inside it gather on the rim."""
    old, half = points.copy(), len(relief) // 2
    for i, j in np.ndindex(2 * half - 1, 2 * half - 1):
        y, x = i + 1 - half, j + 1 - half
        ring = max(abs(x), abs(y))
        if ring == 0:
            continue
        way = max(ring - inner, 0) / (half - inner)  # from the rim to the quad's edge
        on_rim = opening * ring / np.hypot(x, y)
        scale = half * (on_rim + way * (1 - on_rim)) / ring
        for c in range(3):
            points[c, i + 1, j + 1] = _between(old[c], half + y * scale, half + x * scale)
        moulding = 2.2 * np.sqrt(way) * (1 - way) ** 1.5 - 0.8 * (1 - way) ** 4
        relief[i + 1, j + 1] = (
            relief[i + 1, j + 1] * smoothstep(way, 0.3, 1.0) + rim_height * moulding
        )
