"""From a form to an object that can be printed or cut. The method is in docs/making.md.

Numba, SciPy and scikit-image load when a function is first called.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .options import SolidOptions, parse_length
from .report import PhysicalMeasures, SolidReport
from .solid import Solid, Writer

if TYPE_CHECKING:
    from collections.abc import Callable

    import numpy as np
    from numpy.typing import NDArray

    from ..recipes.recipe import Recipe
    from ..rendering.view import View

__all__ = [
    "SOLID_SUFFIXES",
    "PhysicalMeasures",
    "Solid",
    "SolidOptions",
    "SolidReport",
    "estimated_measures",
    "make_solid",
    "parse_length",
    "solid_files",
    "solid_measures",
    "solid_picture",
]

SOLID_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".svg", ".dxf")


def make_solid(
    recipe: Recipe,
    options: SolidOptions,
    *,
    threads: int | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Solid:
    """One watertight body that looks like the form. It does not depend on the thread count."""
    from . import pipeline

    return pipeline.make_solid(recipe, options, threads, progress)


def solid_measures(
    recipe: Recipe, size_mm: float, *, threads: int | None = None
) -> PhysicalMeasures:
    """Exactly what an export reports at that size and the default options. It takes seconds."""
    from . import pipeline

    return pipeline.solid_measures(recipe, size_mm, threads)


def estimated_measures(recipe: Recipe, size_mm: float) -> PhysicalMeasures:
    """A quick estimate of `solid_measures`, which can miss a neck."""
    from . import estimate

    return estimate.estimated_measures(recipe, size_mm)


def solid_files(solid: Solid, name: str) -> list[tuple[str, Writer]]:
    """Each file's name, and a function that writes it. Pieces and slices extend `name`'s stem."""
    from . import files

    return files.solid_files(solid, name)


def solid_picture(solid: Solid, view: View) -> NDArray[np.uint8]:
    """(height, width) greys that line up with the form's own picture."""
    from . import picture

    return picture.solid_picture(solid, view)
