"""A perspective camera, and fitting it to what it should show."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..rendering.view import View

_SHAPES = 1 / 2, 2 / 3, 4 / 5, 1, 5 / 4, 3 / 2, 2  # width over height, as prints are cut


@dataclass(frozen=True)
class Camera:
    target: NDArray[np.float64]  # (3,) in the middle of the picture, and in focus
    axes: NDArray[np.float64]  # rows: to the picture's right, to its bottom, and to the camera
    distance: float
    span: float  # how wide the picture is at the target
    width: int
    height: int
    aperture: float = 0.0  # the lens's radius

    @property
    def place(self) -> NDArray[np.float64]:
        return np.asarray(self.target + self.distance * self.axes[2])

    def project(self, points: Points) -> Points:
        """(n, 2) to the right and down from the middle, in lengths at the target."""
        seen = (points - self.target) @ self.axes.T
        return np.asarray(seen[:, :2] / (1 - seen[:, 2:] / self.distance))


def fitted(
    points: Points, view: View, distance: float, pixels: int | tuple[int, int], fill: float
) -> Camera:
    """A camera in that direction, whose picture the points fill by that share.

    `pixels` is the picture's size, or its longer side; then its shape suits the points.
    """
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    camera = Camera(middle, view.axes("z"), distance, 1, 1, 1)
    for _ in range(3):
        flat = camera.project(points)
        shift = (flat.min(axis=0) + flat.max(axis=0)) / 2 @ camera.axes[:2]
        camera = replace(camera, target=camera.target + shift)
    wide, tall = 2 * np.abs(camera.project(points)).max(axis=0)
    margin = max(wide, tall) * (1 / fill - 1)
    wide, tall = wide + margin, tall + margin
    width, height = sides_of(pixels, wide / tall)
    return replace(camera, span=max(wide, tall * width / height), width=width, height=height)


def sides_of(pixels: int | tuple[int, int], shape: float) -> tuple[int, int]:
    """The width and the height, in the usual shape that is nearest unless both are given."""
    if isinstance(pixels, tuple):
        return pixels
    shape = min(_SHAPES, key=lambda usual: abs(np.log(usual / shape)))
    return max(round(pixels * min(shape, 1)), 1), max(round(pixels / max(shape, 1)), 1)
