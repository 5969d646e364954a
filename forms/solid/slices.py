"""A solid as a stack of sheets for a laser cutter. Each sheet is the section at its middle."""

from dataclasses import dataclass

import numpy as np
from skimage.measure import approximate_polygon, find_contours

from ..errors import VenustasError
from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .holes import drill_core
from .layout import Layout
from .solid import MAX_FILES, Outline
from .struts import Joining, join_bodies
from .thickness import Facets, thicken_under
from .voxels import OUTSIDE, Field, Voxels

_TOLERANCE = 0.1  # voxels by which an outline may stray when it is simplified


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
    if count > MAX_FILES:
        raise VenustasError(
            f"sheets of {thickness:g} mm make {count:,} slices and the limit is {MAX_FILES:,}; "
            "use thicker ones"
        )
    return Sheets(thickness, count, float(layout.sides[2] - count * thickness) / 2)


def terraced(voxels: Voxels, sheets: Sheets) -> Voxels:
    """The stack as voxels: each layer repeats the section of the sheet that it lies in."""
    sections = np.stack([_section(voxels, height) for height in sheets.middles], axis=2)
    return _stacked(sections, voxels, sheets)


def sound_stack(
    voxels: Voxels, layout: Layout, sheets: Sheets, core: float | None
) -> tuple[Voxels, Joining]:
    """The stack, with loose parts tied on and narrow strips widened.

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
    thicken_under(stack, layout, cut_edges(stack, sheets))
    if core:
        drill_core(stack, core)
    return terraced(stack, sheets), joining


def outlines_of(voxels: Voxels, sheets: Sheets) -> list[list[Outline]]:
    """Each sheet's outlines from the bottom up, counter-clockwise around material."""
    slices = []
    for height in sheets.middles:
        layer = Voxels(
            _section(voxels, height)[..., None], voxels.folded, voxels.origin, voxels.step
        )
        layer = layer.unfolded([0, 1])
        curves = find_contours(layer.field[..., 0] + 0.5, 0.0)
        curves = [approximate_polygon(curve, _TOLERANCE) for curve in curves]
        slices.append([layer.origin[:2] + curve * layer.step for curve in curves if len(curve) > 3])
    return slices


def cut_edges(stack: Voxels, sheets: Sheets) -> Facets:
    """The upright faces that the cutter makes, one for each segment of an outline."""
    middles: list[Points] = []
    areas: list[Points] = []
    for height, outlines in zip(sheets.middles, outlines_of(stack, sheets), strict=True):
        for outline in outlines:
            points = np.column_stack([outline, np.full(len(outline), height)])
            along = np.diff(points, axis=0)
            # Long segments are split, so that no ray stands for more than a voxel of outline.
            parts = np.ceil(np.linalg.norm(along, axis=1) / stack.step).astype(int)
            steps = np.repeat(along / np.maximum(parts, 1)[:, None], parts, axis=0)
            middles.append(points[0] + steps.cumsum(axis=0) - steps / 2)
            areas.append(np.cross(steps, [0, 0, sheets.thickness]))
    return Facets(np.vstack(middles), np.vstack(areas))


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
