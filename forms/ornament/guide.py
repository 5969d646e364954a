"""The guide: a coarse, smoothed copy of a surface, with the attributes that ornament follows.

Its size depends on the cage alone, so more levels make the same ornament smoother, and never move
it. Like a surface, it is one square grid for each computed patch.
"""

from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.seams import Grids, Seams, stitch
from ..geometry.topology import Indices
from ..geometry.vectors import Vector, cross, dot, minus
from ..jit import inlined, inner, kernel
from ..lanes import LANES, load, store, store_some

Field = NDArray[np.float32]  # (computed patches, guide side + 1, guide side + 1)

_QUADS = 25_000  # about how many a guide has
_LOBED_AREA = 20.0  # of a lobed ball of radius 1; a plain one has 4π
_TINY = f32(1e-12)


class Guide(NamedTuple):
    """Lengths are in cage radii, for a whole patch's side at the rate that holds at that point."""

    normals: NDArray[np.float32]  # (3, ...) outward, and shorter than 1 along sharp ridges
    spacing: NDArray[np.float32]  # (2, ...) across the grid's columns, and across its rows
    stretch: Field  # from -1, where quads are long down the columns, to 1, along the rows
    bend: Field  # how far the normal turns, in radians
    reach: Field  # the distance from the form's middle
    facing: Field  # the cosine between the normal and the way out from the middle
    area: Field  # each point's share of what shows: by area, and on a ball by radius⁴ too
    usual_spacing: float  # across a quad's shorter side, but no more than a lobed ball's
    inland: Field  # 0 on a boundary, which ornament leaves in place, and 1 elsewhere


def guide_side(patches: int, side: int) -> int:
    """How many quads a guide has along each patch, for a cage of that many patches."""
    return min(int(2 ** max(round(log2(_QUADS / patches) / 2), 1)), side)


def guide_of(grids: Grids, seams: Seams, axis: int | None, is_ball: bool) -> Guide:
    """The middle is the cage's centre or, where sets run along an axis, that axis.

    `is_ball` says that the cage is closed, and that every face looks away from its centre.
    """
    side = guide_side(len(seams.source), grids.shape[2] - 3)
    return Guide(*_measured(grids, seams, side, -1 if axis is None else axis, is_ball))


def seen_from(guide: Guide, zone: Field) -> Guide:
    """With one zone's own shares and usual spacing, so that the others do not move its ornament."""
    area = guide.area * zone
    area /= max(area.sum(), _TINY)
    usual = float((area * np.minimum(*guide.spacing)).sum())
    return guide._replace(area=area, usual_spacing=usual)


@kernel
def _measured(grids: Grids, seams: Seams, side: int, axis: int, is_ball: bool) -> Any:
    points = _coarse_points(grids, side)
    _stitch_and_smooth(points, seams, np.int64(2))
    normals, spacing, stretch, area = _frames(points, seams.source)
    stitch(normals, seams)
    turns = _turns(normals)
    _stitch_and_smooth(turns, seams, np.int64(4))
    _stitch_and_smooth(normals, seams, np.int64(1))
    radius, radial = reach, facing = _seen_from_middle(points, normals, np.int64(-1))
    if axis >= 0:
        reach, facing = _seen_from_middle(points, normals, axis)
    usual = _share_out(area, spacing, radius, len(seams.source), is_ball)
    inland, is_open = _inland(seams, side)
    sign, bend = _outward_sign(area, radius, radial, is_ball, is_open), np.empty(area.shape, f32)
    outward = np.empty((3, len(area), side + 1, side + 1), f32)
    for patch in range(len(area)):
        for i in range(side + 1):
            for j in range(side + 1):
                facing[patch, i, j] *= sign[patch, i, j]
                bend[patch, i, j] = turns[patch, 0, i + 1, j + 1]
                for c in range(3):
                    outward[c, patch, i, j] = sign[patch, i, j] * normals[patch, c, i + 1, j + 1]
    return outward, spacing, stretch, bend, reach, facing, area, usual, inland


