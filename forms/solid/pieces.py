"""Cutting a solid into pieces that fit a printer's bed."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.topology import Indices
from .crumbs import Box, hand_over_crumbs
from .layout import Layout
from .meshing import mesh_of
from .regions import bodies_of
from .solid import MAX_FILES, Piece
from .voxels import OUTSIDE, Voxels
from .well_composed import make_well_composed


def piece_counts(layout: Layout, bed: tuple[float, ...]) -> Indices:
    """How many equal pieces each side is cut into. A cut falls between two layers of voxels."""
    room = np.maximum(np.array(bed) - 2 * layout.detail, 1e-9)
    counts = np.where(layout.sides <= np.array(bed) + 1e-9, 1, np.ceil(layout.sides / room))
    if counts.prod() > MAX_FILES or room.min() < 4 * layout.detail:
        raise VenustasError(
            f"this bed is too small for an object of {layout.size:g} mm (the limit is "
            f"{MAX_FILES:,} pieces, of 6 voxels or more); use a larger bed or a smaller size"
        )
    if counts.prod() > 1 and (layout.sides / counts).prod() < layout.wall**3:
        raise VenustasError(
            f"every piece would be smaller than a cube of min-wall ({layout.wall:.3g} mm); "
            "use a larger bed or a thinner wall"
        )
    return np.asarray(counts, np.int64)


def cuts_of(voxels: Voxels, layout: Layout, counts: Indices) -> list[list[int]]:
    """For each axis, the layer at which each piece starts, and then the end.

    Pieces beyond a fold start and end at 0.
    """
    low, high = voxels.in_voxels(layout.box)
    inner = (np.linspace(a, b, n + 1)[1:-1] for a, b, n in zip(low, high, counts, strict=True))
    return [
        [0, *np.ceil(cuts - 1e-6).astype(int).clip(0).tolist(), layers]
        for cuts, layers in zip(inner, voxels.field.shape, strict=True)
    ]


def pieces_of(
    voxels: Voxels,
    layout: Layout,
    counts: Indices,
    bed: tuple[float, ...],
    threads: int,
    progress: Callable[[float], None],
) -> list[Piece]:
    """The pieces from the bottom up. Those beyond a fold are mirror images, and cost nothing."""
    spans = [
        [(k, start, end) for k, (start, end) in enumerate(pairwise(cuts)) if start < end]
        for cuts in cuts_of(voxels, layout, counts)
    ]
    boxes = []
    for box in product(*spans):
        place, start, end = np.array(box).T
        folded = voxels.folded & (2 * place + 1 == counts)
        boxes.append(Box(place, start - ~folded, _part(voxels, start, end, folded)))
    hand_over_crumbs(boxes, layout.wall, np.array(bed))

    pieces = []
    for done, one in enumerate(boxes):
        progress(done / len(boxes))
        part = replace(one.voxels, origin=voxels.in_mm(one.corner))
        if part.field.min() >= 0:
            continue
        make_well_composed(part.field)
        count = int((2 ** bodies_of(part.field).clear_of(part.folded).sum(axis=1)).sum())
        points, faces = mesh_of(part, threads)
        for flips in product(*({False, bool(fold)} for fold in voxels.folded & ~part.folded)):
            x, y, z = np.where(flips, counts - one.place, one.place + 1)
            image = np.where(flips, 2 * voxels.origin - points, points).astype(np.float32)
            wound = faces[:, ::-1].copy() if sum(flips) % 2 else faces
            pieces.append(Piece(f"z{z:02}-y{y}-x{x}", image, wound, count))
    return sorted(pieces, key=lambda piece: piece.name)


def _part(voxels: Voxels, start: Indices, end: Indices, folded: NDArray[np.bool_]) -> Voxels:
    """Some layers, closed by flat faces wherever they do not stay folded."""
    padding = np.where(folded, 0, 1)
    layers = voxels.field[tuple(map(slice, start, end))]
    field = np.pad(layers, [(before, 1) for before in padding], constant_values=OUTSIDE)
    for axis in np.flatnonzero(voxels.folded & ~folded & (start == 0)):
        plane = field.swapaxes(0, axis)[1]
        np.maximum(plane, 0, out=plane)  # a cut along a fold lies in its layer, not beside it
    return Voxels(field, folded, voxels.in_mm(start - padding), voxels.step)
