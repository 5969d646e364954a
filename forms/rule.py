"""The weighted Catmull-Clark rule, and the loops that apply it. See docs/method.md.

The loops share this file with the rule because Numba's cache does not notice a change to a
function in another file.

Points are stored by channel: x, y, z and, where weights vary, the position along the axis.
A level's weights are a (sets, 7) array, and `stops` holds each set's position along the axis.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from .jit import inlined, kernel
from .patches import Fans, Limits
from .topology import Indices, Topology

Floats = NDArray[Any]
Vector = tuple[Any, Any, Any]

# Columns of a weight array, in the order of `weights.NAMES`.
WF, WE, WP, W1, W2, W3, W4 = range(7)


# The rule, for one coordinate. Constants are float32 so that the grids' loops stay in float32.


@inlined
def scaled_normal(c: Vector, s: Any) -> Vector:
    """Of length s along c, fading to zero as the face collapses."""
    length = np.sqrt(c[0] * c[0] + c[1] * c[1] + c[2] * c[2])
    scale = s / (length + f32(0.001) * s * s + f32(1e-30))
    return c[0] * scale, c[1] * scale, c[2] * scale


@inlined
def quad_normal(p: Vector, q: Vector) -> Vector:
    """The scaled normal of a quad with diagonals p and q."""
    squares = p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + q[0] * q[0] + q[1] * q[1] + q[2] * q[2]
    return scaled_normal(cross(p, q), f32(0.5) * np.sqrt(squares))


@inlined
def cross(p: Vector, q: Vector) -> Vector:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inlined
def face_point(mean: Any, v: Any, c: Any, normal: Any, wf: Any, w3: Any, w4: Any) -> Any:
    """From the corners' mean, and the corners made as vertex point and as face point."""
    slide = (f32(1) + w4) * w3 * (v - c) * f32(0.25)
    blend = w4 * ((v + c) * f32(0.5) - mean)
    return mean + slide + blend + wf * normal


@inlined
def edge_point(faces: Any, midpoint: Any, normal: Any, we: Any, w1: Any) -> Any:
    """From the means of the two face points, the two ends and the two normals."""
    return midpoint + (f32(1) + w1) * f32(0.5) * (faces - midpoint) + we * normal


@inlined
def vertex_point(faces: Any, edges: Any, p: Any, normal: Any, n: Any, wp: Any, w2: Any) -> Any:
    """From the means of the n face points, edge midpoints and normals around p."""
    return p + ((f32(1) + w2) * (faces - p) + (f32(2) - w2) * (edges - p)) / n + wp * normal


@inlined
def boundary_point(p: Any, neighbours: Any, pull: Any) -> Any:
    """From the sum of p's two neighbours along the boundary."""
    return p + pull * (neighbours - p - p)


@kernel
def blend_sets(sets: Floats, column: int, stops: Floats, position: Floats, out: Floats) -> None:
    """One weight at each position along the axis: linear between stops, constant beyond."""
    out[:] = sets[0, column]
    for s in range(1, len(stops)):
        start, rate = stops[s - 1], f32(1) / (stops[s] - stops[s - 1])
        change = sets[s, column] - sets[s - 1, column]
        for k in range(len(out)):
            out[k] += change * min(max((position[k] - start) * rate, f32(0)), f32(1))


@kernel
def confine(x: Floats, y: Floats, z: Floats, limits: Limits) -> None:
    """Draw points that lie beyond a boundary plane straight toward the middle, onto it."""
    planes, squeeze = limits.planes, limits.squeeze
    if len(planes) == 0:
        return
    reach = np.ones_like(x)
    for q in planes.astype(x.dtype):
        qx, qy, qz = q[0], q[1], q[2]
        for k in range(len(x)):
            reach[k] = max(reach[k], qx * x[k] + qy * y[k] + qz * z[k])
    for k in range(len(x)):
        if reach[k] > 1:
            px, py, pz, excess = x[k], y[k], z[k], 1 - 1 / reach[k]
            x[k] -= excess * (squeeze[0, 0] * px + squeeze[0, 1] * py + squeeze[0, 2] * pz)
            y[k] -= excess * (squeeze[1, 0] * px + squeeze[1, 1] * py + squeeze[1, 2] * pz)
            z[k] -= excess * (squeeze[2, 0] * px + squeeze[2, 1] * py + squeeze[2, 2] * pz)


