"""The rule where a mesh is irregular: on the cage itself, and on the fans at some patches' corners.

Both are small, so these loops are plain and in float64.
"""

import numpy as np
from numpy import float32 as f32

from ..geometry.topology import Indices, Topology
from ..geometry.vectors import Vector, cross
from ..jit import inlined, inner, kernel
from .creases import NO_EDGES, sharp_edge_point, sharp_vertex_point, with_edge
from .patches import Fans, Limits, Tags
from .rule import (
    Array,
    boundary_point,
    confine,
    edge_point,
    face_point,
    quad_normal,
    scaled_normal,
    vertex_point,
)
from .weighting import (
    CREASE,
    LOCK,
    POSITION,
    W1,
    W2,
    W3,
    W4,
    WE,
    WF,
    WP,
    Weighting,
    is_sharp,
    point_weight,
)


@inlined
def _between(points: Array, start: int, end: int) -> Vector:
    p = points
    return p[0, end] - p[0, start], p[1, end] - p[1, start], p[2, end] - p[2, start]


@inlined
def _polygon_normal(points: Array, corners: Indices) -> Vector:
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


@inner
def _weights_at(points: Array, weighting: Weighting, level: int) -> Array:
    w = np.empty((CREASE, points.shape[1]))
    for column in range(CREASE):
        for k in range(points.shape[1]):
            w[column, k] = point_weight(weighting, level, column, points[POSITION, k])
    return w


@kernel
def refine_mesh(
    points: Array, mesh: Topology, tags: Tags, weighting: Weighting, limits: Limits
) -> Array:
    """The first level, on (4, n) points. Returns the vertex, edge and face points in that order."""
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
    w = _weights_at(new, weighting, 0)

    normals = np.empty((3, faces))
    for f in range(faces):
        corners, k = vertex[mesh.face_start[f] : mesh.face_start[f + 1]], first_face + f
        normals[0, f], normals[1, f], normals[2, f] = _polygon_normal(points, corners)
        for c in range(3):
            mean = new[c, k]
            new[c, k] = face_point(mean, mean, mean, normals[c, f], w[WF, k], 0.0, 0.0)

    on_rim, is_creased = np.zeros(vertices, np.bool_), tags.most > 0 or is_sharp(weighting, 0, 0)
    for c in range(3):
        # `around` sums, for each vertex: its faces, their face points, its edges' midpoints and
        # the faces' normals. `rim` sums its neighbours along a boundary.
        around, rim = np.zeros((vertices, 4)), np.zeros(vertices)
        for h, f in enumerate(mesh.corner_face):
            v, ahead = vertex[h], vertex[following[h]]
            midpoint = (points[c, v] + points[c, ahead]) / 2
            around[v, 0] += 1
            around[v, 1] += new[c, first_face + f]
            around[v, 2] += midpoint
            around[v, 3] += normals[c, f]
            if twin[h] < 0:
                on_rim[v] = True
                rim[v] += points[c, ahead]
                rim[ahead] += points[c, v]
            elif h < twin[h]:
                g, k = mesh.corner_face[twin[h]], vertices + mesh.corner_edge[h]
                both = (new[c, first_face + f] + new[c, first_face + g]) / 2
                normal = (normals[c, f] + normals[c, g]) / 2
                new[c, k] = edge_point(both, midpoint, normal, w[WE, k], w[W1, k])
        for v in range(vertices):
            n, p = around[v, 0], points[c, v]
            if on_rim[v]:
                share = limits.corner_share if n == 1 else limits.edge_share
                new[c, v] = boundary_point(p, rim[v], share)
            else:
                face, edge, normal = around[v, 1] / n, around[v, 2] / n, around[v, 3] / n
                new[c, v] = vertex_point(face, edge, p, normal, n, w[WP, v], w[W2, v])
        if is_creased:
            _sharpen_mesh(points[c], points[POSITION], mesh, tags, on_rim, weighting, new[c])
    confine(new.reshape(-1), 1, 4, new.shape[1], limits)
    return new


