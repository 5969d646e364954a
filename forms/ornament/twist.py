"""Twist: each slice of a form turns about the axis through the cage's centre."""

import numpy as np
from numpy.typing import NDArray

from ..geometry.seams import Grids

_SLICES = 256  # at which the angle is worked out


def twist(
    grids: Grids,
    axis: int,
    ends: tuple[float, float],
    stops: NDArray[np.float64],
    turns: NDArray[np.float64],
) -> None:
    """In place, ring included. The slice through the centre stays, and so nothing drifts.

    `ends` are the cage's lowest and highest places along the axis. Each set gives the rate of
    twist at its stop, in turns over that whole length, so a shaft can twist under a still capital.
    """
    positions = np.linspace(-1, 2, 3 * _SLICES + 1)  # a form may overhang its cage
    rates = np.interp(positions, stops, turns)
    angles = 2 * np.pi * (np.cumsum(rates) - rates / 2) / _SLICES
    places = ends[0] + positions * max(ends[1] - ends[0], 1e-9)
    angle = np.interp(grids[:, axis], places, angles - np.interp(0, places, angles)).astype(
        np.float32
    )
    cosine, sine = np.cos(angle), np.sin(angle)
    x, y = grids[:, (axis + 1) % 3], grids[:, (axis + 2) % 3]
    x[:], y[:] = cosine * x - sine * y, sine * x + cosine * y
