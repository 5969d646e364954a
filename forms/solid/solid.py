"""The solid: a form as an object that can be made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .report import SolidReport

if TYPE_CHECKING:
    from ..geometry.polygons import FaceArray
    from ..recipes.recipe import Recipe
    from .cutting.parts import CuttingPlan

Outline = NDArray[np.float64]  # (n, 2) a closed curve in mm, whose last point repeats its first
Writer = Callable[[BinaryIO], None]  # writes one of a solid's files
MAX_FILES = 2000  # pieces or nested sheets of one solid
MAX_SLICES = 5000


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of a solid that fits the bed, where it stands in the whole."""

    name: str
    vertices: NDArray[np.float32]
    faces: FaceArray
    bodies: int  # a cut can leave several
    turn: NDArray[np.float64] = field(default_factory=lambda: np.eye(3))  # for printing

    def on_the_bed(self) -> NDArray[np.float32]:
        """Its vertices as it is printed: turned, with its box's corner on the origin."""
        turned = self.vertices @ self.turn.T.astype(np.float32)
        return np.asarray(turned - turned.min(axis=0))


@dataclass(frozen=True, eq=False)
class Solid:
    """One closed body of outward-facing triangles, in mm, centred on the z axis and on z = 0."""

    recipe: Recipe
    vertices: NDArray[np.float32]  # (n, 3)
    faces: FaceArray  # (m, 3)
    placement: NDArray[np.float64]  # (3, 4) takes a point of the form to the solid
    pieces: list[Piece]  # empty unless the solid is too large for the bed
    slices: list[list[Outline]]  # each sheet's outlines, from the bottom up
    cutting: CuttingPlan | None  # of the slices
    report: SolidReport
