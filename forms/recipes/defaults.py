"""The levels and ranges that a new study starts with, tuned by looking at contact sheets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..geometry.boundary import Boundary
from ..geometry.cage import Axis, Cage
from .dials import Dials
from .element_plans import element_ranges
from .ornate import ornate_dials, ornate_ranges
from .space import Space
from .weights import MAX_LEVELS

_QUADS = 400_000
_LEAST_FOR_ELEMENTS = 6  # levels, which their mouldings and motifs need

# A range is crispness × _CRISP ± taper × _WIDTH. Both tables run over the cube's levels: early
# levels shape the form, and late ones would only print their grid on it.
_WIDTH = np.array([0.8, 0.6, 0.8, 1.5, 2.5, 1.2, 0.0])
_CRISP = np.array([0.0, 0.0, 0.0, -1.0, -2.0, 0.0, 0.0])
_TAPER = (1.7, 2.0, 1.55, 0.8, 0.3, 0.08, 0.02, 0.008)
_CRISPNESS = (0.6, 0.7, 0.7, 0.55, 0.35, 0.15, 0.0, 0.0)


@dataclass(frozen=True)
class _Style:
    """How a cage departs from the cube."""

    head_start: float = 0.0  # how many levels into the tables its first level lies
    boldness: tuple[float, ...] = ()  # scales the first levels; below 1, the cage keeps its shape
    swell: float = 0.0  # leans extrusions outward, so that slender parts do not pinch
    boundary: Boundary = Boundary.FREE
    stops: tuple[float, ...] = (0.0,)


_STYLES = {
    "cube": _Style(),
    "tetrahedron": _Style(boldness=(0.8, 0.9)),
    "octahedron": _Style(),
    "dodecahedron": _Style(0.5, (1.0, 1.15, 1.2)),
    "icosahedron": _Style(0.5, (1.0, 1.15, 1.2)),
    "column": _Style(0.7, (0.16, 0.7, 1.45, 1.2), 0.14, Boundary.FIXED, (0.1, 0.5, 0.9)),
    "torus": _Style(0.7, (0.4, 0.95, 1.3)),
    "panel": _Style(0.2, (0.35, 0.75, 1.1), 0.0, Boundary.FIXED),
}


def default_levels(cage: Cage) -> int:
    """The count that comes nearest to 400,000 quads."""
    shown = len(cage.element.places) if isinstance(cage.element, Tile) else 1  # as a wall
    levels = 1 + round(np.log2(_QUADS / shown / cage.quads_after(1)) / 2)
    return int(np.clip(levels, _LEAST_FOR_ELEMENTS if cage.element else 1, MAX_LEVELS))


def default_space(
    cage: Cage,
    levels: int | None = None,
    boundary: Boundary | None = None,
    sets: int | None = None,
    axis: Axis | None = None,
    *,
    ornament: bool,
) -> Space:
    """Ranges for any cage and level count. What is not given follows the cage.

    Without `ornament` they are the experiment's: one rule, with tapering ranges on every level.
    """
    style = _style_of(cage)
    stops = style.stops
    if cage.zones is not None and sets is None and axis is None:
        stops = (0.0,) * len(cage.zones.names)
    if sets is None and axis is not None and len(stops) == 1:
        sets = 3
    if sets is not None and sets != len(stops):
        stops = tuple(np.linspace(0, 1, sets).round(3).tolist())
    usual = default_levels(cage)
    levels = levels or usual
    along = (axis or cage.up) if len(set(stops)) > 1 else None
    if cage.element is not None:
        low, high, dials = element_ranges(cage, levels, len(stops), along is None)
        dials = dials if ornament else Dials.named(len(stops))
        return Space(cage, low, high, style.boundary, along, stops, dials)
    ranges = ornate_ranges(cage, levels, usual) if ornament else _ranges(style, levels)
    dials = ornate_dials(cage, levels, usual, len(stops)) if ornament else Dials.named(len(stops))
    low, high = (np.repeat(bound[None], len(stops), axis=0) for bound in ranges)
    return Space(cage, low, high, boundary or style.boundary, along, stops, dials)


def _style_of(cage: Cage) -> _Style:
    if cage.name is not None:
        return _STYLES[cage.name]
    finer_than_cube = np.log2(cage.quads_after(1) / 24) / 2
    return _Style(float(np.clip(0.75 * finer_than_cube, 0, 2.2)), (0.45, 1.0, 1.1), 0.15)


def _ranges(style: _Style, levels: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    position, table = np.arange(levels) + style.head_start, np.arange(len(_TAPER))
    taper = np.exp(np.interp(position, table, np.log(_TAPER)))
    boldness = np.array([*style.boldness, *[1.0] * levels])[:levels]
    centre = np.outer(np.interp(position, table, _CRISPNESS), _CRISP)
    width = np.outer(taper * boldness, _WIDTH)
    centre[:, :3] += style.swell * width[:, :3]
    # face_slide does nothing on the first level, so its byte goes to the second's face_blend.
    width[0, 5] = 0
    width[1:2, 6] = 0.6 * (taper * boldness)[1:2]
    return (centre - width).round(3), (centre + width).round(3)
