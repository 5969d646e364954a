"""Echo, relief and openwork on a surface's grids. All three follow it as it was before them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.seams import Grids, Seams, stitch
from ..ornament.gates import gated
from ..ornament.guide import Field, Guide
from ..ornament.interpolation import Heights, blend_in, raise_by
from ..ornament.openwork import Holes, pierce
from ..ornament.relief import add_relief
from ..recipes.controls import Ornament


class Placed(NamedTuple):
    """One set's ornament, where it stands, and the guide as that set sees it."""

    ornament: Ornament
    zone: Field
    guide: Guide


def carve(
    grids: Grids,
    seams: Seams,
    sets: Sequence[Placed],
    echoed: Callable[[], Grids],
    fade: Heights | None = None,
) -> Holes | None:
    """In place. `echoed` subdivides again with echo, and `fade` scales the relief at each point."""
    if gates := [gated(guide, one, "echo", zone) for one, zone, guide in sets if one["echo"]]:
        blend_in(grids, echoed(), np.sum(gates, axis=0))

    size, whole = grids.shape[2] - 2, sets[0].guide
    heights, holes = np.zeros((len(grids), size, size), np.float32), None
    for ornament, zone, guide in sets:
        add_relief(heights, guide, ornament, zone)
    pierced = [
        (one, gated(guide, one, "openwork", zone)) for one, zone, guide in sets if one["openwork"]
    ]
    if pierced:
        holes = pierce(grids, heights, whole, pierced)
    if fade is not None:
        heights *= fade
    raise_by(grids, heights, whole.normals)
    stitch(grids, seams)
    return holes
