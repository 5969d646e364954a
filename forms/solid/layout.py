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
_SHELL_VOXELS = 3, 12  # by default, the detail gives a shell between these
_MESHING_LOSS = 0.15  # voxels that decimation takes off a curved wall
_MARGIN = 4  # outside voxels around the solid
_DEFAULT_VOXELS = 300e6  # a cube of 200 mm at 0.3 mm
_BYTES_PER_VOXEL = 7  # the field, its depths and their working copies
_BYTES_PER_SECTION_VOXEL = 2000  # for the mesh, which grows with the grid's cross-section


@dataclass(frozen=True)
class Layout:
    """Where a form goes. The solid stands on z = 0, centred in x and y. Lengths are in mm."""

    scale: NDArray[np.float64]  # (3,) for one unit of the cage
    shift: NDArray[np.float64]  # (3,) where the cage's centre goes
    sides: NDArray[np.float64]  # (3,) of the box around the solid
    folded: NDArray[np.bool_]  # (3,) the mirror axes, along which only one half is computed
    detail: float  # a voxel's side
    wall: float  # the minimum wall
    is_height_fixed: bool  # the size was asked for, and only the height has it
    offset: float = OFFSET  # how many voxels thick the material is on each side of the form
    limits: NDArray[np.float64] | None = None  # (3,) an element's own sides, at this size

    @property
    def size(self) -> float:
        return float(self.sides.max())

    @property
    def may_be_too_thin(self) -> bool:
        """Whether the offset alone leaves a fin under the minimum wall."""
        return self.wall > 2 * self.offset * self.detail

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

    limits = None
    if surface.box is not None:
        own = np.ptp(surface.box, axis=0)
        limits = own * size / own.max()

    def fitted(offset: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The scale and sides at which the form has the size, with that offset in mm."""
        if limits is None:
            scale = np.full(3, ((size - 2 * offset + cut) / np.maximum(high - low, 1e-12)).min())
        else:  # each of an element's sizes is kept, and its plan keeps its shape
            scale = (limits - 2 * offset + cut) / own
            scale[:2] = scale[:2].min()
        return scale, (high - low) * scale - cut + 2 * offset

    sides = fitted(0)[1]
    if options.foot is not None and sides[2] < options.foot:
        raise VenustasError("the foot would take over half of the form's height; use a smaller one")
    finest = float(np.cbrt(sides.prod() / _DEFAULT_VOXELS))
    usual, wall = max(min(0.3, size / 400), finest), max(min(1.0, size / 50), size / 500)
    if shell := options.shell:
        usual = min(max(usual, shell / _SHELL_VOXELS[1]), shell / _SHELL_VOXELS[0])
    detail = options.detail or float(f"{usual:.2g}")
    wall = max(options.min_wall or min(wall, shell or wall), 2 * OFFSET * detail)
    options.check_against_grid(detail, wall)
    offset = shell / 2 / detail if shell else OFFSET
    if limits is not None and limits.min() < 4 * offset * detail:
        raise VenustasError(
            f"this piece is only {limits.min():.3g} mm thick, which is too little for "
            + (f"a shell of {shell:g} mm" if shell else f"a detail of {detail:g} mm")
            + "; use a smaller one"
        )
    scale, sides = fitted(offset * detail)
    shift = -(low + high) / 2 * scale
    shift[2] = sides[2] - offset * detail - high[2] * scale[2]
    if options.core:  # its sleeve may be wider than the form
        sides[:2] = np.maximum(sides[:2], options.core + 2 * support_thickness(wall, detail))
    folded = surface.mirrors & (cut == 0)
    is_height_fixed = options.size is not None and bool(sides[:2].max() < size - detail)
    layout = Layout(
        scale, shift, np.maximum(sides, wall), folded, detail, wall, is_height_fixed, offset, limits
    )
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
