"""What lies under each sample, given the triangle that shows there: depth, normal and the maps."""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from ..geometry.vectors import Vector, cross, dot, minus, mix, scaled, unit
from ..jit import inlined, kernel
from .shot import Shot

MAP_NAMES = ("curvature", "orientation", "area", "edge_length", "depth")

Planes = NDArray[np.float32]  # stored by channel: one plane of numbers for each coordinate


@inlined
def _at(grids: Planes, source: Any, k: Any) -> Vector:
    """Point k of a flattened grid."""
    return grids[source, 0, u64(k)], grids[source, 1, u64(k)], grids[source, 2, u64(k)]


@inlined
def _turned(m: Planes, patch: Any, p: Vector) -> Vector:
    """A direction in a patch's grid, in the camera's axes and in samples. `m` is `transforms`."""
    return (
        dot((m[patch, 0, 0], m[patch, 0, 1], m[patch, 0, 2]), p),
        dot((m[patch, 1, 0], m[patch, 1, 1], m[patch, 1, 2]), p),
        dot((m[patch, 2, 0], m[patch, 2, 1], m[patch, 2, 2]), p),
    )


@inlined
def _locate(triangle: Any, side: int, bits: int) -> tuple[Any, Any]:
    """A triangle's patch, and its quad's first corner in the flattened grid. side = 2 ** bits."""
    quad = triangle >> 1
    i, j = (quad >> bits) & (side - 1), quad & (side - 1)
    return u64(quad >> 2 * bits), (i + 1) * (side + 3) + j + 1


@kernel
def vertex_normals(grids: Planes) -> Planes:
    """(patches, 3, width²) unit normals from central differences, which the ring makes seamless."""
    width = grids.shape[2]
    points = grids.reshape(len(grids), 3, -1)
    normals = np.empty_like(points)
    for patch in range(len(points)):
        x, y, z = points[patch, 0], points[patch, 1], points[patch, 2]
        x_row, y_row, z_row = x[width - 1 :], y[width - 1 :], z[width - 1 :]
        x_below, y_below, z_below = x[2 * width :], y[2 * width :], z[2 * width :]
        nx, ny, nz = normals[patch, 0, width:], normals[patch, 1, width:], normals[patch, 2, width:]
        for k in range(len(x_below)):
            along = x_row[k + 2] - x_row[k], y_row[k + 2] - y_row[k], z_row[k + 2] - z_row[k]
            down = x_below[k] - x[k], y_below[k] - y[k], z_below[k] - z[k]
            nx[k], ny[k], nz[k] = unit(cross(along, down))
    return normals


@kernel
def depth_and_normals(
    shot: Shot, normals: Planes, triangles: NDArray[np.int32], out: Planes
) -> None:
    """Fill (4, rows, frame columns) with z and the smooth normal turned to the camera, or zeros."""
    side, m = shot.grids.shape[2] - 3, shot.transforms
    points, bits = shot.grids.reshape(normals.shape), int(np.log2(side) + 0.5)
    for row in range(shot.rows):
        for plane in range(4):
            out[plane, row][: shot.columns] = 0
        for column in range(shot.columns):
            triangle = triangles[row, column]
            if triangle < 0:
                continue
            patch, ka = _locate(triangle, side, bits)
            source = u64(shot.source[patch])
            kb, kc = ka + (side + 3 if triangle & 1 else 1), ka + side + 4
            a, b, c = _at(points, source, ka), _at(points, source, kb), _at(points, source, kc)
            ab, ac = minus(b, a), minus(c, a)
            corner, u, v = _turned(m, patch, a), _turned(m, patch, ab), _turned(m, patch, ac)
            x, y = f32(column) - m[patch, 0, 3] - corner[0], f32(row) - m[patch, 1, 3] - corner[1]
            # The sample's barycentric coordinates, kept inside a triangle that is seen edge on.
            area = u[0] * v[1] - u[1] * v[0]
            rate = area / (area * area + f32(1e-20))
            to_b = min(max((x * v[1] - y * v[0]) * rate, f32(0)), f32(1))
            to_c = min(max((y * u[0] - x * u[1]) * rate, f32(0)), f32(1) - to_b)
            out[0, row, column] = m[patch, 2, 3] + corner[2] + to_b * u[2] + to_c * v[2]

            na, nb, nc = (
                _at(normals, source, ka),
                _at(normals, source, kb),
                _at(normals, source, kc),
            )
            normal = _turned(m, patch, mix(f32(1) - to_b - to_c, na, to_b, nb, to_c, nc))
            # Which side shows is the flat triangle's to say: smooth normals tip over at outlines.
            flip = f32(1) if dot(normal, cross(u, v)) * area > 0 else f32(-1)
            normal = unit((normal[0] * flip, normal[1] * flip, max(normal[2] * flip, f32(1e-3))))
            out[1, row, column], out[2, row, column], out[3, row, column] = normal
        # Where only the left half was drawn, mirror it, and the x of its normals.
        for plane in range(4):
            line, sign = out[plane, row], f32(-1 if plane == 1 else 1)
            for column in range(shot.frame_columns - shot.columns):
                line[u64(shot.frame_columns - 1 - column)] = sign * line[column]


