"""The options for making a form into an object."""

import re
from dataclasses import dataclass

from ..errors import VenustasError

MILLIMETRES = {"": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
_SHORTEST, _LONGEST = 1e-3, 1e6  # mm
# A thinner wall leaks. A thicker hollow is beyond distance.MAX_DEPTH, and a shell takes hours.
_WALL_VOXELS = {"hollow": (2, 176), "shell": (2, 40)}
_CORE_VOXELS = 3


def parse_length(text: str, *, may_be_zero: bool = False) -> float:
    """The millimetres in "200mm", "20cm", "3m", "8in" or "200"."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    if match is None or match[2] not in MILLIMETRES:
        raise VenustasError(f"{text!r} is not a length; write it like 200mm, 20cm, 3m or 8in")
    length = float(match[1]) * MILLIMETRES[match[2]]
    if not (_SHORTEST <= length <= _LONGEST or (may_be_zero and length == 0)):
        raise VenustasError(f"a length must be from {_SHORTEST:g} mm to 1 km, not {length:g} mm")
    return length


@dataclass(frozen=True, kw_only=True)
class SolidOptions:
    """Lengths in millimetres. `detail` and `min_wall` follow the size unless they are given."""

    size: float | None = None  # the longest side; without it, one unit of the cage is 1 mm
    detail: float | None = None  # the side of a voxel
    min_wall: float | None = None  # thinner parts are thickened to this
    foot: float | None = None  # how much of the bottom is flattened away
    hollow: float | None = None  # the wall around a cavity, which gets drain holes
    shell: float | None = None  # an even wall along the surface, whose rims stay open
    bed: tuple[float, float, float] | None = None  # the box that each piece must fit
    core: float | None = None  # the diameter of a hole along the upright axis
    sheet: float | None = None  # the thickness of stacked slices

    def __post_init__(self) -> None:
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
        shares["shell"] = 10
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
        if self.core is not None and self.core < _CORE_VOXELS * detail:
            raise VenustasError(
                f"core ({self.core:g} mm) must be {_CORE_VOXELS} times the detail "
                f"({detail:g} mm) or more"
            )

    def _check_hollow(self, min_wall: float) -> None:
        if self.hollow is not None and self.hollow < min_wall:
            source = "" if self.min_wall else ", the default at this size"
            raise VenustasError(
                f"hollow ({self.hollow:g} mm) is thinner than min-wall ({min_wall:g} mm{source}); "
                "raise the one or lower the other"
            )
