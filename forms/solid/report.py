"""What is measured on a solid. docs/making.md describes each figure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Triple = tuple[float, float, float]  # along x, y and z


def triple(values: ArrayLike, digits: int) -> Triple:
    x, y, z = (round(value, digits) + 0.0 for value in np.asarray(values).tolist())  # never -0.0
    return x, y, z


@dataclass(frozen=True)
class PhysicalMeasures:
    """What a search's physical rules can bound. Width, depth and height run along x, y and z."""

    width_mm: float
    depth_mm: float
    height_mm: float
    volume_mm3: float
    thinnest_neck_mm: float
    overhang: float = 0.0  # the share of the surface that needs support


@dataclass(frozen=True)
class WeakNeck:
    """A neck that may snap."""

    thickness_mm: float  # its diameter, or its wall if it is a tube
    place_mm: Triple


@dataclass(frozen=True)
class PinsReport:
    """Pins or dowels of one diameter."""

    diameter_mm: float
    length_mm: float  # of each pin, or of a dowel on average
    count: int


@dataclass(frozen=True, kw_only=True)
class PieceReport:
    """A piece as its file has it."""

    name: str
    size_mm: Triple
    bodies: int
    lies_on: str  # the side that is on the bed, named as the whole stands
    overhang: float
    to_whole: tuple[tuple[float, ...], ...]  # (3, 4) takes its points to their place in the whole


@dataclass(frozen=True, kw_only=True)
class CuttingReport:
    """Slices as their sheets have them."""

    parts: int
    sheets: int
    sheet_mm: tuple[float, float]
    used: float  # the share of all sheets that becomes parts
    used_by_sheet: tuple[float, ...]
    segments: int
    placed_by: dict[str, int]  # how many parts are placed in each way
    bridges: int
    dowels: tuple[PinsReport, ...]


@dataclass(frozen=True, kw_only=True)
class SolidReport:
    """The finished object's figures. `dataclasses.asdict` gives the documented JSON."""

    size_mm: Triple
    volume_mm3: float
    thinnest_neck_mm: float
    thinnest_wall_mm: float
    weak_necks: tuple[WeakNeck, ...]
    detail_mm: float
    min_wall_mm: float
    triangles: int
    drain_holes_mm: tuple[Triple, ...]
    weight_kg: dict[str, float]  # in each material
    shell_mm: float | None
    capacity_mm3: float | None  # the water that a shell with a floor holds
    overhang: float
    has_foot: bool  # one was added, since it would stand on a point
    pieces: int
    piece_list: tuple[PieceReport, ...]
    pins: tuple[PinsReport, ...]
    slices: int
    cutting: CuttingReport | None
    warnings: tuple[str, ...]
