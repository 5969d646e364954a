"""Casting a form in voxels: choosing the grid, coating the surface and filling what it encloses."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.polygons import Points
from ..memory import require_memory
from .closing import ClosedSurface
from .distance import coat
from .options import SolidOptions
from .regions import fill_voids
from .voxels import OUTSIDE, Voxels

# In voxels. Every point of the surface has a voxel within √3 / 2, so that this skin neither lets
# air in nor falls apart.
SKIN = 0.87
_MARGIN = 4  # outside voxels around the solid
_DEFAULT_VOXELS = 300e6  # a cube of 200 mm at 0.3 mm
_BYTES_PER_VOXEL = 7
_BYTES_PER_SECTION_VOXEL = 2000  # for the mesh, which grows with the grid's cross-section


@dataclass(frozen=True)
class Mould:
    """Where a shell goes. The solid stands on z = 0, centred in x and y. Lengths are in mm."""

    scale: float  # for one unit of the cage
    shift: NDArray[np.float64]  # (3,) where the cage's centre goes
    sides: NDArray[np.float64]  # (3,) of the box around the solid
    folded: NDArray[np.bool_]
    detail: float
    wall: float

    @property
    def size(self) -> float:
        return float(self.sides.max())

    @property
    def box(self) -> Points:
        """The lowest and the highest corner."""
        return np.asarray(np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]]) * self.sides)


def mould_for(shell: ClosedSurface, options: SolidOptions) -> Mould:
    """Fill in the defaults, and refuse what would not fit in memory."""
    low, high = np.array([(column.min(), column.max()) for column in shell.points.T]).T
    if not (high - low).max() > 1e-9:
        raise VenustasError("this form has collapsed to a point; use other weights")
    cut = np.array([0, 0, options.foot or 0])
    size = options.size or float((high - low - cut).max())
    options.check_against(size)

    def fitted(coating: float) -> tuple[float, NDArray[np.float64]]:
        scale = float(((size - 2 * coating + cut) / np.maximum(high - low, 1e-12)).min())
        return scale, (high - low) * scale - cut + 2 * coating

    sides = fitted(0)[1]
    if options.foot is not None and sides[2] < options.foot:
        raise VenustasError("the foot would take over half of the form's height; use a smaller one")
    finest = float(np.cbrt(sides.prod() / _DEFAULT_VOXELS))
    detail = options.detail or float(f"{max(min(0.3, size / 400), finest):.2g}")
    wall = max(options.min_wall or max(min(1.0, size / 50), size / 500), 2 * SKIN * detail)
    scale, sides = fitted(SKIN * detail)
    shift = -(low + high) / 2 * scale
    shift[2] = sides[2] - SKIN * detail - high[2] * scale
    folded = shell.mirrors & (cut == 0)
    mould = Mould(scale, shift, np.maximum(sides, wall), folded, detail, wall)
    _check_memory(mould, options)
    return mould


def cast(shell: ClosedSurface, mould: Mould, skin: float = SKIN) -> Voxels:
    """Everything within `skin` voxels of the shell, and everything that this encloses."""
    half = _half_grid(mould)
    origin = mould.box.mean(axis=0) - np.where(mould.folded, 0, half) * mould.detail
    points = shell.points * mould.scale + mould.shift
    # A foot is pressed flat, not cut off, so that nothing comes loose.
    points[:, 2] = np.maximum(points[:, 2], skin * mould.detail)
    field = np.full(np.where(mould.folded, half, 2 * half) + 1, OUTSIDE, np.int8)
    coat(field, (points - origin) / mould.detail, shell.faces, skin)
    fill_voids(field)
    return Voxels(field, mould.folded, origin, mould.detail)


def _half_grid(mould: Mould) -> NDArray[np.int64]:
    return np.asarray(np.ceil(mould.sides / 2 / mould.detail).astype(np.int64) + _MARGIN)


def _check_memory(mould: Mould, options: SolidOptions) -> None:
    def require(detail: float, remedy: str) -> None:
        whole = float(np.prod(2.0 * _half_grid(replace(mould, detail=detail))))
        folds = mould.folded[: 2 if options.hollow else 3].sum()
        needed = whole / 2**folds * _BYTES_PER_VOXEL + whole ** (2 / 3) * _BYTES_PER_SECTION_VOXEL
        require_memory(needed, f"a solid of {mould.size:g} mm at a detail of {detail:g} mm", remedy)

    fitting = mould.detail
    while fitting < mould.size:
        try:
            require(fitting, "")
            break
        except VenustasError:
            fitting = float(f"{fitting * 1.1:.2g}")
    require(mould.detail, f"a detail of {fitting:g} mm fits")
