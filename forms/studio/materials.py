"""The materials, as a photo and a GLB both show them. Colours are linear."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from .models import Floats

Colour = tuple[float, float, float]
_SPREADS = 6  # standard deviations of the mottle, from 0 to 1


@dataclass(frozen=True, kw_only=True)
class Material:
    colours: tuple[Colour, Colour, Colour]  # in a crevice, on a slope and on a ridge
    roughness: float  # 1 has no sheen at all
    metallic: float = 0.0
    mottling: float = 0.0  # how far its tone wanders
    translucency: float = 0.0  # the share of a lamp's light that passes through a thin wall
    background: str  # that sets it off

    def colours_at(self, openness: NDArray[Any], mottle: NDArray[Any]) -> Floats:
        """(..., 3) patina, dust and glaze gather in the crevices. Both run from 0 to 1."""
        stops = 0.12, 0.55, 0.95
        colours = np.stack(
            [np.interp(openness, stops, one) for one in np.array(self.colours).T], -1
        )
        spread = (mottle[..., None] - 0.5) * _SPREADS
        return np.asarray(colours * np.exp(spread * self.mottling * [0.85, 1, 1.25]), np.float32)

    @property
    def palette(self) -> Floats:
        """(rows, columns, 3) its colours, by mottle and openness."""
        steps = np.linspace(0, 1, 64)
        return self.colours_at(steps[None], steps[:, None])


MATERIALS = {
    "plaster": Material(
        colours=((0.56, 0.52, 0.46), (0.74, 0.72, 0.67), (0.83, 0.82, 0.79)),
        roughness=1,
        translucency=0.15,
        background="dark",
    ),
    "stone": Material(
        colours=((0.30, 0.22, 0.15), (0.54, 0.44, 0.33), (0.66, 0.57, 0.46)),
        roughness=1,
        mottling=0.09,
        background="dark",
    ),
    "bronze": Material(
        colours=((0.05, 0.085, 0.07), (0.25, 0.165, 0.09), (0.60, 0.39, 0.19)),
        roughness=0.38,
        metallic=0.82,
        mottling=0.1,
        background="light",
    ),
    "porcelain": Material(
        colours=((0.24, 0.42, 0.40), (0.52, 0.65, 0.62), (0.70, 0.74, 0.71)),
        roughness=0.16,
        translucency=0.28,
        background="dark",
    ),
}


def mottle_of(points: Floats, order: int = 1) -> Floats:
    """Noise from 0 to 1: stone's beds, clouds and grain. It repeats `order` times about z."""
    rng, places = np.random.default_rng(0), points.T / np.ptp(points, axis=0).max()
    if order > 1:
        radius, angle = np.hypot(*places[:2]), order * np.arctan2(places[1], places[0])
        places[:2] = radius * (1 + np.cos(angle) / order), radius * np.sin(angle) / order
    lattice = rng.standard_normal((32, 32, 32), np.float32)
    total = 0.6 * rng.standard_normal(len(points), np.float32)
    for weight, frequency in ((0.9, (3, 3, 45)), (0.9, (14, 14, 14)), (0.7, (70, 70, 70))):
        stretched = places * np.array(frequency, np.float32)[:, None] % 32
        total += weight * map_coordinates(lattice, stretched, order=1, mode="grid-wrap")
    return np.asarray((0.5 + total / _SPREADS).clip(0, 1))
