"""Blind holes on both sides of each cut, for pins that line the pieces up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
import scipy  # which loads each of its parts at the first use
from numpy.typing import NDArray

from ..geometry.polygons import Points
from .layout import Layout
from .options import STOCK, stock_diameter
from .report import PinsReport
from .voxels import INSIDE, OUTSIDE, UNIT, Voxels

_CLEARANCE = 0.2  # mm by which a hole is wider than its pin
_LENGTH = 4  # of a pin, in its diameters
_SPARE = 0.5  # mm of depth in each hole, for glue
_LEAST_VOXELS = 3  # across a hole
Cuts = Sequence[Sequence[int]]  # for each axis, the layers at which pieces start, and the end


@dataclass(frozen=True)
class Pinning:
    voxels: Voxels  # with the holes, which are closed until it is cut
    pins: tuple[PinsReport, ...]
    bare_joints: int  # that have no room for a pin


def drill_pins(
    finished: Voxels,
    filled: Voxels,
    layout: Layout,
    cuts: Cuts,
    on_fold: NDArray[np.bool_],
    diameter: float | None,
    drains: Points,
) -> Pinning:
    """Up to two pins in each joint. `on_fold` has the axes with a cut along their mirror plane.

    `filled` is the same without its cavities, in which a pin gets a boss on the wall.
    """
    step = finished.step
    voxels = replace(finished, field=finished.field.copy())
    room = replace(filled, field=filled.field.copy()).unfolded(np.flatnonzero(~finished.folded))
    piece = min(np.diff(one).max() * step for one in cuts)
    usual = stock_diameter(piece / 20)
    sizes = [diameter] if diameter else [one for one in reversed(STOCK) if one <= usual]
    sizes = [one for one in sizes if one + _CLEARANCE >= _LEAST_VOXELS * step]
    sizes = sizes or [min((one for one in STOCK if one >= _LEAST_VOXELS * step), default=4 * step)]
    counts, bare = dict.fromkeys(sizes, 0), 0
    for axis in range(3):
        others = [k for k in range(3) if k != axis]
        across, along = (pairwise(cuts[k]) for k in others)
        for layer, spans in product(
            cuts[axis][1 - int(on_fold[axis]) : -1], product(across, along)
        ):
            joint = _Joint(voxels, room, layout, axis, layer, spans, on_fold[others])
            copies = 2 if voxels.folded[axis] and layer else 1
            for region in joint.regions():
                for size in sizes:
                    if drilled := joint.drill(region, size, drains):
                        counts[size] += drilled * copies
                        break
                else:
                    bare += copies * joint.images(region)
    pins = tuple(PinsReport(size, _LENGTH * size, count) for size, count in counts.items() if count)
    return Pinning(voxels, pins, bare)


class _Joint:
    """The face that two pieces share. Its arrays have the cut's axis first."""

    def __init__(
        self,
        voxels: Voxels,
        room: Voxels,
        layout: Layout,
        axis: int,
        layer: int,
        spans: Sequence[tuple[int, int]],
        on_fold: NDArray[np.bool_],
    ) -> None:
        window = (slice(None), *(slice(*span) for span in spans))
        self._field = np.moveaxis(voxels.field, axis, 0)[window]
        self._room = np.moveaxis(room.field, axis, 0)[window]
        self._voxels, self._axis, self._wall = voxels, axis, max(layout.wall / voxels.step, 2)
        self._starts = np.array([start for start, _ in spans])
        self._plane = max(layer - 0.5, 0)
        self._is_mirrored = np.delete(voxels.folded, axis)
        # Where the face runs on through a mirror plane, and is not cut there.
        self._runs_on = self._is_mirrored & (self._starts == 0) & ~on_fold
        self._contact = (self._field[max(layer - 1, 0) : layer + 1] < 0).all(axis=0)

    def regions(self) -> list[NDArray[np.bool_]]:
        """The patches of contact that are large enough to matter."""
        labels, _ = scipy.ndimage.label(self._contact)
        large = np.flatnonzero(np.bincount(labels.ravel()) > (5 * self._wall) ** 2)
        return [labels == number for number in large if number]

    def images(self, region: NDArray[np.bool_]) -> int:
        """How many such patches the whole has in this cut."""
        touches = np.array([region[0].any(), region[:, 0].any()]) & self._runs_on
        return int(2 ** (self._is_mirrored & ~touches).sum())

    def drill(self, region: NDArray[np.bool_], diameter: float, drains: Points) -> int:
        """Returns how many pins the whole gains in this cut."""
        step = self._voxels.step
        radius, depth = (diameter + _CLEARANCE) / 2 / step, (_LENGTH * diameter / 2 + _SPARE) / step
        outer, reach = radius + self._wall, depth + self._wall
        first, last = int(np.floor(self._plane - reach)), int(np.ceil(self._plane + reach))
        if (first < 0 and self._plane) or last >= len(self._field):
            return 0
        through = (self._room[max(first, 0) : last + 1] < 0).all(axis=0)
        edged = np.pad(through, [(0 if runs else 1, 1) for runs in self._runs_on])
        clear = scipy.ndimage.distance_transform_edt(edged)[
            tuple(slice(1 - runs, -1) for runs in self._runs_on.astype(int))
        ]
        # In a cavity, the boss must grow out of the wall.
        places = np.argwhere(
            (clear >= outer + 0.5) & (scipy.ndimage.distance_transform_edt(~region) < outer - 0.6)
        )
        is_off_fold = (places > 0) | ~self._runs_on
        places = places[~(self._runs_on & is_off_fold & (places < outer)).any(axis=1)]
        places = places[self._clear_of(drains, places, 2 * reach)]
        drilled = in_patch = 0
        away = np.argwhere(region).mean(axis=0) * ~(self._runs_on & (self.images(region) < 4))
        while len(places) and in_patch < 2:
            # Far apart, but not at the very edge.
            comfort = np.minimum(clear[tuple(places.T)] / (2 * outer), 1)
            away = places[((np.linalg.norm(places - away, axis=1) + 1) * comfort**2).argmax()]
            self._stamp(away, radius, depth)
            images = int(2 ** (self._is_mirrored & ((away > 0) | ~self._runs_on)).sum())
            drilled, in_patch = drilled + images, in_patch + max(images // self.images(region), 1)
            places = places[np.linalg.norm(places - away, axis=1) >= 3 * outer]
        return drilled

    def _clear_of(self, drains: Points, places: NDArray[Any], gap: float) -> NDArray[np.bool_]:
        """A boss must not stop a drain hole, which runs along z."""
        points = np.insert((places + self._starts).astype(float), self._axis, self._plane, axis=1)
        gaps = np.linalg.norm(points[:, None, :2] - self._voxels.in_voxels(drains)[:, :2], axis=2)
        return np.asarray((gaps > gap).all(axis=1))

    def _stamp(self, place: NDArray[Any], radius: float, depth: float) -> None:
        """The hole and its boss. `room` loses the hole too, so that later pins keep off it."""
        centre, half = np.array([self._plane, *place]), np.array([depth, radius, radius])
        low = np.maximum(centre - half - self._wall - 1, 0).astype(int)
        high = np.minimum(centre + half + self._wall + 3, self._field.shape).astype(int)
        window = tuple(map(slice, low, high))
        along, u, v = (axis - at for axis, at in zip(np.ogrid[window], centre, strict=True))
        gap = np.maximum(np.hypot(u, v) - radius, np.abs(along) - depth)
        hole, boss = (
            np.floor(np.clip(one * UNIT, INSIDE, OUTSIDE)).astype(np.int8)
            for one in (-gap, gap - self._wall)
        )
        self._field[window] = np.maximum(np.minimum(self._field[window], boss), hole)
        self._room[window] = np.maximum(self._room[window], hole)
