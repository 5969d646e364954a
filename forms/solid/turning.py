"""Turns about the upright axis."""

import numpy as np
from numpy.typing import NDArray


def turning(degrees: float) -> NDArray[np.float64]:
    """(3, 3) a turn about z, counter-clockwise from above."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
