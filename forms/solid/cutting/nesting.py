"""Laying parts out on sheets.

Parts drop toward one end of a sheet, and come to rest on the skyline of those before them. Of a
few parts of different sizes, each in every turn and at every place, the one that shuts in the
least waste goes next. Large holes are filled in the same way.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from ...errors import VenustasError
from ...jit import kernel
from .parts import Part, Placement, Sheet, polygons_of
from .segments import TURNS

MARGIN = 2.0  # mm, along a sheet's edges
_GAP = 0.8  # mm, at least, between two cuts
_LANES = 100, 600  # the fewest and the most across a sheet
_LANES_ACROSS = 90  # a part of middling size, as the root of its area
# Where the parts that are tried lie, from the largest to the least; and those of a last try.
_RANKS = (0, 0.2, 0.5, 1), (0.3, 0.4, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.96, 0.98)
_PULL = 1.5  # toward the sheet's end, against waste
_FAVOUR = 0.7  # for larger parts, which are hard to place last
_WALL = 0.4  # of a part's size: a step in the skyline that high is a wall to hug
_USEFUL = 0.6  # of a part's size: a strip that wide beside it may yet be filled
Floats = NDArray[np.float32]


class _Profiles(NamedTuple):
    """For each of TURNS, a part's underside and top in each lane that it covers, from its axis."""

    lefts: NDArray[np.float64]  # where its first lane starts
    counts: NDArray[np.int64]  # of its lanes
    under: Floats  # (turns, lanes)
    over: Floats
    totals: Floats  # of `over`


class _Fit(NamedTuple):
    cost: float
    turn: int  # among TURNS
    lane: int
    height: float


def nest(
    parts: Sequence[Part],
    sides: tuple[float, float],
    kerf: float,
    progress: Callable[[float], None],
) -> list[Sheet]:
    parts = sorted(parts, key=lambda part: -part.outer_area)
    areas, pad = np.array([part.outer_area for part in parts]), (kerf + _GAP) / 2
    # Parts drop along y, so a wide sheet is filled standing on its end.
    edge, is_wide = MARGIN - _GAP / 2, sides[0] > sides[1]
    width, length = min(sides) - 2 * edge, max(sides) - 2 * edge
    lanes = int(np.clip(width / np.sqrt(np.median(areas)) * _LANES_ACROSS, *_LANES))
    step, waiting = width / lanes, list(range(len(parts)))

    @cache
    def profiles(index: int) -> _Profiles:
        return _profiles(parts[index].shape, pad, step)

    def fill(floor: Floats, ceiling: Floats, corner: NDArray[np.float64]) -> list[Placement]:
        """Drop parts between the two, whose first lane starts at `corner`."""
        placed, floor, most = list[Placement](), floor.copy(), np.inf
        while True:
            most = min(most, float(np.maximum(ceiling - floor, 0).sum()) * step)
            first = int(np.searchsorted(-areas[waiting], -most))
            if not (left := waiting[first:]):
                return placed
            for ranks in _RANKS:
                tried = dict.fromkeys(left[round(rank * (len(left) - 1))] for rank in ranks)
                fits = {k: _best_fit(profiles(k), floor, ceiling, areas[k], step) for k in tried}
                if found := {k: fit for k, fit in fits.items() if fit}:
                    break
            else:
                return placed
            index = min(found, key=lambda k: found[k].cost - _FAVOUR * np.log(areas[k]))
            (_, turn, lane, height), own = found[index], profiles(index)
            floor[lane : lane + own.counts[turn]] = height + own.over[turn, : own.counts[turn]]
            x, y = (corner + np.array([lane * step - own.lefts[turn], height])).tolist()
            placed.append(Placement(parts[index], int(TURNS[turn]), (x, y)))
            waiting.remove(index)
            inner = [one for hole in _holes(placed[-1], pad, step) for one in fill(*hole)]
            placed += inner
            if left[0] not in found:
                most = 0.97 * areas[left[0]]

    sheets = []
    while waiting:
        placed = fill(
            np.zeros(lanes, np.float32), np.full(lanes, length, np.float32), np.full(2, edge)
        )
        if not placed:
            raise VenustasError(f"part {parts[waiting[0]].name} fits no sheet; use a larger bed")
        if is_wide:
            placed = [
                Placement(one.part, (one.turn - 90) % 360, (one.shift[1], sides[1] - one.shift[0]))
                for one in placed
            ]
        sheets.append(Sheet(sides, placed))
        progress(1 - areas[waiting].sum() / areas.sum())
    # In the order in which they are needed, so that stacking can start before cutting ends.
    return sorted(sheets, key=lambda sheet: min(one.part.slice for one in sheet.placements))