# Any polygon mesh, through index tables: the first level.


@inlined
def _between(points: Floats, start: int, end: int) -> Vector:
    p = points
    return p[0, end] - p[0, start], p[1, end] - p[1, start], p[2, end] - p[2, start]


@inlined
def _polygon_normal(points: Floats, corners: Indices) -> Vector:
    if len(corners) == 4:
        p, q = _between(points, corners[0], corners[2]), _between(points, corners[1], corners[3])
        return quad_normal(p, q)
    x = y = z = perimeter = 0.0
    for k in range(len(corners)):
        edge = _between(points, corners[k - 1], corners[k])
        part = cross(_between(points, corners[0], corners[k]), edge)
        x, y, z = x + part[0], y + part[1], z + part[2]
        perimeter += np.sqrt(edge[0] ** 2 + edge[1] ** 2 + edge[2] ** 2)
    return scaled_normal((x, y, z), perimeter / len(corners))


@kernel
def refine_mesh(
    points: Floats, mesh: Topology, is_first: bool, sets: Floats, stops: Floats, limits: Limits
) -> Floats:
    """One level on (4, n) points. Returns the vertex, edge and face points, in that order.

    After the first level, each quad starts at the corner that was made as a vertex point.
    """
    vertex, following, twin = mesh.corner_vertex, mesh.following, mesh.twin
    vertices, edges, faces = points.shape[1], len(mesh.edge_corner), len(mesh.face_start) - 1
    first_face = vertices + edges

    # Start from the plain linear split, which also carries the axis position down.
    new = np.zeros((4, first_face + faces))
    for c in range(4):
        for v in range(vertices):
            new[c, v] = points[c, v]
        for e, h in enumerate(mesh.edge_corner):
            new[c, vertices + e] = (points[c, vertex[h]] + points[c, vertex[following[h]]]) / 2
        for h, f in enumerate(mesh.corner_face):
            size = mesh.face_start[f + 1] - mesh.face_start[f]
            new[c, first_face + f] += points[c, vertex[h]] / size
    w = np.empty((7, new.shape[1]))
    for column in range(7):
        blend_sets(sets, column, stops, new[3], w[column])

    normals = np.empty((3, faces))
    for f in range(faces):
        corners, k = vertex[mesh.face_start[f] : mesh.face_start[f + 1]], first_face + f
        normals[0, f], normals[1, f], normals[2, f] = _polygon_normal(points, corners)
        for c in range(3):
            mean = made_v = made_c = new[c, k]
            if not is_first:
                made_v, made_c = points[c, corners[0]], points[c, corners[2]]
            new[c, k] = face_point(
                mean, made_v, made_c, normals[c, f], w[WF, k], w[W3, k], w[W4, k]
            )

    for c in range(3):
        # Sums around each vertex: faces, face points, midpoints, normals; and along the boundary.
        around, rim = np.zeros((vertices, 4)), np.zeros((vertices, 2))
        for h, f in enumerate(mesh.corner_face):
            v, ahead = vertex[h], vertex[following[h]]
            midpoint = (points[c, v] + points[c, ahead]) / 2
            around[v, 0] += 1
            around[v, 1] += new[c, first_face + f]
            around[v, 2] += midpoint
            around[v, 3] += normals[c, f]
            if twin[h] < 0:
                rim[v, 0] = 1
                rim[v, 1] += points[c, ahead]
                rim[ahead, 1] += points[c, v]
            elif h < twin[h]:
                g, k = mesh.corner_face[twin[h]], vertices + mesh.corner_edge[h]
                both = (new[c, first_face + f] + new[c, first_face + g]) / 2
                normal = (normals[c, f] + normals[c, g]) / 2
                new[c, k] = edge_point(both, midpoint, normal, w[WE, k], w[W1, k])
        for v in range(vertices):
            n, p = around[v, 0], points[c, v]
            if rim[v, 0]:
                pull = limits.corner_pull if n == 1 else limits.edge_pull
                new[c, v] = boundary_point(p, rim[v, 1], pull)
            else:
                face, edge, normal = around[v, 1] / n, around[v, 2] / n, around[v, 3] / n
                new[c, v] = vertex_point(face, edge, p, normal, n, w[WP, v], w[W2, v])
    confine(new[0], new[1], new[2], limits)
    return new


