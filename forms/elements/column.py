r"""The column.

┌─────────┐   abacus     A slab with the column's sides, over a quarter round.
 \       /    capital
  (═════)                Mouldings part the zones where the joins are crisp.
   │   │      shaft      It tapers with a slight swell, as a classical shaft does.
  (═════)
 /       \    base
┌─────────┐   plinth     A slab under a torus.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..errors import VenustasError
from ..geometry.element import LONGEST, SHORTEST, Room
from .turned import SIDES, STEPS, UNSET, Band, Floats, Turned

_HEIGHT = 2700.0
_SLENDERNESS = 5  # heights to a diameter
# The usual heights of the parts, in diameters of a column of that slenderness.
_PARTS = {"plinth": 0.17, "base": 0.6, "capital": 1.15, "abacus": 0.13}
_TAPER = 0.14

# Radii and rooms, in diameters of an eight-sided column with no bore.
_SLAB = 0.462  # to the middle of a side
_FOOT, _SHAFT, _BELL = 0.405, 0.31, 0.38
_ROOMS = {"base": Room(0.085, 0.12), "shaft": Room(0.08, 0.2), "capital": Room(0.15, 0.25)}
_LEANS = {"base": -0.45, "shaft": 1.4, "capital": 0.75}  # so that lobes hang, or grow like leaves
_RUN_OUT = 0.16  # of a band, over which flutes give way to lobes
_COVER = 0.03  # the least material around the bore
_SHAFT_BAND = 0.55  # its height; faces a little taller than wide carry flutes and rosettes alike


@dataclass(frozen=True, kw_only=True)
class Column(Turned):
    """`plinth`, `base`, `capital` and `abacus` are heights, and `taper` a share of the width."""

    kind: ClassVar[str] = "column"
    plinth: float = UNSET
    base: float = UNSET
    capital: float = UNSET
    abacus: float = UNSET
    taper: float = UNSET

    def __post_init__(self) -> None:
        self._settle("height", _HEIGHT, SHORTEST, LONGEST)
        self._settle("diameter", self.height / _SLENDERNESS, self.height / 20, self.height / 2)
        self._settle("bore", 0, 0, 1.4 * self._slab * self.diameter)
        self._settle("taper", _TAPER, 0, 0.4, "")
        self._choose("sides", SIDES)
        self._choose("joins", ("crisp", "soft"))
        module = min(self.diameter, self.height / _SLENDERNESS)
        for part, share in _PARTS.items():
            self._settle(part, share * module, share * module / 4, self.height / 2)
        if (parts := sum(getattr(self, part) for part in _PARTS)) > 0.8 * self.height:
            raise VenustasError(
                f"the plinth, base, capital and abacus take {parts:g} of the column's "
                f"{self.height:g} mm; leave a fifth of it for the shaft"
            )

    @property
    def _slab(self) -> float:
        """A slab's corners lie on the diameter, so one with few sides carries a slimmer column."""
        self._choose("sides", SIDES)
        return float(min(np.cos(np.pi / self.sides) / 2, _SLAB))

    @property
    def least_radius(self) -> float:
        return max(self.bore / 2 + _COVER * self.diameter, 0.6 * self._radius(self._neck))

    @property
    def unwinding(self) -> tuple[float, float]:
        return self.plinth, self.plinth + self._torus

    def rooms(self) -> list[Room]:
        return [Room(self._unit * out, self._unit * along) for out, along in _ROOMS.values()]

    @property
    def _neck(self) -> float:
        return _SHAFT * (1 - self.taper)

    @property
    def _torus(self) -> float:
        return 0.2 * self.base

    @property
    def _unit(self) -> float:
        """Millimetres for a radius of 1. Around a wide bore, all radii crowd toward the slab's."""
        slab, room = self._slab * self.diameter, _SLAB - self._neck + _ROOMS["shaft"].out / 2
        return min(slab / _SLAB, (slab - self.bore / 2 - _COVER * self.diameter) / room)

    def _radius(self, share: float) -> float:
        return self._slab * self.diameter - (_SLAB - share) * self._unit

    def _bands(self) -> list[Band]:
        foot, shaft, neck, bell = map(self._radius, (_FOOT, _SHAFT, self._neck, _BELL))
        slab, corner = self._radius(_SLAB), self.diameter / 2
        is_crisp = self.joins == "crisp"
        collar, astragal = 0.16 * self.base * is_crisp, 0.075 * self.capital * is_crisp
        lowest, ovolo = self.plinth + self._torus, 0.06 * self.capital
        start, end = self.plinth + self.base, self.height - self.abacus - self.capital
        highest = self.height - self.abacus - ovolo

        bands = [_slab_band(corner, self.plinth, slab, foot, self._torus, is_torus=True)]
        way = _ways(1)
        waist = shaft + 0.15 * (foot - shaft) * is_crisp
        bands += _zone("base", waist + (foot - waist) * (1 - way) ** 1.6, lowest, start - collar)
        if is_crisp:
            bands.append(_moulding(waist, shaft, start - collar, start, 0.9 * (foot - shaft)))
        way = _ways(int(np.clip(round((end - start) / (_SHAFT_BAND * self.diameter)), 2, 12)))
        drums = _zone("shaft", shaft + (neck - shaft) * way**1.7, start, end)
        # Flutes rise from a sheath of lobes, and end in a shorter one.
        sheath, necking, up = min(1.0, len(way) / 4), min(0.5, len(way) / 8), way * len(way)
        runs = np.minimum(up - sheath, len(way) - necking - up) / _RUN_OUT + 0.5
        bands += [drum._replace(run=run) for drum, run in zip(drums, runs.clip(0, 1), strict=True)]
        if is_crisp:
            bands.append(_moulding(neck, neck, end, end + astragal, 0.55 * (bell - neck)))
        way = _ways(2 if self.sides <= 8 else 3)
        bands += _zone("capital", neck + (bell - neck) * way**1.5, end + astragal, highest)
        top = _slab_band(corner, self.abacus, slab, bell, ovolo, is_torus=False)
        return [
            *bands,
            Band(None, top.radius[::-1], self.height - top.height[::-1], top.flats[::-1]),
        ]


