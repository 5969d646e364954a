"""Twist: each slice of a form turns about the axis through the cage's centre."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..geometry.seams import Grids

_FLAT = 1e-6  # a cage this thin along the axis, in radii, twists over one radius instead


def twist(
    grids: Grids,
    axis: int,
    ends: tuple[float, float],
    stops: Sequence[float],
    rates: Sequence[float],
) -> None:
    """In place, ring included. The slice through the centre stays where it is.

    `ends` are the cage's lowest and highest places along the axis. Each set gives the rate of
    twist at its stop, in turns over that whole height, so a shaft can twist under a still capital.
    """
    height = ends[1] - ends[0] if ends[1] - ends[0] > _FLAT else 1.0

    def turns_up_to(place: Any) -> Any:
        """The integral of a rate that is linear between the stops, and constant beyond."""
        position = (place - ends[0]) / height
        turns = rates[0] * position
        for (start, before), (end, after) in pairwise(zip(stops, rates, strict=True)):
            within = np.clip(position - start, 0, end - start)
            ramp = within * within / (2 * (end - start)) + np.maximum(position - end, 0)
            turns = turns + (after - before) * ramp
        return turns

    _turn(grids, axis, turns_up_to(grids[:, axis]) - float(turns_up_to(0.0)))


def twist_zones(
    grids: Grids,
    axis: int,
    spans: Sequence[tuple[float, float]],
    rates: Sequence[float],
    unwinding: tuple[float, float] | None,
) -> None:
    """Each zone twists over its own span of the axis, by its rate in turns for each unit.

    The top stays where it is. So does all below the `unwinding` span, which turns back.
    """
    places = np.unique([*spans, *filter(None, [unwinding])])
    turns = sum(
        rate * (places.clip(low, high) - high)
        for (low, high), rate in zip(spans, rates, strict=True)
    )
    if unwinding is not None:
        turns = np.where(places > unwinding[0], turns, 0)
    _turn(grids, axis, np.interp(grids[:, axis], places, turns).astype(np.float32))


def _turn(grids: Grids, axis: int, turns: Any) -> None:
    angle = 2 * np.pi * turns
    cosine, sine = np.cos(angle), np.sin(angle)
    x, y = grids[:, (axis + 1) % 3], grids[:, (axis + 2) % 3]
    x[:], y[:] = cosine * x - sine * y, sine * x + cosine * y