# The fans at the patches' corners. A fan refines into a smaller fan with the same numbering.


@kernel
def refine_fans(
    points: Floats, fans: Fans, weights: Floats, stops: Floats, limits: Limits
) -> Floats:
    """(levels, 4, n) fan points after each level that follows the first."""
    count, centres, first_spoke = points.shape[1], fans.centres, fans.centres + len(fans.quads)
    result, w = np.empty((len(weights), 4, count), f32), np.empty((7, count))
    old, new, normals = points.copy(), np.empty_like(points), np.empty((3, len(fans.quads)))
    sums = np.empty((count, 4))  # of the face points, normals, spokes and boundary spokes around
    for level in range(len(weights)):
        for k in range(count):
            new[3, k] = (old[3, k] + old[3, fans.hub[k]]) / 2
        for f in range(len(fans.quads)):
            v, a, c, b = fans.quads[f, 0], fans.quads[f, 1], fans.quads[f, 2], fans.quads[f, 3]
            new[3, c] = (old[3, v] + old[3, a] + old[3, c] + old[3, b]) / 4
            normal = quad_normal(_between(old, v, c), _between(old, a, b))
            normals[0, f], normals[1, f], normals[2, f] = normal
        for column in range(7):
            blend_sets(weights[level], column, stops, new[3], w[column])

        for channel in range(3):
            p, out = old[channel], new[channel]
            sums.fill(0)
            for f in range(len(fans.quads)):
                v, a, c, b = fans.quads[f, 0], fans.quads[f, 1], fans.quads[f, 2], fans.quads[f, 3]
                lead = fans.leads[f] if level == 0 else 0
                made_v, made_c = p[fans.quads[f, lead]], p[fans.quads[f, lead ^ 2]]
                mean, n = (p[v] + p[a] + p[c] + p[b]) / 4, normals[channel, f]
                out[c] = face = face_point(mean, made_v, made_c, n, w[WF, c], w[W3, c], w[W4, c])
                for k in (v, a, b):
                    sums[k, 0] += face
                    sums[k, 1] += n
            for k in range(first_spoke, count):
                v, is_inside = fans.hub[k], fans.faces[k] == 2
                out[k] = midpoint = (p[k] + p[v]) / 2
                sums[v, 2 if is_inside else 3] += p[k]
                if is_inside:
                    out[k] = edge_point(
                        sums[k, 0] / 2, midpoint, sums[k, 1] / 2, w[WE, k], w[W1, k]
                    )
            for v in range(centres):
                n = fans.faces[v]
                if fans.is_open[v]:
                    pull = limits.corner_pull if n == 1 else limits.edge_pull
                    out[v] = boundary_point(p[v], sums[v, 3], pull)
                else:
                    face, edge = sums[v, 0] / n, (sums[v, 2] / n + p[v]) / 2
                    out[v] = vertex_point(face, edge, p[v], sums[v, 1] / n, n, w[WP, v], w[W2, v])
        confine(new[0], new[1], new[2], limits)
        for channel in range(4):
            for k in range(count):
                result[level, channel, k] = new[channel, k]
        old, new = new, old
    return result


# The patches' grids. Each pass runs over several flattened grids, end to end, so that it is one long
# loop that vectorises; what it computes where one row or grid wraps into the next is never used.
# Cell k has the corners k, k + 1, k + width and k + width + 1.

_STACKED_POINTS = 12_000  # about what stays in a core's own cache


@kernel
def _grid_normals(grid: Floats, width: int, count: int, normals: Floats) -> None:
    x, y, z = grid[0], grid[1], grid[2]
    x_below, y_below, z_below = x[width:], y[width:], z[width:]
    nx, ny, nz = normals[0], normals[1], normals[2]
    for k in range(count):
        p = x_below[k + 1] - x[k], y_below[k + 1] - y[k], z_below[k + 1] - z[k]
        q = x_below[k] - x[k + 1], y_below[k] - y[k + 1], z_below[k] - z[k + 1]
        nx[k], ny[k], nz[k] = quad_normal(p, q)