@kernel
def maps_of(
    shot: Shot, normals: Planes, triangles: NDArray[np.int32], planes: Planes, cell: int
) -> NDArray[np.uint8]:
    """(rows / cell, frame columns / cell, 5) maps, black where empty. See docs/method.md."""
    side, m = shot.grids.shape[2] - 3, shot.transforms
    points, bits = shot.grids.reshape(normals.shape), int(np.log2(side) + 0.5)
    frame = np.sqrt(shot.rows * shot.frame_columns)
    even_edge = 2 * frame / np.sqrt(len(shot.source)) / side  # about that of a plain ball
    sums = np.zeros((shot.rows // cell, shot.frame_columns // cell, len(MAP_NAMES)), f32)
    step = max(cell // 4, 1)
    for row in range(step // 2, sums.shape[0] * cell, step):
        for column in range(step // 2, sums.shape[1] * cell, step):
            mirror = shot.frame_columns - 1 - column
            triangle = triangles[row, column if column < shot.columns else mirror]
            if triangle < 0:
                continue
            patch, k = _locate(triangle, side, bits)
            source, below = u64(shot.source[patch]), k + side + 3
            p = minus(_at(points, source, below + 1), _at(points, source, k))
            q = minus(_at(points, source, below), _at(points, source, k + 1))
            dp = minus(_at(normals, source, below + 1), _at(normals, source, k))
            dq = minus(_at(normals, source, below), _at(normals, source, k + 1))
            facing = _turned(m, patch, cross(p, q))[2]
            p, q = _turned(m, patch, p), _turned(m, patch, q)
            dp, dq = _unit_turned(m, patch, dp), _unit_turned(m, patch, dq)
            squares, across = dot(p, p) + dot(q, q) + 1e-12, cross(p, q)
            curvature = np.sign(facing) * (dot(p, dp) + dot(q, dq)) / squares * frame
            values = (
                0.5 + curvature / (abs(curvature) + 40) / 2,
                np.float64(planes[3, row, column]),
                0.5 + np.log2(np.sqrt(dot(across, across)) / 2 / even_edge**2 + 1e-12) / 12,
                0.5 + np.log2(np.sqrt(squares) / 2 / even_edge) / 6,
                0.5 + planes[0, row, column] / frame,
            )
            for channel, value in enumerate(values):
                sums[row // cell, column // cell, channel] += min(max(value, 0.0), 1.0)
    return (sums * f32(255 * (step / cell) ** 2) + f32(0.5)).astype(np.uint8)


@inlined
def _unit_turned(m: Planes, patch: Any, p: Vector) -> Vector:
    """Turned to the camera's axes, but not scaled to samples."""
    scale = np.sqrt(m[patch, 0, 0] ** 2 + m[patch, 0, 1] ** 2 + m[patch, 0, 2] ** 2)
    return scaled(_turned(m, patch, p), f32(1) / f32(scale))
