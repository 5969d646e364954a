"""A solid as a stack of sheets for a laser cutter. Each sheet is the section at its middle."""

from dataclasses import dataclass

import numpy as np
from skimage import measure  # which loads each function, and its part of SciPy, at the first use

from ..errors import VenustasError
from ..geometry.topology import Indices
from .holes import drill_core
from .layout import Layout
from .solid import MAX_SLICES, Outline
from .struts import Joining, join_bodies
from .thickness import Facets, Wall, thicken_under, thinnest_wall
from .voxels import OUTSIDE, Field, Voxels

_TOLERANCE = 0.1  # voxels by which an outline may stray when it is simplified
_MOST_WIDENINGS = 3  # a widened tip can hang on a strip that is narrow in its turn


@dataclass(frozen=True)
class Sheets:
    """Lengths are in mm."""

    thickness: float
    count: int
    bottom: float

    @property
    def middles(self) -> list[float]:
        return [self.bottom + (k + 0.5) * self.thickness for k in range(self.count)]


def sheets_for(layout: Layout, thickness: float) -> Sheets:
    """The stack whose height is nearest to the solid's, centred on it."""
    count = max(round(layout.sides[2] / thickness), 1)
    if count > MAX_SLICES:
        raise VenustasError(
            f"sheets of {thickness:g} mm make {count:,} slices and the limit is {MAX_SLICES:,}; "
            "use thicker ones"
        )
    return Sheets(thickness, count, float(layout.sides[2] - count * thickness) / 2)


def terraced(voxels: Voxels, sheets: Sheets) -> Voxels:
    """The stack as voxels: each layer repeats the section of the sheet that it lies in."""
    sections = np.stack([_section(voxels, height) for height in sheets.middles], axis=2)
    return _stacked(sections, voxels, sheets)


def sound_stack(
    voxels: Voxels, layout: Layout, sheets: Sheets, core: float | None
) -> tuple[Voxels, Joining, Wall]:
    """The stack, with loose parts tied on and narrow strips widened, and its narrowest strip.

    A neck can fall between two sections, and a section that grazes a part is narrower than it.
    """
    stack = terraced(voxels, sheets)
    if stack.field.min() >= 0:
        raise VenustasError("no slice holds any of the form; use thinner sheets")
    joining = join_bodies(stack, layout.wall, core)
    # A sheet takes in whatever was added to any of its layers.
    firsts = np.searchsorted(_sheet_of_layer(sheets, stack.step), np.arange(sheets.count))
    sections = np.minimum.reduceat(stack.field[:, :, 1:-1], firsts, axis=2)
    stack = _stacked(sections, stack, sheets)
    for passes_left in reversed(range(_MOST_WIDENINGS + 1)):
        edges = _cut_edges(stack, sheets)
        narrowest = thinnest_wall(stack, layout, edges)
        if narrowest.place is None or not passes_left:
            break
        thicken_under(stack, layout, edges)
        if core:
            drill_core(stack, core)
        stack = terraced(stack, sheets)
    return stack, joining, narrowest


def outlines_of(voxels: Voxels, sheets: Sheets) -> list[list[Outline]]:
    """Each sheet's outlines from the bottom up."""
    slices = []
    for height in sheets.middles:
        layer = Voxels(
            _section(voxels, height)[..., None], voxels.folded, voxels.origin, voxels.step
        )
        layer = layer.unfolded([0, 1])
        curves = _contours(layer.field[..., 0])
        curves = [measure.approximate_polygon(curve, _TOLERANCE) for curve in curves]
        slices.append([layer.origin[:2] + curve * layer.step for curve in curves if len(curve) > 3])
    return slices


def _cut_edges(stack: Voxels, sheets: Sheets) -> Facets:
    """The upright faces that the cutter makes in the stored part, about one for each voxel."""
    middles, areas = [np.empty((0, 3))], [np.empty((0, 3))]
    for height in sheets.middles:
        for curve in _contours(_section(stack, height)):
            plan = stack.origin[:2] + curve * stack.step
            points = np.column_stack([plan, np.full(len(plan), height)])
            middles.append((points[:-1] + points[1:]) / 2)
            areas.append(np.cross(np.diff(points, axis=0), [0, 0, sheets.thickness]))
    return Facets(np.vstack(middles), np.vstack(areas))


def _contours(section: Field) -> list[Outline]:
    """In voxels, counter-clockwise around material, which lies below zero."""
    return list(measure.find_contours(section + 0.5, 0.0))


def _section(voxels: Voxels, height: float) -> Field:
    layer, share = divmod(abs(height - voxels.origin[2]) / voxels.step, 1)
    pair = voxels.field[:, :, int(layer) :][:, :, :2]
    return np.asarray(np.rint(pair @ np.array([1 - share, share])), np.int8)


def _sheet_of_layer(sheets: Sheets, step: float) -> Indices:
    heights = np.arange(step / 2, sheets.count * sheets.thickness, step)
    return np.minimum(heights // sheets.thickness, sheets.count - 1).astype(np.int64)


def _stacked(sections: Field, like: Voxels, sheets: Sheets) -> Voxels:
    """Sections on the same plan as `like`, with one layer of air below and one above."""
    layers = sections.take(_sheet_of_layer(sheets, like.step), axis=2)
    field = np.pad(layers, [(0, 0), (0, 0), (1, 1)], constant_values=OUTSIDE)
    origin = np.array([*like.origin[:2], sheets.bottom - like.step / 2])
    return Voxels(field, like.folded & [True, True, False], origin, like.step)
