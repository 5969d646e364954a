"""From a finished body to what the workshop makes: turned and pinned pieces, or cut sheets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..geometry.polygons import Points
from ..geometry.topology import Indices
from .cutting.parts import CuttingPlan
from .holes import drill_core
from .layout import Layout
from .options import SolidOptions
from .overhang import Faces
from .pieces import cuts_of, pieces_of
from .pins import Pinning, drill_pins
from .report import CuttingReport, PieceReport, PinsReport, triple
from .solid import Piece
from .voxels import Voxels


def printed_pieces(
    finished: Voxels,
    filled: Voxels,
    drains: Points,
    layout: Layout,
    counts: Indices,
    options: SolidOptions,
    threads: int,
    progress: Callable[[float], None],
) -> tuple[list[Piece], Pinning]:
    """`filled` is the `finished` body without its cavities and its core."""
    assert options.bed is not None
    pinning = Pinning(finished, (), 0)
    if options.pins:
        if options.core:
            filled = replace(filled, field=filled.field.copy())
            drill_core(filled, options.core)
        cuts = [sorted(set(one)) for one in cuts_of(finished, layout, counts)]
        on_fold = finished.folded & (counts % 2 == 0)
        pinning = drill_pins(finished, filled, layout, cuts, on_fold, options.dowel, drains)
    return pieces_of(pinning.voxels, layout, counts, options.bed, threads, progress), pinning


def turned(piece: Piece, bed: tuple[float, ...], detail: float) -> tuple[Piece, PieceReport]:
    """The piece with the turn in which to print it."""
    faces = Faces(piece.vertices, piece.faces, detail)
    side, turn = faces.best_side(bed)
    piece = replace(piece, turn=turn)
    # The move that undoes `Piece.on_the_bed`.
    origin = turn.T @ (piece.vertices @ turn.T).min(axis=0)
    report = PieceReport(
        name=piece.name,
        size_mm=triple(np.ptp(piece.on_the_bed(), axis=0), 3),
        bodies=piece.bodies,
        lies_on=side,
        overhang=round(faces.overhang(side), 4),
        to_whole=tuple(map(tuple, (np.column_stack([turn.T, origin]).round(4) + 0.0).tolist())),
    )
    return piece, report


def cutting_report(plan: CuttingPlan) -> CuttingReport:
    parts, sheets = plan.parts, plan.sheets
    lengths = Counter[float]()
    for dowel in plan.dowels:
        lengths[dowel.diameter] += dowel.last - dowel.first + 1
    counts = Counter(dowel.diameter for dowel in plan.dowels)
    return CuttingReport(
        parts=len(parts),
        sheets=len(sheets),
        sheet_mm=(round(sheets[0].sides[0], 3), round(sheets[0].sides[1], 3)),
        used=round(float(np.mean([sheet.used for sheet in sheets])), 4),
        used_by_sheet=tuple(round(sheet.used, 4) for sheet in sheets),
        segments=plan.segments,
        placed_by=dict(Counter(str(part.placed_by) for part in parts)),
        bridges=plan.bridges,
        dowels=tuple(
            PinsReport(size, round(lengths[size] * plan.thickness / count, 1), count)
            for size, count in sorted(counts.items(), reverse=True)
        ),
    )


def all_turned(
    pieces: Sequence[Piece], bed: tuple[float, ...], detail: float
) -> tuple[list[Piece], tuple[PieceReport, ...]]:
    pairs = [turned(piece, bed, detail) for piece in pieces]
    return [piece for piece, _ in pairs], tuple(report for _, report in pairs)