@kernel
def _grid_faces(
    p: Floats, normal: Floats, width: int, w: Floats, roles: Floats, out: Floats
) -> None:
    below, wf, w3, w4 = p[width:], w[0], w[1], w[2]
    for k in range(len(out)):
        p0, p1, p3, p2 = p[k], p[k + 1], below[k], below[k + 1]
        v_is_above, v_is_left = roles[k] & 2, roles[k] & 1
        v = (p0 if v_is_left else p1) if v_is_above else (p3 if v_is_left else p2)
        c = (p2 if v_is_left else p3) if v_is_above else (p1 if v_is_left else p0)
        out[k] = face_point((p0 + p1 + p2 + p3) * f32(0.25), v, c, normal[k], wf[k], w3[k], w4[k])


@kernel
def _grid_edges(
    p: Floats, faces: Floats, normal: Floats, along: int, across: int, w: Floats, out: Floats
) -> None:
    """The edge between cells k and k + across, which runs `along` from the latter's first corner."""
    start, end, we, w1 = p[across:], p[across + along :], w[0], w[1]
    other_face, other_normal, half = faces[across:], normal[across:], f32(0.5)
    for k in range(len(out)):
        both, midpoint = (faces[k] + other_face[k]) * half, (start[k] + end[k]) * half
        out[k] = edge_point(both, midpoint, (normal[k] + other_normal[k]) * half, we[k], w1[k])


@kernel
def _grid_vertices(
    p: Floats, faces: Floats, normal: Floats, width: int, w: Floats, out: Floats
) -> None:
    """The vertex at the last corner of cell k."""
    row, below, wp, w2 = p[width:], p[2 * width :], w[0], w[1]
    faces_below, normal_below, quarter = faces[width:], normal[width:], f32(0.25)
    for k in range(len(out)):
        face = (faces[k] + faces[k + 1] + faces_below[k] + faces_below[k + 1]) * quarter
        mean_normal = (normal[k] + normal[k + 1] + normal_below[k] + normal_below[k + 1]) * quarter
        neighbours = (p[k + 1] + row[k] + row[k + 2] + below[k + 1]) * quarter
        edge = (neighbours + row[k + 1]) * f32(0.5)
        out[k] = vertex_point(face, edge, row[k + 1], mean_normal, f32(4), wp[k], w2[k])


@kernel
def _interleave(made: Floats, width: int, count: int, out: Floats, spacing: int) -> None:
    """Weave face, edge and vertex points into `count` new grids that start `spacing` apart."""
    new_width, pairs, one = 2 * width - 3, u64(width - 2), u64(1)
    for patch in range(count):
        for i in range(new_width):
            first, second = u64(2 * (i & 1)), u64(2 * (i & 1) + 1)
            start, target = (
                u64((patch * width + (i >> 1)) * width),
                u64(patch * spacing + i * new_width),
            )
            for j in range(pairs):
                out[target + j + j] = made[first, start + j]
                out[target + j + j + one] = made[second, start + j]
            out[target + pairs + pairs] = made[first, start + pairs]


@inlined
def _side(width: int, side: int) -> tuple[int, int, int]:
    """Where a side starts in a flattened grid, the step along it, and the step out to the ring."""
    far = width - 2
    start = (width + 1, width + far, far * width + far, far * width + 1)[side]
    return start, (1, width, -1, -width)[side], (-width, 1, width, -1)[side]


@kernel
def _mend_sides(
    old: Floats, width: int, open_sides: Floats, pull: float, new: Floats, spacing: int
) -> None:
    """Overwrite boundaries by the curve rule, and the ring beyond them by copies."""
    for patch in range(len(open_sides)):
        for side in range(4):
            if open_sides[patch, side]:
                start, step, outward = _side(2 * width - 3, side)
                source, stride, _ = _side(width, side)
                for k in range(width - 3):
                    at = patch * width * width + source + k * stride
                    to = patch * spacing + start + 2 * k * step
                    new[to] = boundary_point(old[at], old[at - stride] + old[at + stride], pull)
                    new[to + step] = (old[at] + old[at + stride]) / 2
                    new[to + outward], new[to + step + outward] = new[to], new[to + step]


@kernel
def _mend_corners(fan: Floats, fan_points: Indices, width: int, new: Floats, spacing: int) -> None:
    """Overwrite each corner, and the ring beside it, from its fan."""
    for side in range(4):
        start, step, outward = _side(width, side)
        for patch in range(len(fan_points)):
            at = patch * spacing + start
            new[u64(at)] = new[u64(at + outward - step)] = fan[u64(fan_points[patch, side, 0])]
            new[u64(at + outward)] = fan[u64(fan_points[patch, side, 1])]
            new[u64(at - step)] = fan[u64(fan_points[patch, side, 2])]


