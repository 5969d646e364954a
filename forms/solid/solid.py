"""The solid: a form as an object that can be made."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ..recipes.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of a solid that fits the bed, where it stands in the whole."""

    name: str
    vertices: NDArray[np.float32]
    faces: NDArray[np.int32]
    bodies: int  # a cut can leave several


@dataclass(frozen=True, eq=False)
class Solid:
    """One closed body of outward-facing triangles, in mm, centred on the z axis and on z = 0."""

    recipe: Recipe
    vertices: NDArray[np.float32]  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3)
    placement: NDArray[np.float64]  # (3, 4) takes a point of the form to the solid
    pieces: list[Piece]  # empty unless the solid is too large for the bed
    slices: list[list[NDArray[np.float64]]]  # from the bottom up, each sheet's (n, 2) outlines
    report: dict[str, Any]  # plain data, listed in docs/making.md
