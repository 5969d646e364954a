"""Overhang: the surface that faces downward too steeply to print without support."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray, Points, box_of
from .voxels import Voxels

_STEEP = 0.72  # the sine of 46°, so that a slope of exactly 45° is no overhang
_SAMPLED = 20_000  # triangles, in an estimate
_PROBE = 1.3  # voxels from a triangle, at which to look for the open air
_FLAT = 0.02  # of its plan: a piece with less on the bed does not stand
# Each side of a piece, and the turn that lays it on the bed.
SIDES = {
    "bottom": np.eye(3),
    "top": np.diag([1.0, -1, -1]),
    "left": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "right": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
    "front": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "back": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
}
_QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


class Faces:
    """A closed mesh's triangles, ready to be looked at from any side."""

    def __init__(self, points: NDArray[Any], faces: FaceArray, detail: float) -> None:
        a, b, c = (points.take(corner, axis=0) for corner in faces.T)
        self._vectors, self._middles = np.cross(b - a, c - a) / 2, (a + b + c) / 3
        self._areas, self._detail = np.linalg.norm(self._vectors, axis=1), detail
        self._box = box_of(points)

    def overhang(self, side: str = "bottom") -> float:
        """The share of the surface that needs support, with that side on the bed."""
        return self._downward(side)[0] / float(self._areas.sum())

    def best_side(self, bed: tuple[float, ...]) -> tuple[str, NDArray[np.float64]]:
        """The side to print on, and the turn that lays it on the bed.

        Of those that fit the bed and give a flat to stand on, it is the one with least overhang.
        """
        choices = []
        for side, turn in SIDES.items():
            sides = np.abs(turn) @ np.ptp(self._box, axis=0)
            if side != "bottom" and (sides > bed).any():
                sides, turn = sides[[1, 0, 2]], _QUARTER_TURN @ turn
                if (sides > bed).any():
                    continue
            hanging, resting = self._downward(side)
            rank = resting < _FLAT * sides[0] * sides[1], round(hanging / self._areas.sum(), 3)
            choices.append(((*rank, -round(resting)), side, turn))
        _, side, turn = min(choices, key=lambda choice: choice[0])
        return side, turn

    def _downward(self, side: str) -> tuple[float, float]:
        """The downward area that hangs, and that which lies on the bed."""
        up = SIDES[side][2].astype(self._vectors.dtype)
        is_down = self._vectors @ up < -_STEEP * self._areas
        is_resting = self._middles @ up < (self._box @ up).min() + self._detail
        hanging, resting = (self._areas[is_down & (is_resting == way)].sum() for way in (0, 1))
        return float(hanging), float(resting)


def estimated_overhang(points: Points, faces: FaceArray, voxels: Voxels) -> float:
    """From a form's own triangles in mm: each faces whichever way the voxels show air."""
    chosen = np.random.default_rng(0).integers(len(faces), size=_SAMPLED)
    a, b, c = points[faces[chosen]].swapaxes(0, 1)
    vectors, middles = np.cross(b - a, c - a), (a + b + c) / 3
    areas = np.linalg.norm(vectors, axis=1)
    normals = vectors / np.maximum(areas, 1e-30)[:, None]
    is_raised = middles[:, 2] > points[:, 2].min() + voxels.step / 4
    shown = hanging = 0.0
    for outward in (normals, -normals):
        cells = np.rint(np.abs(voxels.in_voxels(middles) + _PROBE * outward)).astype(int)
        in_air = voxels.field[tuple(np.minimum(cells, np.array(voxels.field.shape) - 1).T)] >= 0
        shown += areas[in_air].sum()
        hanging += areas[in_air & is_raised & (outward[:, 2] < -_STEEP)].sum()
    return float(hanging / max(shown, 1e-30))
