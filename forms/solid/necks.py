"""Necks: the narrow places through which a part hangs on the rest of the solid.

The solid is eroded step by step. A part that comes away hung on a neck twice as thick as the depth
of erosion. A part with several supports comes away with the thickest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..geometry.topology import Indices
from .distance import MAX_DEPTH
from .erosion import terraces_of
from .materials import DENSITIES
from .regions import Regions
from .threads import each
from .voxels import Voxels

THICKEST = 1 / 10  # of the size: anything thicker is not measured as a neck or a wall
_SMALLEST_PART = 1 / 40  # of the size, as the side of a cube
_BULGE = 1.5  # how many times thicker than its neck a part is, at least
_STEP = 1.2  # from one depth of erosion to the next

# A part snaps if its weight and a push of the finger, sideways, break a plastic bar or tube.
_PUSH = 5.0  # N
_WEIGHT = DENSITIES["plastic"] * 1e-5  # N / mm³
_STRENGTH = 30.0  # N / mm²


@dataclass(frozen=True)
class Neck:
    """Lengths are in mm."""

    diameter: float
    place: tuple[float, ...]
    load: float  # the volume of the part that it carries
    lever: float  # from the neck to that part's middle
    bore: float = 0.0  # the diameter of a core hole or a cavity that runs through it

    @property
    def thickness(self) -> float:
        """Of its material: a bar's diameter, or a tube's wall."""
        return (self.diameter - self.bore) / 2 if self.bore else self.diameter

    @property
    def would_snap(self) -> bool:
        moment = (_PUSH + _WEIGHT * self.load) * self.lever
        section_modulus = np.pi * (self.diameter**4 - self.bore**4) / (32 * self.diameter)
        return moment / section_modulus > _STRENGTH


def necks_of(
    voxels: Voxels, size: float, wall: float, threads: int, *, first_only: bool = False
) -> tuple[float, list[Neck]]:
    """The thinnest neck, and all the necks in the stored part of the grid, thinnest first.

    Without any, the thinnest is the solid's own thickness, or a tenth of its size if that is less.
    The steps of erosion round a neck down, but never below `wall`, the least that it can be.
    """
    widest = min(THICKEST * size / 2 / voxels.step, MAX_DEPTH / _BULGE)
    steps = np.unique(np.ceil(_STEP ** (2 * np.arange(40)))).astype(int)
    steps = steps[steps <= widest**2]
    terraces = terraces_of(voxels.field, steps, int(np.ceil(widest * _BULGE)), threads)
    highest = terraces.peaks.argmax()  # the main body is the one that holds the deepest voxel
    anchor, deepest = int(terraces.starts[highest]), float(np.sqrt(terraces.peaks[highest]))
    smallest = (_SMALLEST_PART * size / voxels.step) ** 3
    steps = steps[steps <= (deepest / _BULGE) ** 2]
    # A few at a time, since each holds its runs, and the first neck may end the search.
    batches = (range(len(steps))[k : k + threads] for k in range(0, len(steps), threads))
    erosions = (one for batch in batches for one in each(terraces.eroded, batch, threads))
    necks, before, last_depth = [], None, 0.0
    for depth, (eroded, peaks) in zip(np.sqrt(steps).tolist(), erosions, strict=True):
        # Each eroded region grows back, as a ball would, to the part that it was.
        loads = eroded.volumes * (peaks / (peaks - depth + 1)) ** 3
        is_part = (peaks >= _BULGE * depth) & (loads >= smallest)
        for part in np.flatnonzero(is_part).tolist():
            ends = _new_gap(eroded, before, part, anchor, voxels.folded)
            if ends is not None:
                own = eroded.labels == part
                lengths = np.tile((eroded.ends - eroded.starts)[own], 2)
                lever = np.linalg.norm(
                    np.average(eroded.run_ends(own), 0, lengths) - ends.mean(axis=0)
                )
                thickness = max(2 * last_depth * voxels.step, wall)
                place = tuple(voxels.in_mm(ends.mean(axis=0)).tolist())
                load = float(loads[part]) * voxels.step**3
                necks.append(Neck(thickness, place, load, float(lever) * voxels.step))
        if necks and first_only:
            break
        before, last_depth = eroded, depth
    return necks[0].thickness if necks else 2 * min(widest, deepest) * voxels.step, necks


def _new_gap(
    eroded: Regions,
    before: Regions | None,
    part: int,
    anchor: int,
    folded: NDArray[np.bool_],
) -> Indices | None:
    """The voxels on either side of the gap, if a part has just come away from the anchor's."""
    own, main = eroded.labels == part, eroded.label_at(anchor)
    if part == main:  # it can only come away from its own mirror image
        parted = eroded.clear_of(folded)[part]
        if before is not None:
            parted &= ~before.clear_of(folded)[before.label_at(anchor)]
        return eroded.gap_to_image(part, parted.argmax()) if parted.any() else None
    if before is not None and before.label_at(eroded.starts[own.argmax()]) != before.label_at(
        anchor
    ):
        return None
    return eroded.gap_between(part, main)