@inner
def _stitch_and_smooth(grids: Grids, seams: Seams, times: Any) -> None:
    """In place. Each time, each point moves halfway to the mean of its four neighbours."""
    width, end = grids.shape[2], grids.size - grids.shape[2]
    new = np.empty(grids.size + LANES, f32)
    for time in range(times + 1):
        for k in range(width, end if time else 0, LANES):
            at = min(k, end - LANES)
            across = load(grids, at - 1) + load(grids, at + 1)
            around = across + (load(grids, at - width) + load(grids, at + width))
            store(new, at, load(grids, at) * 0.5 + around * 0.125)
        for k in range(width, end if time else 0, LANES):
            store_some(grids, k, end - k, load(new, k))
        stitch(grids, seams)


@inlined
def _at(grids: Grids, patch: int, i: int, j: int) -> Vector:
    return grids[patch, 0, i, j], grids[patch, 1, i, j], grids[patch, 2, i, j]


@inlined
def _length(p: Vector) -> Any:
    return np.sqrt(dot(p, p))


@inlined
def _differences(grids: Grids, patch: int, i: int, j: int) -> tuple[Vector, Vector]:
    """From the point before to the point after, along the row and down the column."""
    return (
        minus(_at(grids, patch, i, j + 1), _at(grids, patch, i, j - 1)),
        minus(_at(grids, patch, i + 1, j), _at(grids, patch, i - 1, j)),
    )


@inner
def _coarse_points(grids: Grids, side: int) -> Grids:
    step = (grids.shape[2] - 3) // side
    points = np.zeros((len(grids), 3, side + 3, side + 3), f32)
    for patch in range(len(grids)):
        for c in range(3):
            for i in range(side + 1):
                for j in range(side + 1):
                    points[patch, c, i + 1, j + 1] = grids[patch, c, i * step + 1, j * step + 1]
    return points


@inner
def _frames(points: Grids, source: Indices) -> tuple[Grids, NDArray[np.float32], Field, Field]:
    """The normals, as grids with a ring; and the spacing, the stretch and each point's area."""
    count, side = len(points), points.shape[2] - 3
    normals, spacing = np.zeros(points.shape, f32), np.empty((2, count, side + 1, side + 1), f32)
    stretch, area = np.empty(spacing.shape[1:], f32), np.empty(spacing.shape[1:], f32)
    copies = np.zeros(count, f32)
    for patch in source:
        copies[patch] += 1
    for patch in range(count):
        for i in range(side + 1):
            for j in range(side + 1):
                along, down = _differences(points, patch, i + 1, j + 1)
                across, uu, vv = cross(along, down), dot(along, along), dot(down, down)
                size = _length(across)
                # The normal fades where the quad collapses, as the rule's does, and never flips.
                scale = f32(1) / (size + f32(0.01) * (uu + vv) + _TINY)
                for c in range(3):
                    normals[patch, c, i + 1, j + 1] = across[c] * scale
                spacing[0, patch, i, j] = size / np.sqrt(vv + _TINY) * f32(side / 2)
                spacing[1, patch, i, j] = size / np.sqrt(uu + _TINY) * f32(side / 2)
                stretch[patch, i, j] = (uu - vv) / (uu + vv + _TINY)
                shared = (2 if i == 0 or i == side else 1) * (2 if j == 0 or j == side else 1)
                area[patch, i, j] = (size + _TINY) * (copies[patch] / f32(shared))
    return normals, spacing, stretch, area


@inner
def _turns(normals: Grids) -> Grids:
    """The bend, as grids of one channel."""
    side = normals.shape[2] - 3
    turns = np.zeros((len(normals), 1, side + 3, side + 3), f32)
    for patch in range(len(normals)):
        for i in range(1, side + 2):
            for j in range(1, side + 2):
                along, down = _differences(normals, patch, i, j)
                turns[patch, 0, i, j] = np.sqrt(dot(along, along) + dot(down, down)) * f32(side / 2)
    return turns