@kernel
def _grid_weights(
    position: Floats, width: int, count: int, sets: Floats, stops: Floats, made: Floats, w: Floats
) -> None:
    """The axis position of each kind of new point, and the weights that apply there."""
    if len(stops) > 1:
        t, below = position, position[width:]
        face, down, right, vertex = made[0], made[1], made[2], made[3]
        for k in range(count):
            face[k] = (t[k] + t[k + 1] + below[k] + below[k + 1]) * f32(0.25)
            down[k] = (t[k + 1] + below[k + 1]) * f32(0.5)
            right[k] = (below[k] + below[k + 1]) * f32(0.5)
            vertex[k] = below[k + 1]
    for kind, columns in enumerate(((WF, W3, W4), (WE, W1, -1), (WE, W1, -1), (WP, W2, -1))):
        for row, column in enumerate(columns):
            if column >= 0:
                blend_sets(sets, column, stops, made[kind], w[kind, row, :count])


@kernel
def refine_grids(
    seeds: Floats,
    fans: Floats,
    fan_points: Indices,
    open_sides: Floats,
    weights: Floats,
    stops: Floats,
    limits: Limits,
) -> Floats:
    """Every level after the first, a few patches at a time. Returns (patches, 3, width²) grids.

    `seeds` is (4, patches × 16), `fans` is (levels, 4, fan points) and `weights` (levels, sets, 7).
    """
    levels, patches, graded = len(weights), len(fan_points), len(stops) > 1
    size = ((1 << levels) + 3) ** 2
    stack = min(max(_STACKED_POINTS // size, 1), patches)
    room = stack * ((1 << levels) // 2 + 3) ** 2
    grids, spare = np.empty((patches, 3, size), f32), np.empty((2, 4, room), f32)
    normals, made = np.empty((3, room), f32), np.zeros((4, room), f32)
    w, roles = np.empty((levels, 4, 3, room), f32), np.empty((levels, room), np.uint8)
    for level in range(levels):
        width = (1 << level) + 3
        for row in range(stack * width):
            line, is_odd = roles[level, row * width :], row % width & 1
            for j in range(width):
                line[j] = 2 * is_odd + (j & 1)

    for first in range(0, patches, stack):
        count, old = min(stack, patches - first), spare[0]
        corners, sides = fan_points[first : first + count], open_sides[first : first + count]
        for c in range(4):
            for k in range(16 * count):
                old[c, k] = seeds[c, 16 * first + k]
        for level in range(levels):
            width, is_last = (1 << level) + 3, level == levels - 1
            cells, new_size = count * width * width - width - 1, (2 * width - 3) ** 2
            new, wl, spacing = spare[1 - level % 2], w[level], 3 * size if is_last else new_size
            if graded or first == 0:
                _grid_weights(old[3], width, cells, weights[level], stops, made, wl)
            _grid_normals(old, width, cells, normals)
            for c in (3, 0, 1, 2):
                if c < 3:
                    faces, normal = made[0], normals[c]
                    _grid_faces(old[c], normal, width, wl[0], roles[level], faces[:cells])
                    _grid_edges(old[c], faces, normal, width, 1, wl[1], made[1, : cells - 1])
                    _grid_edges(old[c], faces, normal, 1, width, wl[2], made[2, : cells - width])
                    _grid_vertices(
                        old[c], faces, normal, width, wl[3], made[3, : cells - width - 1]
                    )
                elif is_last or not graded:
                    continue
                out = grids.reshape(-1)[(3 * first + c) * size :] if is_last else new[c]
                _interleave(made, width, count, out, spacing)
                _mend_sides(old[c], width, sides, limits.edge_pull * (c < 3), out, spacing)
                _mend_corners(fans[level, c], corners, 2 * width - 3, out, spacing)
            if not is_last:
                end = count * new_size
                confine(new[0, :end], new[1, :end], new[2, :end], limits)
            old = new
    for grid in grids[: patches * (len(limits.planes) > 0)]:
        confine(grid[0], grid[1], grid[2], limits)
    return grids
