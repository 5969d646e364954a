"""The view: how a form is photographed. Pictures of unlike views are never compared."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..geometry.cage import Cage, Up

Renderer = Literal["numba", "pyrender"]  # the visibility engines, which draw alike

SHADING = 1  # rises whenever framing or shading changes what a picture looks like
REDUCTION = 8  # pixels of the voters' picture along one pixel of the judge's input
# Frames of about the same pixel count, whose sides the judge can halve four times.
FRAMES = ((512, 512), (256, 1024), (1024, 256), (384, 640), (640, 384))


class Light(NamedTuple):
    """The key light: the direction toward it, along the camera's axes, and its strength."""

    x: float
    y: float
    z: float
    strength: float


STUDIO = Light(-0.52, -0.56, 0.645, 0.74)  # up, to the left and in front
RAKING = Light(-0.58, -0.71, 0.4, 1.05)  # low across a wall, so that shallow relief casts shadows


@dataclass(frozen=True)
class View:
    """An orthographic camera, in degrees from the front, with each form fitted to the frame."""

    azimuth: float = 45.0
    elevation: float = 24.0
    width: int = 512
    height: int = 512
    shading: int = SHADING

    @property
    def input_shape(self) -> tuple[int, int]:
        """The rows and columns of the judge's input, and of the maps."""
        return self.height // REDUCTION, self.width // REDUCTION

    def resized(self, longest: int) -> "View":
        """The same view, with that many pixels along its longer side."""
        scale = longest / max(self.width, self.height)
        width, height = (max(round(side * scale), 1) for side in (self.width, self.height))
        return replace(self, width=width, height=height)

    def axes(self, up: Up) -> NDArray[np.float64]:
        """Rows: the directions to the picture's right, to its bottom, and to the camera."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right = [np.cos(turn), np.sin(turn), 0]
        toward = [np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)]
        axes = np.array([right, np.cross(right, toward), toward])
        return axes if up == "z" else axes[:, [0, 2, 1]] * [1, 1, -1]


# Each camera lies in a mirror plane of its cage, which halves the work of drawing.
_BUILT_IN = {
    "cube": View(45, 24),
    "tetrahedron": View(45, 14),
    "octahedron": View(45, 20),
    "dodecahedron": View(0, 16),
    "icosahedron": View(0, 12),
    "column": View(45, 0, 256, 1024),
    "torus": View(0, 58),
    "panel": View(0, 0),
}


def default_view(cage: Cage) -> View:
    """A three-quarter view, or a flat cage's broad side, in the frame that the cage fills best."""
    if cage.name is not None:
        return _BUILT_IN[cage.name]
    if isinstance(cage.element, Tile):
        return View(0, 90)
    if cage.element is not None:
        wide, _, tall = cage.element.box
        return _framed(View(0, 0 if cage.element.kind in ("column", "turning") else 12), wide, tall)
    across, upright, deep = np.ptp(cage.vertices @ View(0, 0).axes(cage.up).T, axis=0)
    thin = 0.3 * np.median([across, upright, deep])
    if min(across, upright, deep) >= thin:
        # Figures carry their heads forward, so the camera goes where the top leans.
        points = (cage.vertices - cage.centre) / cage.radius
        lean = points[:, "xyz".index(cage.up)] @ points / len(points)
        azimuth = max(
            (45, 315, 135, 225), key=lambda turn: round(View(turn, 0).axes(cage.up)[2] @ lean, 2)
        )
        camera = View(azimuth, 0 if upright > 2 * max(across, deep) else 20)
    else:
        camera = View(0, 0) if deep < thin else View(90, 0) if across < thin else View(0, 90)
        camera = _facing_the_front(camera, cage)
    wide, tall, _ = np.ptp(cage.vertices @ camera.axes(cage.up).T, axis=0) + 0.25 * cage.radius
    return _framed(camera, wide, tall)


def _framed(camera: View, wide: float, tall: float) -> View:
    width, height = min(FRAMES, key=lambda frame: abs(np.log(frame[0] * tall / (frame[1] * wide))))
    return replace(camera, width=width, height=height)


def _facing_the_front(camera: View, cage: Cage) -> View:
    """Go round to the other side if most of the cage's area faces away."""
    flat = (cage.vertices - cage.centre) @ camera.axes(cage.up)[:2].T
    following = np.concatenate([face[1:] + face[:1] for face in cage.faces])
    (x, y), (next_x, next_y) = flat[cage.corners].T, flat[following].T
    if (next_x * y - x * next_y).sum() > -1e-6 * cage.radius**2:
        return camera
    return View(camera.azimuth + 180, -camera.elevation)