@inner
def _seen_from_middle(points: Grids, normals: Grids, axis: Any) -> tuple[Field, Field]:
    """The reach and the facing, from that axis or, if it is -1, from the centre."""
    shape = len(points), points.shape[2] - 2, points.shape[2] - 2
    reach, facing = np.empty(shape, f32), np.empty(shape, f32)
    for patch in range(len(points)):
        for i in range(shape[1]):
            for j in range(shape[2]):
                x, y, z = _at(points, patch, i + 1, j + 1)
                ray = x * f32(axis != 0), y * f32(axis != 1), z * f32(axis != 2)
                reach[patch, i, j] = far = _length(ray)
                normal = _at(normals, patch, i + 1, j + 1)
                facing[patch, i, j] = dot(normal, ray) / (far + f32(1e-6))
    return reach, facing


@inner
def _share_out(
    area: Field, spacing: NDArray[np.float32], radius: Field, patches: int, is_ball: bool
) -> float:
    """Turn areas into shares, in place, and return the usual spacing."""
    shares, far = area.reshape(-1), radius.reshape(-1)
    wide, tall = spacing[0].reshape(-1), spacing[1].reshape(-1)
    weights, total, narrow, mean_radius = np.empty(len(far)), 0.0, 0.0, 0.0
    for k in range(len(far)):
        # Much of a ball's surface lies folded away inside it.
        weights[k] = weight = shares[k] * (np.float64(far[k]) ** 4 + 1e-30 if is_ball else 1.0)
        total, mean_radius = total + weight, mean_radius + weight * far[k]
        narrow += weight * min(wide[k], tall[k])
    for k in range(len(far)):
        shares[k] = weights[k] / total
    most = mean_radius * np.sqrt(_LOBED_AREA / patches) if is_ball else narrow
    return float(min(narrow, most) / total)


@inner
def _outward_sign(area: Field, radius: Field, radial: Field, is_ball: bool, is_open: Any) -> Field:
    """-1 where a closed form is inside out. It passes through 0, so that relief never jumps."""
    sign = np.empty(area.shape, f32)
    shares, far, cosine = area.reshape(-1), radius.reshape(-1), radial.reshape(-1)
    signed, whole, out = 0.0, 1e-9, sign.reshape(-1)
    for k in range(len(out)):
        signed += shares[k] * cosine[k] * (1 if is_ball else far[k])  # the latter is the volume
        whole += shares[k] * (abs(cosine[k]) if is_ball else far[k])
    for k in range(len(out)):
        # Where a ball as a whole is neither one nor the other, each part's own facing decides.
        vote = 8 * signed / whole + 6 * cosine[k] if is_ball else 200 * signed / whole
        out[k] = 1 if is_open else min(max(vote, -1.0), 1.0)
    return sign


@inner
def _inland(seams: Seams, side: int) -> tuple[Field, bool]:
    """Also whether there is any boundary."""
    inland, is_open = np.empty((len(seams.across), side + 1, side + 1), f32), False
    inland.fill(1)
    for patch in range(len(inland)):
        for k in range(4):
            i, j = side * (k >> 1), side * (0 < k < 3)  # the corner where side k starts
            if seams.on_rim[patch, k]:
                inland[patch, i, j], is_open = 0, True
            for step in range(side + 1 if seams.across[patch, k] < 0 else 0):
                inland[patch, step if k & 1 else i, j if k & 1 else step] = 0
    return inland, is_open


@inlined
def smoothstep(x: Any, start: Any, end: Any) -> Any:
    """0 up to `start` and 1 from `end`, with no kink between."""
    t = min(max((x - f32(start)) / f32(end - start), f32(0)), f32(1))
    return t * t * (f32(3) - f32(2) * t)
