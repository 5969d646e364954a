"""Cutting a solid up: into pieces that fit a printer's bed, and into slices for a laser cutter."""

from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from skimage.measure import approximate_polygon, find_contours

from ..errors import VenustasError
from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .casting import Mould
from .meshing import mesh_of
from .regions import bodies_of
from .solid import Piece
from .voxels import OUTSIDE, Voxels

Outline = NDArray[np.float64]  # (n, 2) a closed curve, in mm
MAX_FILES = 2000


def piece_counts(mould: Mould, bed: tuple[float, float, float]) -> Indices:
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
    voxels: Voxels, mould: Mould, counts: Indices, threads: int
) -> tuple[list[Piece], float]:
    """The pieces from the bottom up, and the share of the volume that is left out as crumbs.

    Pieces beyond a fold are mirror images, and cost nothing.
    """
    low, high = (mould.box - voxels.origin) / voxels.step
    spans = []
    for axis, count in enumerate(counts):
        cuts = np.ceil(np.linspace(low[axis], high[axis], count + 1)[1:-1] - 1e-6).astype(int)
        layers = pairwise([0, *cuts.clip(0), voxels.field.shape[axis]])
        spans.append([(k, start, end) for k, (start, end) in enumerate(layers) if start < end])
    pieces, whole, crumbs = [], 0.0, 0.0
    for box in product(*spans):
        place, start, end = np.array(box).T
        part = _part(voxels, start, end, voxels.folded & (2 * place + 1 == counts))
        bodies = bodies_of(part.field)
        is_crumb = bodies.volumes < (mould.wall / voxels.step) ** 3  # too small to print or glue
        whole, crumbs = whole + bodies.volumes.sum(), crumbs + bodies.volumes[is_crumb].sum()
        if is_crumb.all():
            continue
        bodies.paint(part.field, is_crumb, OUTSIDE)
        count = int((2 ** bodies.clear_of(part.folded).sum(axis=1))[~is_crumb].sum())
        points, faces = mesh_of(part, threads)
        for flips in product(*({False, bool(fold)} for fold in voxels.folded & ~part.folded)):
            x, y, z = np.where(flips, counts - place, place + 1)
            image = np.where(flips, 2 * voxels.origin - points, points).astype(np.float32)
            wound = faces[:, ::-1].copy() if sum(flips) % 2 else faces
            pieces.append(Piece(f"z{z:02}-y{y}-x{x}", image, wound, count))
    if not pieces:
        raise VenustasError(
            f"every piece would be smaller than a cube of min-wall ({mould.wall:.3g} mm); "
            "use a larger bed or a thinner wall"
        )
    return sorted(pieces, key=lambda piece: piece.name), float(crumbs / whole)


def _part(voxels: Voxels, start: Indices, end: Indices, folded: NDArray[np.bool_]) -> Voxels:
    """Some layers, closed by flat faces wherever they do not stay folded."""
    padding = np.where(folded, 0, 1)
    layers = voxels.field[tuple(map(slice, start, end))]
    field = np.pad(layers, [(before, 1) for before in padding], constant_values=OUTSIDE)
    for axis in np.flatnonzero(voxels.folded & ~folded & (start == 0)):
        plane = field.swapaxes(0, axis)[1]
        np.maximum(plane, 0, out=plane)  # a cut along a fold lies in its layer, not beside it
    return Voxels(field, folded, voxels.in_mm(start - padding), voxels.step)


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
