"""What is measured on a solid. docs/making.md describes each figure."""

from dataclasses import dataclass

Triple = tuple[float, float, float]  # along x, y and z


@dataclass(frozen=True)
class PhysicalMeasures:
    """What a search's physical rules can bound. Width, depth and height run along x, y and z."""

    width_mm: float
    depth_mm: float
    height_mm: float
    volume_mm3: float
    thinnest_neck_mm: float


@dataclass(frozen=True)
class WeakNeck:
    """A neck that may snap."""

    thickness_mm: float  # its diameter, or its wall if it is a tube
    place_mm: Triple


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
    pieces: int
    slices: int
    warnings: tuple[str, ...]
