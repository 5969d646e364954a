"""The steps from a recipe to a solid, in order."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry.polygons import Points
from ..io.meshfile import volume_and_opening
from ..recipes.recipe import Recipe
from .carving import drill_core, hollow_out, rejoin
from .casting import SKIN, cast, mould_for
from .closing import closed_surface, upright
from .cutting import outlines_at, piece_counts, pieces_of, slice_heights
from .meshing import mesh_of
from .necks import Neck, necks_of
from .options import SolidOptions
from .solid import Solid
from .thickening import thicken

_LISTED_NECKS = 5


def make_solid(recipe: Recipe, options: SolidOptions, threads: int) -> Solid:
    shell = closed_surface(recipe)
    mould = mould_for(shell, options)
    counts = piece_counts(mould, options.bed) if options.bed else np.ones(3, np.int64)
    heights = slice_heights(mould, options.sheet) if options.sheet else np.empty(0)

    voxels = cast(shell, mould)
    if mould.wall > 2 * SKIN * mould.detail:
        thicken(voxels, mould.wall / voxels.step, *(mould.box - voxels.origin) / voxels.step)
    struts, lost = rejoin(voxels, mould.wall, None)  # a cage may consist of several parts
    thinnest, necks = necks_of(voxels, mould.size, mould.wall)

    warnings, holes = [], np.empty((0, 3))
    if options.hollow:
        voxels, holes = hollow_out(voxels, options.hollow, mould.size)
        if not len(holes):
            warnings.append(f"nothing is thick enough to hollow behind {options.hollow:g} mm walls")
    if options.core:
        drill_core(voxels, options.core)
    if is_drilled := bool(options.hollow or options.core):
        more_struts, more_lost = rejoin(voxels, mould.wall, options.core)
        struts, lost = struts or more_struts, lost + more_lost

    points, faces = mesh_of(voxels, threads)
    # Marching cubes blunts the tips by a fraction of a voxel, which a last stretch makes good.
    # Where a hole takes them off, the rest keeps its size.
    longest = float(np.ptp(points, axis=0).max())
    stretch = 1.0 if is_drilled and longest < mould.size - mould.detail else mould.size / longest
    floor = np.array([0, 0, points[:, 2].min()])

    def placed(points: ArrayLike) -> Points:
        return np.asarray((points - floor) * stretch)

    vertices = placed(points).astype(np.float32)
    pieces, crumbs = pieces_of(voxels, mould, counts, threads) if counts.prod() > 1 else ([], 0.0)
    pieces = [replace(one, vertices=placed(one.vertices).astype(np.float32)) for one in pieces]
    sections = (outlines_at(voxels, height) for height in heights)
    slices = [[curve * stretch for curve in section] for section in sections if section]

    weak = [replace(neck, place=tuple(placed(neck.place))) for neck in necks if neck.would_snap]
    warnings += [_snap_warning(neck) for neck in weak[:_LISTED_NECKS]]
    if (unlisted := len(weak) - _LISTED_NECKS) > 0:
        warnings.append(f"{unlisted} more neck{'s' * (unlisted > 1)} may snap too")
    if struts:
        warnings.append(f"struts of {mould.wall:.3g} mm hold parts that would be loose")
    if lost > (3 * mould.wall) ** 3:
        warnings.append(f"{_volume(lost)} of loose crumbs were left out")
    if crumbs:
        warnings.append(
            f"the pieces lack {_rounded(100 * crumbs)}% of the volume, in crumbs that the cuts "
            "leave too small to print; a larger bed or a thinner min-wall keeps more"
        )
    if (bodies := sum(piece.bodies for piece in pieces)) > len(pieces):
        warnings.append(f"the cuts leave {bodies} bodies to glue, in {len(pieces)} pieces")
    report: dict[str, Any] = {
        "size_mm": [round(float(side), 3) for side in np.ptp(vertices, axis=0)],
        "volume_mm3": volume_and_opening(vertices, faces)[0] / 6,
        "thinnest_neck_mm": round(thinnest, 3),
        "weak_necks": [
            {"thickness_mm": round(neck.thickness, 3), "place_mm": np.round(neck.place, 1).tolist()}
            for neck in weak
        ],
        "detail_mm": mould.detail,
        "min_wall_mm": round(mould.wall, 3),
        "triangles": len(faces),
        "drain_holes_mm": (placed(holes).round(1) + 0.0).tolist(),
        "pieces": max(len(pieces), 1),
        "slices": len(slices),
        "warnings": warnings,
    }
    turn = mould.scale * upright(recipe.cage)
    placement = np.column_stack([turn, mould.shift - floor - turn @ recipe.cage.centre]) * stretch
    return Solid(recipe, vertices, faces, placement, pieces, slices, report)


def _snap_warning(neck: Neck) -> str:
    place = ", ".join(f"{coordinate:z.0f}" for coordinate in neck.place)
    return (
        f"a neck of {_rounded(neck.thickness)} mm near ({place}) carries about "
        f"{_volume(neck.load)} and may snap, as may its symmetric copies; raise min-wall"
    )


def _volume(mm3: float) -> str:
    return f"{_rounded(mm3)} mm³" if mm3 < 1000 else f"{_rounded(mm3 / 1000)} cm³"


def _rounded(value: float) -> str:
    """To two significant digits, with no exponent."""
    return np.format_float_positional(value, 2, fractional=False, trim="-")
