"""Vases, shades and solid turnings: any profile, turned about the z axis between two plain rims."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar

import numpy as np

from ..errors import VenustasError
from ..geometry.element import LONGEST, SHORTEST, Room
from .turned import SIDES, STEPS, UNSET, Band, Floats, Turned

# From the bottom up: a radius, a height, and the zone that runs from there to the next point.
Profile = tuple[tuple[float, float, str], ...]
MAX_POINTS = 500

_ROOM = 0.19  # of a zone's radius, which the diameter leaves free for ornament
_RIM = 0.025  # of the profile's length, left plain at each end
_ASPECT = 1.35  # faces are about this many times taller than wide
_MOST_BANDS = 20
_SQUAT = 20  # the most diameters to a height, and the most heights to a diameter
_COVER = 0.02  # the least material around the bore, in diameters


@dataclass(frozen=True, kw_only=True)
class Turning(Turned):
    """A solid of any profile, such as a newel. The profile is stretched to the sizes given."""

    kind: ClassVar[str] = "turning"
    usual: ClassVar[Profile] = (
        (70, 0, "foot"),
        (42, 90, "belly"),
        (80, 230, "belly"),
        (48, 420, "neck"),
        (34, 590, "neck"),
        (62, 700, "neck"),
    )
    lean: ClassVar[float] = 0.7  # of an upright band, so that its lobes grow like leaves
    bore_share: ClassVar[float] = 0.49  # the most of its size; a solid's core must be under half
    neck_share: ClassVar[float] = 0.9  # the most of its narrowest place, with the cover
    profile: Profile = UNSET

    def __post_init__(self) -> None:
        self.__dict__["profile"] = checked_profile(
            self.usual if self.profile is None else self.profile
        )
        radii, heights = np.array([point[:2] for point in self.profile]).T
        wide, tall = 2 * (1 + _ROOM) * radii.max(), np.ptp(heights)
        if self.diameter is not None:
            self._settle("diameter", 0, SHORTEST / _SQUAT, LONGEST * _SQUAT)
        self._settle("height", tall * (self.diameter or wide) / wide, SHORTEST, LONGEST)
        self._settle(
            "diameter", wide * self.height / tall, self.height / _SQUAT, self.height * _SQUAT
        )
        narrowest = 2 * radii.min() * self.diameter / wide
        widest = max(self.neck_share * narrowest - 2 * _COVER * self.diameter, 0)
        self._settle("bore", 0, 0, min(widest, self.bore_share * self.size))
        self._choose("sides", SIDES)
        self._choose("joins", ("crisp", "soft"))
        self.zones()  # which checks their names

    @property
    def least_radius(self) -> float:
        narrowest = min(band.radius.min() for band in self.bands)
        return float(
            max(0.5 * narrowest, (self.bore / 2 + _COVER * self.diameter) * bool(self.bore))
        )

    def rooms(self) -> list[Room]:
        radii = (
            np.mean([band.radius for band in self.bands if band.zone == name])
            for name in self.zones().names
        )
        return [Room(float(_ROOM * radius), float(1.5 * _ROOM * radius)) for radius in radii]

    def _bands(self) -> list[Band]:
        from scipy.interpolate import PchipInterpolator

        points = np.array([point[:2] for point in self.profile])
        points[:, 1] -= points[0, 1]
        points *= [self.diameter / 2 / (1 + _ROOM), self.height] / points.max(axis=0)
        along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
        along /= along[-1]
        curve = PchipInterpolator(along, points)  # it never overshoots the points

        # Bands are even in `turns`, which grows faster where the piece is slender.
        fine = np.linspace(0, 1, 4097)
        steps = np.linalg.norm(np.diff(curve(fine), axis=0), axis=1)
        widths = (
            np.maximum(curve(fine[1:])[:, 0], 0.25 * points[:, 0].max()) * 2 * np.pi / self.sides
        )
        turns = np.r_[0, (steps / widths / _ASPECT).cumsum()]
        turns *= min(_MOST_BANDS / turns[-1], 1)

        def band(zone: str | None, at: Floats) -> Band:
            radius, height = curve(at).T
            rise = (height[-1] - height[0]) / np.hypot(np.diff(radius), np.diff(height)).sum()
            return Band(zone, radius, height, run=np.ones(len(at)), lean=self.lean * rise**2)

        bands, first = [band(None, _RIM * STEPS)], 0
        for zone, run in groupby(name for _, _, name in self.profile[:-1]):
            last = first + len(list(run))
            low, high = np.interp(_RIM + (1 - 2 * _RIM) * along[[first, last]], fine, turns)
            count, first = max(round(high - low), 1), last
            for k in range(count):
                bands.append(
                    band(zone, np.interp(low + (high - low) * (k + STEPS) / count, turns, fine))
                )
        return [*bands, band(None, 1 - _RIM * (1 - STEPS))]


@dataclass(frozen=True, kw_only=True)
class Vase(Turning):
    """As a solid, it is a shell with a floor."""

    kind: ClassVar[str] = "vase"
    bore_share: ClassVar[float] = 1.0
    usual: ClassVar[Profile] = (
        (42, 0, "foot"),
        (37, 16, "foot"),
        (48, 48, "body"),
        (71, 112, "body"),
        (74, 150, "body"),
        (60, 186, "body"),
        (39, 210, "neck"),
        (33, 238, "neck"),
        (48, 280, "neck"),
    )


@dataclass(frozen=True, kw_only=True)
class Shade(Turning):
    """As a solid, it is a shell that is open at both ends."""

    kind: ClassVar[str] = "shade"
    bore_share: ClassVar[float] = 1.0
    usual: ClassVar[Profile] = (
        (126, 0, "skirt"),
        (128, 45, "skirt"),
        (114, 125, "skirt"),
        (86, 185, "crown"),
        (54, 220, "crown"),
        (30, 240, "crown"),
    )
    lean: ClassVar[float] = 0.0  # it would pull the openings out of shape
    neck_share: ClassVar[float] = 0.96  # so that the usual one takes a lamp holder of 42 mm
    sides: int = 12


def checked_profile(given: Any) -> Profile:
    """From rows of a radius, a height and a zone's name."""
    rows = given if isinstance(given, list | tuple) else []
    if not 2 <= len(rows) <= MAX_POINTS:
        raise VenustasError(f"a profile needs 2 to {MAX_POINTS} points, from the bottom to the top")
    for number, row in enumerate(rows, 1):
        if not (
            isinstance(row, list | tuple)
            and len(row) == 3
            and all(isinstance(x, int | float) and abs(x) <= LONGEST for x in row[:2])
            and isinstance(row[2], str)
        ):
            raise VenustasError(
                f"point {number} of the profile needs a radius and a height within "
                f"{LONGEST:g} mm, and a zone's name, not {row!r:.40}"
            )
        if row[0] <= 0:
            raise VenustasError(
                f"point {number} of the profile has a radius of {row[0]:g}; give only the outer "
                "wall, with radii above 0, since a floor or a cap is added to the solid"
            )
    profile = tuple((float(radius), float(height) + 0.0, zone) for radius, height, zone in rows)
    points = np.array([point[:2] for point in profile])
    heights = points[:, 1]
    if not (heights[0] == heights.min() < heights.max() == heights[-1]):
        raise VenustasError("a profile must start at its lowest point and end at its highest")
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    for number in np.flatnonzero(steps <= 1e-6 * steps.max())[:1]:
        raise VenustasError(f"point {number + 2} of the profile repeats the one before; remove it")
    return profile
