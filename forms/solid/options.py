"""The options for making a form into an object."""

import re
from dataclasses import dataclass

from ..errors import VenustasError

MILLIMETRES = {"": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
_SHORTEST, _LONGEST = 1e-3, 1e6  # mm
# A thinner wall leaks. A thicker hollow is beyond distance.MAX_DEPTH, and a shell takes hours.
_WALL_VOXELS = {"hollow": (2, 176), "shell": (2, 40)}
_CORE_VOXELS = 3
_MOST_SEGMENTS, _MOST_KERF = 12, 10.0
_SMALLEST_SHEET = 50.0  # mm
STOCK = (1.75, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0)  # diameters in mm: filament, and then dowels


def parse_length(text: str, *, may_be_zero: bool = False) -> float:
    """The millimetres in "200mm", "20cm", "3m", "8in" or "200"."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    if match is None or match[2] not in MILLIMETRES:
        raise VenustasError(f"{text!r} is not a length; write it like 200mm, 20cm, 3m or 8in")
    length = float(match[1]) * MILLIMETRES[match[2]]
    if not (_SHORTEST <= length <= _LONGEST or (may_be_zero and length == 0)):
        raise VenustasError(f"a length must be from {_SHORTEST:g} mm to 1 km, not {length:g} mm")
    return length


def stock_diameter(most: float) -> float:
    """The thickest pin or dowel that is sold, up to that diameter, or else the thinnest."""
    return max((one for one in STOCK if one <= most), default=STOCK[0])


@dataclass(frozen=True, kw_only=True)
class SolidOptions:
    """Lengths in millimetres. `detail` and `min_wall` follow the size unless they are given."""

    size: float | None = None  # the longest side; without it, one unit of the cage is 1 mm
    detail: float | None = None  # the side of a voxel
    min_wall: float | None = None  # thinner parts are thickened to this
    foot: float | None = None  # how much of the bottom is flattened away
    hollow: float | None = None  # the wall around a cavity, which gets drain holes
    shell: float | None = None  # an even wall along the surface, whose rims stay open
    bed: tuple[float, ...] | None = None  # the box that each piece must fit, or a sheet's sides
    core: float | None = None  # the diameter of a hole along the upright axis
    sheet: float | None = None  # the thickness of stacked slices
    stands: bool = False  # it gets a foot if it would stand on a point
    pins: bool = False  # holes for them, between pieces
    dowel: float | None = None  # the diameter of pins or dowels; 0 is none
    kerf: float | None = None  # the width of a cut through a sheet
    segments: int | None = None  # of each large slice

    def __post_init__(self) -> None:
        if self.sheet:
            self._check_slices()
        else:
            self._check_pieces()
        self._check_hollow(self.min_wall or 0)
        if self.shell and self.hollow:
            raise VenustasError("a shell is open and a hollow is closed; leave one of the two out")
        if self.shell and self.shell < (self.min_wall or 0):
            raise VenustasError(
                f"shell ({self.shell:g} mm) is thinner than min-wall ({self.min_wall:g} mm); "
                "raise the one or lower the other"
            )
        if self.size is not None:
            self.check_against(self.size)

    def check_against(self, size: float) -> None:
        """Refuse lengths that make no sense on an object whose longest side is `size`."""
        shares = {"detail": 20, "min_wall": 10, "foot": 2, "hollow": 4, "core": 2, "sheet": 2}
        shares |= {"shell": 10, "dowel": 5}
        for name, share in shares.items():
            if (length := getattr(self, name) or 0) > size / share:
                raise VenustasError(
                    f"{name.replace('_', '-')} ({length:g} mm) is too large for an object of "
                    f"{size:.4g} mm; use at most {size / share:.3g} mm, or a larger size"
                )

    def check_against_grid(self, detail: float, min_wall: float) -> None:
        """Refuse lengths that contradict the detail and the minimum wall that will be used."""
        for name, (least, most) in _WALL_VOXELS.items():
            if (wall := getattr(self, name)) is not None and not least <= wall / detail <= most:
                raise VenustasError(
                    f"{name} ({wall:g} mm) must be {least} to {most} times the detail "
                    f"({detail:g} mm); change either"
                )
        self._check_hollow(min_wall)
        for name, hole in {"core": self.core, "dowel": self.pins and self.dowel}.items():
            if hole and hole < _CORE_VOXELS * detail:
                raise VenustasError(
                    f"{name} ({hole:g} mm) must be {_CORE_VOXELS} times the detail "
                    f"({detail:g} mm) or more"
                )

    def _check_pieces(self) -> None:
        if self.bed and len(self.bed) != 3:
            raise VenustasError(
                "a printer's bed needs three lengths, as in 250x210x220mm; two are for --sheet"
            )
        for name in ("kerf", "segments"):
            if getattr(self, name) is not None:
                raise VenustasError(f"{name} is for slices; add --sheet, or leave it out")
        if self.pins and not self.bed:
            raise VenustasError("pins join the pieces for a bed; add --bed, as in 250x210x220mm")
        if self.dowel is not None and not (self.pins and self.dowel):
            raise VenustasError("dowel is the diameter for --pins or --sheet; leave it out")

    def _check_slices(self) -> None:
        if self.bed and len(self.bed) != 2:
            raise VenustasError(
                "slices are nested on sheets; give two lengths, as in 600x400mm, or leave --bed out"
            )
        if self.bed and min(self.bed) < _SMALLEST_SHEET:
            raise VenustasError(
                f"a sheet is at least {_SMALLEST_SHEET:g} mm each way, not {min(self.bed):g} mm"
            )
        if self.pins:
            raise VenustasError("pins are for printed pieces; slices get dowels, so leave pins out")
        if (self.kerf or 0) > _MOST_KERF:
            raise VenustasError(f"kerf must be at most {_MOST_KERF:g} mm, not {self.kerf:g} mm")
        if self.dowel and self.dowel < 2 * (self.kerf or 0):
            raise VenustasError("dowel must be at least twice the kerf")
        if (self.segments or 1) > 1 and not self.bed:
            raise VenustasError("segments are for nested slices; add --bed, as in 600x400mm")
        if self.segments is not None and not 1 <= self.segments <= _MOST_SEGMENTS:
            raise VenustasError(f"segments must be from 1 to {_MOST_SEGMENTS}, not {self.segments}")

    def _check_hollow(self, min_wall: float) -> None:
        if self.hollow is not None and self.hollow < min_wall:
            source = "" if self.min_wall else ", the default at this size"
            raise VenustasError(
                f"hollow ({self.hollow:g} mm) is thinner than min-wall ({min_wall:g} mm{source}); "
                "raise the one or lower the other"
            )
