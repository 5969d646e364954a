"""The necks of a finished object, whose cavities and holes leave less than its outside shows."""

import math
from dataclasses import replace

from .holes import Sleeve
from .layout import Layout
from .necks import Neck, necks_of
from .options import SolidOptions
from .voxels import Voxels


def finished_necks(
    filled: Voxels,
    finished: Voxels,
    layout: Layout,
    options: SolidOptions,
    sleeve: Sleeve | None,
    least: float,
    threads: int,
) -> tuple[float, list[Neck]]:
    """The thinnest neck in mm, and the necks that may snap, thinnest first.

    `filled` is the `finished` object before it was hollowed or drilled. Its necks tell what each
    one carries, and become tubes where a hole runs through them. No neck is thinner than `least`.
    """
    thinnest, necks = necks_of(filled, layout.size, least, threads)
    if finished is not filled:
        necks = [_bored(neck, finished, layout, options) for neck in necks]
        own, _ = necks_of(finished, layout.size, least, threads, first_only=True)
        thinnest = min(thinnest, own, *(neck.thickness for neck in necks))
    # Erosion finds a neck only between two thicker parts, but a bare wall carries all beyond it.
    if wall := options.hollow or options.shell:
        thinnest = min(thinnest, wall)
    if sleeve and options.core and sleeve.bare > options.core / 2:
        thinnest = min(thinnest, sleeve.thickness)
    weak = [neck for neck in necks if neck.would_snap]
    return thinnest, sorted(weak, key=lambda neck: neck.thickness)


def _bored(neck: Neck, finished: Voxels, layout: Layout, options: SolidOptions) -> Neck:
    """The neck as a tube, if the core or a cavity runs through it."""
    bore = 0.0
    if options.core and math.hypot(*neck.place[:2]) < options.core / 2:
        bore = options.core
    elif options.hollow and not finished.holds(neck.place):
        bore = max(neck.diameter - 2 * options.hollow, 0.0)
    if not bore:
        return neck
    return replace(neck, bore=bore, diameter=max(neck.diameter, bore + 2 * layout.wall))
