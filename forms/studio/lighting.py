"""The studio's lights, as a picture of the sky around a camera that looks along +y."""

from typing import NamedTuple

import numpy as np

from ..rendering.view import View
from .materials import Colour
from .models import Floats

_ROWS = 128


class Softbox(NamedTuple):
    azimuth: float  # degrees from the camera, to its right
    elevation: float
    radius: float  # degrees
    strength: float  # the brightness of a white surface that faces it
    colour: Colour = (1, 1, 1)


class Rig(NamedTuple):
    softboxes: tuple[Softbox, ...]
    ambient: float


_WARM, _COOL = (1.0, 0.95, 0.87), (0.80, 0.89, 1.0)
STANDING = Rig(
    (
        Softbox(-52, 37, 16, 1.25, _WARM),
        Softbox(65, 12, 32, 0.13, _COOL),
        Softbox(128, 34, 16, 0.5, _COOL),
    ),
    0.07,
)
# Low along a wall, so that shallow relief casts shadows.
RAKING = Rig((Softbox(-56, 43, 11, 1.7, _WARM), Softbox(40, 10, 35, 0.12, _COOL)), 0.09)
NIGHT = Rig((Softbox(-55, 35, 30, 0.11, _COOL),), 0.012)
LAMP: Colour = (1.0, 0.62, 0.30)


def sky_of(rig: Rig) -> Floats:
    """(rows, 2 rows, 3) radiance: from the zenith down, and around from +y through +x."""
    polar, around = np.linspace(0, np.pi, _ROWS)[:, None], (np.arange(2 * _ROWS) + 0.5) / _ROWS
    x, y = np.sin(polar) * np.sin(np.pi * around), np.sin(polar) * np.cos(np.pi * around)
    directions = np.stack(np.broadcast_arrays(x, y, np.cos(polar)), axis=-1)
    sky = np.full(directions.shape, rig.ambient)
    for box in rig.softboxes:
        cosines = directions @ View(box.azimuth, box.elevation).axes("z")[2]
        glow = np.exp(-((np.degrees(np.arccos(cosines.clip(-1, 1))) / box.radius) ** 6))
        received = (glow * cosines * np.sin(polar)).sum() * np.pi / _ROWS**2
        sky += glow[..., None] * box.strength / received * box.colour
    return sky.astype(np.float32)
