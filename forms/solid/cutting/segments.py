"""Cutting a slice into segments, which nest more closely than rings and may be all that fits.

Seams are staggered from one slice to the next, as in brickwork.
"""

import numpy as np
import shapely
from shapely import Polygon

from .parts import Line, merged, polygons_of, turned

_LARGE = 1 / 8  # of the sheet's shorter side: a narrower part nests well as it is
_CHIP = 0.03  # of a part's area: less is not left as a segment of its own
_SLACK = 0.94  # of the sheet, so that the nesting's lanes and a tag still leave room
TURNS = np.arange(0, 360, 15)


def segments_of(
    shape: Polygon, count: int, number: int, room: tuple[float, float] | None
) -> list[Polygon]:
    """That many sectors if it is large, cut again until each fits. `number` is its slice's."""
    is_odd = number % 2
    pieces = [shape]
    if count > 1 and (room is None or min(_sides(shape)) > _LARGE * min(room)):
        middle = shapely.get_coordinates(shape.centroid)[0]
        reach = np.array([[3 * shape.length, 0]])
        ends = [turned(reach, (k + is_odd) * 180 / count) for k in range(2 * count + 1)]
        wedges = [np.vstack([[0, 0], *ends[2 * k : 2 * k + 3]]) + middle for k in range(count)]
        pieces = _split(shape, wedges)
    return (
        pieces
        if room is None
        else [one for piece in pieces for one in _fitting(piece, is_odd, room)]
    )


def fits(shape: Polygon, room: tuple[float, float]) -> bool:
    hull = shapely.get_coordinates(shape.convex_hull)
    return any((np.ptp(turned(hull, turn), axis=0) <= room).all() for turn in TURNS[:12])


def _fitting(shape: Polygon, is_odd: int, room: tuple[float, float]) -> list[Polygon]:
    if fits(shape, (_SLACK * room[0], _SLACK * room[1])):
        return [shape]
    a, b, c, d = shapely.get_coordinates(shapely.oriented_envelope(shape))[:4]
    if np.linalg.norm(b - a) < np.linalg.norm(c - b):
        a, b, c, d = b, c, d, a
    along, across = b - a, d - a
    start = a + (0.44 + 0.12 * is_odd) * along - across
    halves = [
        np.array([start, start + way, start + way + 3 * across, start + 3 * across])
        for way in (along, -along)
    ]
    pieces = _split(shape, halves)
    if len(pieces) == 1:  # all but one of them were chips
        pieces = _split(shape, halves, 0)
    return [one for piece in pieces for one in _fitting(piece, is_odd, room)]


def _split(shape: Polygon, regions: list[Line], chip: float = _CHIP) -> list[Polygon]:
    """A seam that only clips a lobe leaves the chip on the piece across it."""
    pieces = [one for region in regions for one in polygons_of(shape.intersection(Polygon(region)))]
    least = min(chip * shape.area / len(regions), max(one.area for one in pieces))
    kept, chips = ([one for one in pieces if (one.area >= least) == way] for way in (True, False))
    while chips:
        gaps = shapely.distance(np.array(chips)[:, None], kept)
        which, host = np.unravel_index(gaps.argmin(), gaps.shape)
        # A seam's two sides differ in their last bits, so the chip grows by a hair to join.
        kept[host], *rest = polygons_of(merged([kept[host], chips.pop(which).buffer(1e-6, 1)]))
        kept += rest
    return kept


def _sides(shape: Polygon) -> tuple[float, float]:
    left, bottom, right, top = shape.bounds
    return right - left, top - bottom
