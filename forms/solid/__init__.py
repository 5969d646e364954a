"""From a form to an object that can be printed or cut. The method is in docs/making.md.

Numba, SciPy and scikit-image load when a function is first called.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, BinaryIO

from .options import SolidOptions, parse_length
from .solid import Solid

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ..recipes.recipe import Recipe
    from ..rendering.view import View

__all__ = [
    "SOLID_SUFFIXES",
    "Solid",
    "SolidOptions",
    "make_solid",
    "parse_length",
    "physical_measures",
    "solid_files",
    "solid_picture",
]

SOLID_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".svg")


def make_solid(recipe: Recipe, options: SolidOptions, *, threads: int | None = None) -> Solid:
    """One watertight body that looks like the form. It does not depend on the thread count."""
    from . import workshop

    return workshop.make_solid(recipe, options, threads or min(os.cpu_count() or 1, 8))


def solid_files(solid: Solid, name: str) -> list[tuple[str, Callable[[BinaryIO], None]]]:
    """Each file's name, and a function that writes it. Pieces and slices extend `name`'s stem."""
    from . import files

    return files.solid_files(solid, name)


def solid_picture(solid: Solid, view: View) -> NDArray[np.uint8]:
    """(height, width) greys that line up with the form's own picture."""
    from . import picture

    return picture.solid_picture(solid, view)


def physical_measures(recipe: Recipe, size_mm: float) -> dict[str, float]:
    """Estimates of width_mm, depth_mm, height_mm, volume_mm3 and thinnest_neck_mm."""
    from . import estimate

    return estimate.physical_measures(recipe, size_mm)
