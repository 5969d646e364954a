"""Cutting a solid up: into pieces that fit a printer's bed, and into slices for a laser cutter."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from skimage.measure import approximate_polygon, find_contours

from ..errors import VenustasError
from .casting import Mould
from .regions import bodies_of
from .vectors import Points
from .voxels import OUTSIDE, Voxels

Outline = NDArray[np.float64]  # (n, 2) a closed curve, in mm
MAX_FILES = 2000


def piece_counts(mould: Mould, bed: tuple[float, float, float]) -> NDArray[np.int64]:
    """How many equal pieces each side is cut into. A cut falls between two layers of voxels."""
    room = np.maximum(np.array(bed) - 2 * mould.detail, 1e-9)
    counts = np.where(mould.sides <= np.array(bed) + 1e-9, 1, np.ceil(mould.sides / room))
    if counts.prod() > MAX_FILES or room.min() < 4 * mould.detail:
        raise VenustasError(
            f"this bed is too small for an object of {mould.size:g} mm (the limit is "
            f"{MAX_FILES:,} pieces, of 6 voxels or more); use a larger bed or a smaller size"
        )
    return np.asarray(counts, np.int64)


def pieces_of(
    voxels: Voxels, mould: Mould, counts: NDArray[np.int64]
) -> Iterator[tuple[str, Voxels, int]]:
    """Each piece's name, voxels and number of bodies, from the bottom up."""
    voxels = voxels.unfolded(np.flatnonzero(counts > 1))
    low, high = (mould.box - voxels.origin) / voxels.step
    spans = []
    for axis, count in enumerate(counts):
        cuts = np.ceil(np.linspace(low[axis], high[axis], count + 1)[1:-1]).astype(int)
        spans.append(list(enumerate(pairwise([0, *cuts, voxels.field.shape[axis]]), 1)))
    padding = np.where(voxels.folded, 0, 1)
    for (z, (z0, z1)), (y, (y0, y1)), (x, (x0, x1)) in product(*spans[::-1]):
        part = voxels.field[x0:x1, y0:y1, z0:z1]
        field = np.pad(part, [(before, 1) for before in padding], constant_values=OUTSIDE)
        bodies = bodies_of(field)
        is_crumb = bodies.volumes < (mould.wall / voxels.step) ** 3  # too small to print or glue
        if is_crumb.all():
            continue
        bodies.paint(field, is_crumb, OUTSIDE)
        count = (2 ** bodies.clear_of(voxels.folded).sum(axis=1))[~is_crumb].sum()
        origin = voxels.in_mm(np.array([x0, y0, z0]) - padding)
        yield f"z{z:02}-y{y}-x{x}", Voxels(field, voxels.folded, origin, voxels.step), int(count)


def slice_heights(mould: Mould, sheet: float) -> Points:
    """The middle of each sheet in the stack."""
    count = max(round(mould.sides[2] / sheet), 1)
    if count > MAX_FILES:
        raise VenustasError(
            f"sheets of {sheet:g} mm make {count:,} slices and the limit is {MAX_FILES:,}; "
            "use thicker ones"
        )
    return np.asarray(mould.sides[2] / 2 + (np.arange(count) - (count - 1) / 2) * sheet)


def outlines_at(voxels: Voxels, height: float) -> list[Outline]:
    """The solid's cross-section."""
    layer, share = divmod(abs(height - voxels.origin[2]) / voxels.step, 1)
    pair = Voxels(
        voxels.field[:, :, int(layer) :][:, :, :2], voxels.folded, voxels.origin, voxels.step
    )
    pair = pair.unfolded([0, 1])
    section = pair.field @ np.array([1 - share, share]) + 0.5
    curves = [approximate_polygon(curve, 0.1) for curve in find_contours(section, 0.0)]
    return [pair.origin[:2] + curve * pair.step for curve in curves if len(curve) > 3]
