"""A solid's scale, place and voxel grid, from the options and their defaults."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.polygons import Points
from ..geometry.topology import Indices
from ..memory import fits_in_memory, require_memory
from .closing import ClosedSurface
from .options import SolidOptions

# How far the solid's surface lies outside the form's, in voxels. Every point has a voxel within
# √3 / 2, so that a layer of this thickness on each side neither lets air in nor falls apart.
OFFSET = 0.87
_MESHING_LOSS = 0.15  # voxels that decimation takes off a curved wall
_MARGIN = 4  # outside voxels around the solid
_DEFAULT_VOXELS = 300e6  # a cube of 200 mm at 0.3 mm
_BYTES_PER_VOXEL = 7  # the field, its depths and their working copies
_BYTES_PER_SECTION_VOXEL = 2000  # for the mesh, which grows with the grid's cross-section


@dataclass(frozen=True)
class Layout:
    """Where a form goes. The solid stands on z = 0, centred in x and y. Lengths are in mm."""

    scale: float  # for one unit of the cage
    shift: NDArray[np.float64]  # (3,) where the cage's centre goes
    sides: NDArray[np.float64]  # (3,) of the box around the solid
    folded: NDArray[np.bool_]  # (3,) the mirror axes, along which only one half is computed
    detail: float  # a voxel's side
    wall: float  # the minimum wall
    is_height_fixed: bool  # the size was asked for, and only the height has it

    @property
    def size(self) -> float:
        return float(self.sides.max())

    @property
    def box(self) -> Points:
        """The lowest and the highest corner."""
        return np.asarray(np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]]) * self.sides)

    @property
    def half_grid(self) -> Indices:
        """(3,) the number of voxels from the grid's middle to its sides."""
        return np.asarray(np.ceil(self.sides / 2 / self.detail).astype(np.int64) + _MARGIN)


def layout_for(surface: ClosedSurface, options: SolidOptions) -> Layout:
    """Fill in the defaults, and refuse what contradicts them or overfills the memory."""
    low, high = np.array([(column.min(), column.max()) for column in surface.points.T]).T
    if not (high - low).max() > 1e-9:
        raise VenustasError("this form has collapsed to a point; use other weights")
    cut = np.array([0, 0, options.foot or 0])
    size = options.size or float((high - low - cut).max())
    options.check_against(size)

    def fitted(offset: float) -> tuple[float, NDArray[np.float64]]:
        """The scale and sides at which the form has the size, with that offset in mm."""
        scale = float(((size - 2 * offset + cut) / np.maximum(high - low, 1e-12)).min())
        return scale, (high - low) * scale - cut + 2 * offset

    sides = fitted(0)[1]
    if options.foot is not None and sides[2] < options.foot:
        raise VenustasError("the foot would take over half of the form's height; use a smaller one")
    finest = float(np.cbrt(sides.prod() / _DEFAULT_VOXELS))
    detail = options.detail or float(f"{max(min(0.3, size / 400), finest):.2g}")
    wall = max(options.min_wall or max(min(1.0, size / 50), size / 500), 2 * OFFSET * detail)
    options.check_against_grid(detail, wall)
    scale, sides = fitted(OFFSET * detail)
    shift = -(low + high) / 2 * scale
    shift[2] = sides[2] - OFFSET * detail - high[2] * scale
    if options.core:  # its sleeve may be wider than the form
        sides[:2] = np.maximum(sides[:2], options.core + 2 * support_thickness(wall, detail))
    folded = surface.mirrors & (cut == 0)
    is_height_fixed = options.size is not None and bool(sides[:2].max() < size - detail)
    layout = Layout(scale, shift, np.maximum(sides, wall), folded, detail, wall, is_height_fixed)
    _check_memory(layout, options)
    return layout


def support_thickness(wall: float, detail: float) -> float:
    """Of a hole's sleeve or a strut, in mm. Under two voxels, it would fall apart."""
    return max(wall + _MESHING_LOSS * detail, 2 * detail)


def _check_memory(layout: Layout, options: SolidOptions) -> None:
    def needed(detail: float) -> float:
        whole = float(np.prod(2.0 * replace(layout, detail=detail).half_grid))
        folds = int(layout.folded[: 2 if options.hollow or options.sheet else 3].sum())
        mesh = float(whole ** (2 / 3)) * _BYTES_PER_SECTION_VOXEL
        return whole / (1 << folds) * _BYTES_PER_VOXEL + mesh

    fitting = layout.detail
    while fitting < layout.size and not fits_in_memory(needed(fitting)):
        fitting = float(f"{fitting * 1.1:.2g}")
    work = f"a solid of {layout.size:g} mm at a detail of {layout.detail:g} mm"
    require_memory(needed(layout.detail), work, f"a detail of {fitting:g} mm fits")
