"""Cutting a solid into pieces that fit a printer's bed."""

from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.topology import Indices
from .layout import Layout
from .meshing import mesh_of
from .regions import bodies_of
from .solid import MAX_FILES, Piece
from .voxels import OUTSIDE, Voxels


def piece_counts(layout: Layout, bed: tuple[float, float, float]) -> Indices:
    """How many equal pieces each side is cut into. A cut falls between two layers of voxels."""
    room = np.maximum(np.array(bed) - 2 * layout.detail, 1e-9)
    counts = np.where(layout.sides <= np.array(bed) + 1e-9, 1, np.ceil(layout.sides / room))
    if counts.prod() > MAX_FILES or room.min() < 4 * layout.detail:
        raise VenustasError(
            f"this bed is too small for an object of {layout.size:g} mm (the limit is "
            f"{MAX_FILES:,} pieces, of 6 voxels or more); use a larger bed or a smaller size"
        )
    return np.asarray(counts, np.int64)


def pieces_of(
    voxels: Voxels, layout: Layout, counts: Indices, threads: int
) -> tuple[list[Piece], float]:
    """The pieces from the bottom up, and the share of the volume that is left out as crumbs.

    Pieces beyond a fold are mirror images, and cost nothing.
    """
    low, high = voxels.in_voxels(layout.box)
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
        is_crumb = bodies.volumes < (layout.wall / voxels.step) ** 3  # too small to print or glue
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
            f"every piece would be smaller than a cube of min-wall ({layout.wall:.3g} mm); "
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