def _profiles(shape: Polygon, pad: float, step: float) -> _Profiles:
    """With `pad` around it. No edge is longer than a lane is wide, so its ends bound it."""
    outline = Polygon(shape.exterior).simplify(0.1 * step)
    (rough,) = polygons_of(outline.buffer(1.04 * pad + 0.1 * step, quad_segs=3))
    ring = shapely.get_coordinates(rough.exterior.segmentize(0.7 * step))
    angles = np.radians(TURNS)[:, None]
    x = np.cos(angles) * ring[:, 0] - np.sin(angles) * ring[:, 1]
    y = (np.sin(angles) * ring[:, 0] + np.cos(angles) * ring[:, 1]).astype(np.float32)
    lefts = x.min(axis=1)
    lanes = ((x - lefts[:, None]) / step).astype(np.int64)
    counts = lanes.max(axis=1) + 1
    cells = lanes + counts.max() * np.arange(len(TURNS))[:, None]
    # Both ends of an edge count in the lanes of both.
    cells, y = (
        np.r_[cells, cells, cells].ravel(),
        np.r_[y, np.roll(y, 1, 1), np.roll(y, -1, 1)].ravel(),
    )
    under = np.full(len(TURNS) * counts.max(), np.inf, np.float32)
    over = -under
    np.minimum.at(under, cells, y)
    np.maximum.at(over, cells, y)
    under, over = under.reshape(len(TURNS), -1), over.reshape(len(TURNS), -1)
    totals = np.array([tops[:count].sum() for tops, count in zip(over, counts, strict=True)])
    return _Profiles(lefts, counts, under, over, totals)


def _best_fit(
    profiles: _Profiles, floor: Floats, ceiling: Floats, area: float, step: float
) -> _Fit | None:
    slivers = _slivers(floor > floor.min() + _WALL * area**0.5, area**0.5 / step)
    fit = _Fit(*_cheapest(*profiles[1:], floor, ceiling, slivers, area, np.float32(step)))
    return fit if fit.cost < np.inf else None


@kernel
def _cheapest(
    counts: NDArray[np.int64],
    under: Floats,
    over: Floats,
    totals: Floats,
    floor: Floats,
    ceiling: Floats,
    slivers: NDArray[np.float64],
    area: float,
    step: np.float32,
) -> tuple[float, int, int, float]:
    """Drop a part in every turn and at every lane. The cost is infinite if it fits nowhere."""
    best, lowest, size = (np.inf, 0, 0, 0.0), floor.min(), np.sqrt(area)
    sums, heights = np.zeros(len(floor) + 1, np.float32), np.empty_like(floor)
    for lane in range(len(floor)):
        sums[lane + 1] = sums[lane] + floor[lane]
    for turn in range(len(counts)):
        count = counts[turn]
        places, top = len(floor) - count + 1, over[turn, :count].max()
        heights[:] = -np.inf
        for k in range(count):
            below, low = floor[k:], under[turn, k]
            for lane in range(places):
                heights[lane] = max(heights[lane], below[lane] - low)
        for lane in range(places):
            height = heights[lane]
            covered = np.float32(count) * height + totals[turn] - sums[lane + count] + sums[lane]
            cost = covered * step / area + np.float32(_PULL) * (height + top - lowest) / size
            cost += slivers[0, lane] + slivers[1, lane + count - 1]
            if cost < best[0]:
                for k in range(count):
                    if height > ceiling[lane + k] - over[turn, k]:
                        break
                else:
                    best = (cost, turn, lane, float(height))
    return best


def _slivers(is_wall: NDArray[np.bool_], size: float) -> NDArray[np.float64]:
    """(2, lanes) the strip that a part starting or ending there wastes, up to the next wall.

    A strip that is wide enough for another such part costs less.
    """
    lanes = np.arange(len(is_wall))
    before, after = (
        (lanes - np.maximum.accumulate(np.where(walls, lanes + 1, 0))).clip(0) / size
        for walls in (is_wall, is_wall[::-1])
    )
    gaps = 0, _USEFUL, 1.4 * _USEFUL
    return np.asarray(np.interp([before, after[::-1]], gaps, (0, _USEFUL, _USEFUL / 3)))


def _holes(
    placed: Placement, pad: float, step: float
) -> list[tuple[Floats, Floats, NDArray[np.float64]]]:
    """The floor, the ceiling and the corner of the room in each of a part's large holes."""
    rooms = []
    for ring in placed.part.shape.interiors:
        if ring.length < 30 * step:
            continue
        hole = Polygon(placed.moved(shapely.get_coordinates(ring)))
        for room in polygons_of(hole.buffer(-1.04 * pad - 0.3 * step).simplify(0.2 * step))[:1]:
            left, bottom, right, top = room.bounds
            starts = np.arange(left, right - step, step)
            lanes = [shapely.box(x, bottom - 1, x + step, top + 1) for x in starts.tolist()]
            if not lanes:
                continue
            spans = np.array([_span(walls) for walls in shapely.difference(lanes, room)], "f4")
            rooms.append((spans[:, 0].copy(), spans[:, 1].copy(), np.array([left, 0])))
    return rooms


def _span(walls: Polygon) -> tuple[float, float]:
    """The longest clear stretch of a lane, between the walls that cross it."""
    bounds = shapely.bounds(shapely.get_parts(walls))
    bounds = bounds[bounds[:, 1].argsort()]
    lows, highs = np.maximum.accumulate(bounds[:, 3]), np.r_[bounds[1:, 1], bounds[-1, 1]]
    clearest = int((highs - lows).argmax())
    return lows[clearest], highs[clearest]
