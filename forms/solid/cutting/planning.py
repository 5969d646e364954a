"""The steps from a solid's slices to its sheets, in order."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely
from shapely import Polygon

from ...errors import VenustasError
from ..options import STOCK, SolidOptions, stock_diameter
from ..solid import MAX_FILES, Outline
from .dowels import PIN, dowels_for
from .islands import Slice, slices_of
from .marking import parts_of
from .nesting import MARGIN, nest
from .parts import CuttingPlan, Part, Placement, Sheet
from .segments import segments_of

_AIM = 0.635  # of the sheets in a trial, whose parts are more varied than a whole column's
_LOWER_AIM = 0.25  # for other forms, whose slices have many islands as it is
_SLENDER = 2.5  # a column is at least this many times as high as wide
_COUNTS = 1, 2, 3, 4, 6, 8  # of segments, tried in this order
_TRIAL_SHEETS, _TRIAL_SLICES = 6, (16, 60)  # a trial fills about so many, from so many
_NOISE = 0.03  # of a trial. Short of the aim, more segments win unless they do worse by more
_FEW_SHEETS = 3  # segments are not worth their seams for so few
_BORDER = 2.0  # mm around a slice that has a sheet to itself


def plan_cutting(
    outlines: Sequence[Sequence[Outline]],
    options: SolidOptions,
    wall: float,
    progress: Callable[[float], None],
) -> CuttingPlan:
    assert options.sheet is not None
    slices, kerf = slices_of(outlines), options.kerf or 0.0
    sections = [one.section for one in slices]
    sides = (options.bed[0], options.bed[1]) if options.bed else None
    if sides and (area := shapely.area(sections).sum()) > MAX_FILES * sides[0] * sides[1]:
        raise VenustasError(
            f"the slices cover {area / 1e6:,.0f} m², which takes over {MAX_FILES:,} sheets; "
            "use a larger bed or thicker sheets"
        )
    is_column = len(slices) * options.sheet > _SLENDER * np.ptp(shapely.bounds(sections))
    aim = _AIM if is_column else _LOWER_AIM
    count = options.segments or (_segment_count(slices, sides, kerf, aim) if sides else 1)
    stack = [_shapes(one, k, count, sides, kerf) for k, one in enumerate(slices)]
    progress(0.15)

    diameter = options.dowel
    if diameter is None:
        thick = np.median(2 * shapely.area(sections) / shapely.length(sections))
        diameter = max(stock_diameter(min(thick / 6, max(options.sheet, 4))), _cuttable(kerf))
    pin = min(max(PIN, _cuttable(kerf)), diameter)
    dowels = (
        dowels_for(sections, stack, (diameter, pin), wall, everywhere=bool(sides or options.dowel))
        if diameter
        else []
    )
    progress(0.25)
    parts, tags = parts_of(sections, stack, dowels)
    progress(0.4)
    if sides:
        sheets = nest(parts, sides, kerf, lambda done: progress(0.4 + 0.6 * done))
    else:
        sheets = _one_each(parts, len(slices), kerf)
    bridges = tags + sum(one.bridges for one in slices)
    return CuttingPlan(sheets, bool(sides), options.sheet, kerf, count, dowels, bridges)


def _cuttable(kerf: float) -> float:
    """The thinnest pin or dowel whose hole is at least twice as wide as the cut."""
    return min((one for one in (PIN, *STOCK) if one >= 2 * kerf), default=2 * kerf)


def _shapes(
    one: Slice, number: int, count: int, sides: tuple[float, float] | None, kerf: float
) -> list[Polygon]:
    room = sides and (sides[0] - 2 * MARGIN - kerf, sides[1] - 2 * MARGIN - kerf)
    return [piece for shape in one.shapes for piece in segments_of(shape, count, number, room)]


def _segment_count(
    slices: Sequence[Slice], sides: tuple[float, float], kerf: float, aim: float
) -> int:
    """The fewest segments that use the sheets well, judged by nesting some of the slices."""
    if sum(one.section.area for one in slices) < _FEW_SHEETS * _AIM * sides[0] * sides[1]:
        return 1
    filling = np.mean([one.section.area for one in slices]) / (sides[0] * sides[1])
    tried = min(len(slices), int(np.clip(_TRIAL_SHEETS / filling, *_TRIAL_SLICES)))
    some = ((np.arange(tried) + 0.5) * len(slices) / tried).astype(int)
    best, most, fewer = 1, 0.0, 0
    for count in _COUNTS:
        shapes = [shape for k in some for shape in _shapes(slices[k], k, count, sides, kerf)]
        parts = [Part("", 0, shape, [], [], "base", 0) for shape in shapes]
        shares = sorted(sheet.used for sheet in nest(parts, sides, kerf, lambda _: None))
        used = float(np.mean(shares[1:] or shares))  # the emptiest is only the trial's remainder
        if used >= aim:
            return count
        if used > most - _NOISE and len(shapes) > fewer:
            best, most, fewer = count, max(used, most), len(shapes)
    return best


def _one_each(parts: Sequence[Part], slices: int, kerf: float) -> list[Sheet]:
    bounds = np.abs(shapely.bounds([part.shape for part in parts])).reshape(-1, 2)
    x, y = (bounds.max(axis=0) + _BORDER + kerf / 2).round(3).tolist()
    sheets = [Sheet((2 * x, 2 * y), []) for _ in range(slices)]
    for part in parts:
        sheets[part.slice - 1].placements.append(Placement(part, 0.0, (x, y)))
    return sheets
