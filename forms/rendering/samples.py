"""What lies under each sample, given the triangle that shows there: depth, normal and the maps.

Lanes hold eight samples of a row.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.vectors import Vector, cross, dot, minus, mix, scaled, unit, vectors_at
from ..jit import inlined, inner, kernel
from ..lanes import (
    LANES,
    Lanes,
    bits,
    first_bit,
    gather,
    lane_numbers,
    load,
    load_some,
    store,
    store_some,
    where,
)
from .shot import Shot

MAP_NAMES = ("curvature", "orientation", "area", "edge_length", "depth")
_MAP_SAMPLES = 4  # along one pixel of the maps

Planes = NDArray[np.float32]  # stored by channel: one plane of numbers for each coordinate
Turn = tuple[Vector, Vector, Vector]  # a matrix's rows


@inlined
def _at(grids: Planes, size: int, k: Lanes) -> Vector:
    """Point k of flattened grids whose planes have that size."""
    return gather(grids, 0, k), gather(grids, size, k), gather(grids, 2 * size, k)


@inlined
def _turned(turn: Turn, p: Vector) -> Vector:
    """A direction in a patch's grid, in the camera's axes and in samples."""
    return dot(turn[0], p), dot(turn[1], p), dot(turn[2], p)


@inlined
def _locate(shot: Shot, triangle: Lanes) -> tuple[Lanes, Turn, Lanes]:
    """Where each one's transform starts, its turn, and its quad's first corner in the grids."""
    width, m = shot.grids.shape[2], shot.transforms
    quad, side, shift = max(triangle, 0) >> 1, width - 3, first_bit(width - 3)
    patch, i, j = quad >> 2 * shift, (quad >> shift) & (side - 1), quad & (side - 1)
    corner = (gather(shot.source, 0, patch) * (3 * width) + i + 1) * width + j + 1
    start = 12 * patch
    return start, (_at(m, 1, start), _at(m, 1, start + 4), _at(m, 1, start + 8)), corner


@kernel
def vertex_normals(grids: Planes) -> Planes:
    """Unit normals from central differences, which the ring makes seamless. The ring gets none."""
    width, size = grids.shape[2], grids.shape[2] ** 2
    normals = np.empty(grids.shape, np.float32)
    for patch in range(len(grids)):
        for k in range(width, size - width, LANES):
            at = 3 * size * patch + min(k, size - width - LANES)
            along = minus(vectors_at(grids, size, at + 1), vectors_at(grids, size, at - 1))
            down = minus(vectors_at(grids, size, at + width), vectors_at(grids, size, at - width))
            normal = unit(cross(along, down))
            for c in range(3):
                store(normals, at + c * size, normal[c])
    return normals


@kernel
def depth_and_normals(
    shot: Shot, normals: Planes, triangles: NDArray[np.int32], out: Planes
) -> None:
    """Fill (4, rows, columns) with z and the smooth normal turned to the camera, or zeros."""
    grids, width, size = shot.grids, shot.grids.shape[2], shot.grids.shape[2] ** 2
    for row in range(shot.rows):
        for column in range(0, shot.columns, LANES):
            left = shot.columns - column
            triangle = load_some(triangles, (row, column), left)
            if not bits(triangle >= 0):
                for plane in range(4):
                    store_some(out, (plane, row, column), left, 0.0)
                continue
            start, turn, ka = _locate(shot, triangle)
            kb, kc = ka + where((triangle & 1) > 0, width, 1), ka + width + 1
            a, shift = _at(grids, size, ka), _at(shot.transforms, 4, start + 3)
            u = _turned(turn, minus(_at(grids, size, kb), a))
            v, corner = _turned(turn, minus(_at(grids, size, kc), a)), _turned(turn, a)
            x, y = lane_numbers() + column - shift[0] - corner[0], row - shift[1] - corner[1]
            # The sample's barycentric coordinates, kept inside a triangle that is seen edge on.
            area = u[0] * v[1] - u[1] * v[0]
            rate = area / (area * area + 1e-20)
            to_b = min(max((x * v[1] - y * v[0]) * rate, 0), 1)
            to_c = min(max((y * u[0] - x * u[1]) * rate, 0), 1 - to_b)
            z = shift[2] + corner[2] + to_b * u[2] + to_c * v[2]

            na, nb, nc = _at(normals, size, ka), _at(normals, size, kb), _at(normals, size, kc)
            normal = _turned(turn, mix(1 - to_b - to_c, na, to_b, nb, to_c, nc))
            # Which side shows is the flat triangle's to say: smooth normals tip over at outlines.
            normal = scaled(normal, where(dot(normal, cross(u, v)) * area > 0, 1.0, -1.0))
            values = (z, *unit((normal[0], normal[1], max(normal[2], 1e-3))))
            for plane in range(4):
                store_some(out, (plane, row, column), left, where(triangle < 0, 0, values[plane]))


@kernel
def maps_of(
    shot: Shot, normals: Planes, triangles: NDArray[np.int32], planes: Planes, cell: int
) -> NDArray[np.uint8]:
    """(rows / cell, frame columns / cell, 5) maps, black where empty. See docs/method.md."""
    rows, columns, step = shot.rows // cell, shot.frame_columns // cell, cell // _MAP_SAMPLES
    maps = np.empty((rows, columns, len(MAP_NAMES)), np.uint8)
    sums = np.empty((len(MAP_NAMES), LANES), np.float32)
    for row in range(rows):
        for column in range(0, columns, LANES):
            sums.fill(0)
            for k in range(_MAP_SAMPLES**2):
                y = row * cell + k // _MAP_SAMPLES * step + step // 2
                x = min(lane_numbers() + column, columns - 1) * cell
                x += k % _MAP_SAMPLES * step + step // 2
                x = where(x < shot.columns, x, shot.frame_columns - 1 - x)
                triangle = gather(triangles, (y, 0), x)
                if bits(triangle >= 0):
                    z, facing = gather(planes, (0, y, 0), x), gather(planes, (3, y, 0), x)
                    values = _mapped(shot, normals, triangle, z, facing)
                    for c in range(len(MAP_NAMES)):
                        value = where(triangle < 0, 0, min(max(values[c], 0), 1))
                        store(sums, (c, 0), load(sums, (c, 0)) + value)
            for k in range(min(LANES, columns - column)):
                for c in range(len(MAP_NAMES)):
                    maps[row, column + k, c] = sums[c, k] * (255 / _MAP_SAMPLES**2) + 0.5
    return maps


@inner
def _mapped(shot: Shot, normals: Planes, triangle: Lanes, z: Lanes, facing: Lanes) -> Any:
    """The values of `MAP_NAMES` at those samples, mostly from 0 to 1."""
    grids, width, size = shot.grids, shot.grids.shape[2], shot.grids.shape[2] ** 2
    frame = np.sqrt(shot.rows * shot.frame_columns)
    even_edge = 2 * frame / np.sqrt(len(shot.source)) / (width - 3)  # about that of a plain ball
    _, turn, k = _locate(shot, triangle)
    scale = np.sqrt(dot(turn[0], turn[0]))  # from the grids to samples
    p = minus(_at(grids, size, k + width + 1), _at(grids, size, k))
    q = minus(_at(grids, size, k + width), _at(grids, size, k + 1))
    dp = minus(_at(normals, size, k + width + 1), _at(normals, size, k))
    dq = minus(_at(normals, size, k + width), _at(normals, size, k + 1))
    across, squares = cross(p, q), (dot(p, p) + dot(q, q)) * scale * scale + 1e-12
    curvature = (dot(p, dp) + dot(q, dq)) * scale / squares * frame
    curvature = where(dot(turn[2], across) < 0, -curvature, curvature)
    across = scaled(across, scale * scale)
    return (
        0.5 + curvature / (abs(curvature) + 40) / 2,
        facing,
        0.5 + np.log2(np.sqrt(dot(across, across)) / 2 / even_edge**2 + 1e-12) / 12,
        0.5 + np.log2(np.sqrt(squares) / 2 / even_edge) / 6,
        0.5 + z / frame,
    )
