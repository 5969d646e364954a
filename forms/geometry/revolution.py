"""Cages that are a profile turned about the z axis."""

from collections.abc import Sequence

import numpy as np

from .element import Shape


def revolved(profile: Sequence[Sequence[float]], sides: int, *, closed: bool) -> Shape:
    """From (radius, height) rings. Each band's faces follow each other, from the bottom up."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    points = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    rings = len(profile)
    steps = ((0, 0), (0, 1), (1, 1), (1, 0))
    return np.round(points, 12).tolist(), [
        [(i + up) % rings * sides + (j + on) % sides for up, on in steps]
        for i in range(rings if closed else rings - 1)
        for j in range(sides)
    ]
