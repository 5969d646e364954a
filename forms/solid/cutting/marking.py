"""Finishing each part: its holes, its number, and the lines that show where the next one goes."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import Point, Polygon
from shapely.geometry.base import BaseGeometry

from .dowels import SHOWN, holding, shows_on
from .islands import BRIDGE, bridge
from .lettering import label
from .parts import Dowel, Line, Part, Placing, lines_of, merged, polygons_of

_LETTERS = 2.0, 6.0  # mm, the least and the greatest height


def parts_of(
    sections: Sequence[BaseGeometry], stack: Sequence[Sequence[Polygon]], dowels: Sequence[Dowel]
) -> tuple[list[Part], int]:
    """All parts from the bottom up, and how many of them carry their number on a tag."""
    near = [[d for d in dowels if d.first <= k + 1 <= d.last] for k in range(len(stack))]
    placings = [
        [_placing(shape, k, stack, near[k]) for shape in shapes] for k, shapes in enumerate(stack)
    ]
    parts, tags = [], 0
    for k, shapes in enumerate(stack):
        holes = [Point(one.x, one.y).buffer(one.diameter / 2, quad_segs=8) for one in near[k]]
        is_top, taken = k + 1 == len(stack), list[BaseGeometry](shapes)
        following = [] if is_top else list(zip(stack[k + 1], placings[k + 1], strict=True))
        guides = [shape.boundary for shape, way in following if way != "dowels"]
        for index, shape in enumerate(shapes):
            name = f"{k + 1}" + f"-{index + 1}" * (len(shapes) > 1)
            own = [hole for hole in holes if shape.intersects(hole)]
            drilled = polygons_of(shape.difference(merged(own)))[0] if own else shape
            hidden = Polygon() if is_top else sections[k + 1]
            engraving = _engraving(name, drilled.simplify(0.2), hidden.simplify(0.2))
            if engraving is None:
                tag, engraving = _tag(name, shape, taken)
                drilled, tags = polygons_of(drilled.union(tag))[0], tags + 1
                taken.append(tag)
            # Where the section's own edge crosses the part, a bridge is to be cut off.
            edges = list[BaseGeometry](guides)
            if (
                drilled.area + sum(one.area for one in own)
                > 1e-3 + shape.intersection(sections[k]).area
            ):
                edges.append(sections[k].boundary)
            inner = drilled.buffer(-0.05, quad_segs=1) if edges else drilled
            scores = [line for edge in edges for line in lines_of(edge.intersection(inner))]
            parts.append(
                Part(name, k + 1, drilled, scores, engraving, placings[k][index], len(own))
            )
    return parts, tags


def _placing(
    shape: Polygon, k: int, stack: Sequence[Sequence[Polygon]], near: Sequence[Dowel]
) -> Placing:
    if k == 0:
        return "base"
    held = holding(near, k + 1, shape)
    if held >= 2:
        return "dowels"
    if shows_on(shape, stack[k - 1]):
        return "outline"
    if any(other is not shape and shapely.dwithin(shape, other, 1e-3) for other in stack[k]):
        return "seam"
    if held:
        return "dowels"
    # A ring that flares outward hides the one below, but the edge of its hole is scored there.
    shown = shapely.length(shapely.intersection(shape.boundary, stack[k - 1])).sum()
    return "outline" if shown >= SHOWN * shape.exterior.length else "eye"


def _engraving(name: str, shape: BaseGeometry, cover: BaseGeometry) -> list[Line] | None:
    """As large as fits, and under the next slice if it can be. None if there is no room."""
    strokes = label(name)
    reach = 1.1 * float(np.hypot(*np.vstack(strokes).max(axis=0)))
    for region in (shape.intersection(cover), shape):
        if pieces := polygons_of(region):
            tolerance = max(0.2, np.sqrt(pieces[0].area) / 40)
            middle, edge = shapely.get_coordinates(
                shapely.maximum_inscribed_circle(pieces[0], tolerance)
            )
            if (height := min(np.linalg.norm(edge - middle) / reach, _LETTERS[1])) >= _LETTERS[0]:
                return [middle + height * stroke for stroke in strokes]
    return None


def _tag(
    name: str, shape: Polygon, taken: Sequence[BaseGeometry]
) -> tuple[BaseGeometry, list[Line]]:
    """A plate for the number, on a bridge, in the free place that is nearest to the part."""
    strokes = [_LETTERS[0] * 1.25 * stroke for stroke in label(name)]
    half = np.vstack(strokes).max(axis=0) + 1
    clear = float(np.hypot(*half)) + BRIDGE
    rim = shapely.get_coordinates(merged(taken).buffer(clear, quad_segs=4).segmentize(clear))
    gaps = shapely.distance(shapely.points(rim), shape).round(0)
    inward = np.hypot(*(rim - shapely.get_coordinates(shape.centroid)).T)
    middle = rim[np.lexsort([inward, gaps])[0]]
    plate = shapely.box(*(middle - half), *(middle + half))
    return plate.union(bridge(plate, shape)), [middle + stroke for stroke in strokes]