def _ways(bands: int) -> Floats:
    """(bands, steps) from 0 at a zone's bottom to 1 at its top."""
    return np.add.outer(np.arange(bands), STEPS) / bands


def _zone(name: str, radii: Floats, bottom: float, top: float) -> list[Band]:
    heights = bottom + (top - bottom) * _ways(len(radii))
    return [Band(name, *pair, lean=_LEANS[name]) for pair in zip(radii, heights, strict=True)]


def _band(knots: list[tuple[float, float, float, float]]) -> Band:
    """From (sixteenths of the band, radius, height, flats), with straight lines between."""
    at, *columns = np.array(knots).T
    radius, height, flats = (np.interp(16 * STEPS, at, column) for column in columns)
    return Band(None, radius, height, flats)


def _arc(
    first: int, last: int, centre: tuple[float, float], radii: tuple[float, float], turn: Floats
) -> list[tuple[float, float, float, float]]:
    """Knots along an ellipse. A turn of 0 is its bottom, and 1 its top."""
    radius, height = radii[0] * np.sin(np.pi * turn), -radii[1] * np.cos(np.pi * turn)
    at = np.linspace(first, last, len(turn))
    return list(zip(at, centre[0] + radius, centre[1] + height, 0 * at, strict=True))


def _slab_band(
    corner: float, thick: float, flat: float, body: float, rise: float, *, is_torus: bool
) -> Band:
    """From a bearing face: a slab with a chamfer, and a torus or a quarter round up to the body."""
    chamfer = min(0.12 * thick, 0.25 * (flat - body))
    knots = [
        (0.0, corner, 0.0, 1.0),
        (4, corner, thick - chamfer, 1),
        (5, corner - chamfer, thick, 1),
    ]
    reach = flat - body - 1.2 * chamfer
    if is_torus:
        return _band(knots + _arc(6, 16, (body, thick + rise / 2), (reach, rise / 2), STEPS))
    return _band(knots + _arc(6, 16, (body, thick), (reach, rise), (1 + STEPS) / 2))


def _moulding(below: float, above: float, bottom: float, top: float, reach: float) -> Band:
    """A half round between two fillets."""
    fillet, step = max(below, above) + 0.4 * reach, 0.2 * (top - bottom)
    middle, half = (bottom + top) / 2, (top - bottom) / 2 - step
    return _band(
        [
            (0, below, bottom, 0),
            (2, fillet, bottom, 0),
            *_arc(4, 12, (fillet, middle), (min(0.6 * reach, 1.2 * half), half), STEPS),
            (14, fillet, top, 0),
            (16, above, top, 0),
        ]
    )