@inner
def _sharpen_mesh(
    p: Array,
    position: Array,
    mesh: Topology,
    tags: Tags,
    on_rim: Array,
    weighting: Weighting,
    out: Array,
) -> None:
    """Apply creases and locks to one channel of the first level's smooth points."""
    around = [NO_EDGES for _ in p]
    for edge, h in enumerate(mesh.edge_corner):
        if mesh.twin[h] < 0:
            continue
        a, b, k = mesh.corner_vertex[h], mesh.corner_vertex[mesh.following[h]], len(p) + edge
        searched = point_weight(weighting, 0, CREASE, (position[a] + position[b]) / 2)
        out[k] = sharp_edge_point(out[k], (p[a] + p[b]) / 2, max(tags.edges[edge], searched))
        for v, other in ((a, b), (b, a)):
            searched = 0.0 if on_rim[v] else point_weight(weighting, 0, CREASE, position[v])
            around[v] = with_edge(around[v], max(tags.edges[edge], searched), p[other])
    for v in range(len(p)):
        searched = 0.0 if on_rim[v] else point_weight(weighting, 0, LOCK, position[v])
        out[v] = sharp_vertex_point(
            out[v], p[v], around[v], max(tags.vertices[v], searched), on_rim[v]
        )


@kernel
def refine_fans(points: Array, fans: Fans, weighting: Weighting, limits: Limits) -> Array:
    """(levels, 4, n) fan points after each level that follows the first.

    A fan refines into a smaller fan with the same numbering: the centre becomes its vertex point,
    each spoke's far end becomes the spoke's edge point, and each far corner its quad's face point.
    """
    count, centres, first_spoke = points.shape[1], fans.centres, fans.centres + len(fans.quads)
    levels = len(weighting.table) - 1
    result = np.empty((levels, 4, count), f32)
    old, new, normals = points.copy(), np.empty_like(points), np.empty((3, len(fans.quads)))
    sums = np.empty((count, 4))  # of the face points, normals, spokes and boundary spokes around
    for level in range(levels):
        for k in range(count):
            new[POSITION, k] = (old[POSITION, k] + old[POSITION, fans.hub[k]]) / 2
        for f in range(len(fans.quads)):
            v, a, c, b = fans.quads[f, 0], fans.quads[f, 1], fans.quads[f, 2], fans.quads[f, 3]
            new[POSITION, c] = (
                old[POSITION, v] + old[POSITION, a] + old[POSITION, c] + old[POSITION, b]
            ) / 4
            normal = quad_normal(_between(old, v, c), _between(old, a, b))
            normals[0, f], normals[1, f], normals[2, f] = normal
        w = _weights_at(new, weighting, level + 1)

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
                    share = limits.corner_share if n == 1 else limits.edge_share
                    out[v] = boundary_point(p[v], sums[v, 3], share)
                else:
                    face, edge = sums[v, 0] / n, (sums[v, 2] / n + p[v]) / 2
                    out[v] = vertex_point(face, edge, p[v], sums[v, 1] / n, n, w[WP, v], w[W2, v])
            if is_sharp(weighting, level + 1, 0) or fans.most > level + 1:
                _sharpen_fans(p, old[POSITION], fans, weighting, level + 1, out)
        confine(new.reshape(-1), 1, 4, count, limits)
        for channel in range(4):
            for k in range(count):
                result[level, channel, k] = new[channel, k]
        old, new = new, old
    return result


@inner
def _sharpen_fans(
    p: Array, position: Array, fans: Fans, weighting: Weighting, level: int, out: Array
) -> None:
    """Apply creases and locks to one channel of the fans' smooth points."""
    around = [NO_EDGES for _ in range(fans.centres)]
    for k in range(fans.centres + len(fans.quads), len(p)):
        if fans.faces[k] < 2:
            continue
        v, tag, column = fans.hub[k], fans.tag[k] - level, CREASE + fans.lineage[k]
        searched = point_weight(weighting, level, column, (position[k] + position[v]) / 2)
        out[k] = sharp_edge_point(out[k], (p[k] + p[v]) / 2, max(tag, searched))
        searched = 0.0 if fans.is_open[v] else point_weight(weighting, level, column, position[v])
        around[v] = with_edge(around[v], max(tag, searched), p[k])
    for v in range(fans.centres):
        on_rim, column = fans.is_open[v], LOCK + fans.lineage[v]
        searched = 0.0 if on_rim else point_weight(weighting, level, column, position[v])
        out[v] = sharp_vertex_point(
            out[v], p[v], around[v], max(fans.tag[v] - level, searched), on_rim
        )
