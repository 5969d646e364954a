"""The subdivision rule of docs/method.md, stated slowly and obviously."""

from collections import defaultdict
from functools import cache

import numpy as np


def scaled_normal(corners):
    if len(corners) == 4:
        p, q = corners[2] - corners[0], corners[3] - corners[1]
        s, c = np.sqrt(p @ p + q @ q) / 2, np.cross(p, q)
    else:
        following = np.roll(corners, -1, axis=0)
        s = np.linalg.norm(following - corners, axis=1).mean()
        c = np.cross(corners, following).sum(axis=0)
    return s * c / (np.linalg.norm(c) + 0.001 * s * s) if s else np.zeros(3)


def sharp_vertex(smooth, p, edges, lock, on_rim):
    """OpenSubdiv's rule. `edges` holds each inner edge's sharpness and far end."""

    def rule(worn):
        ends = [end for sharpness, end in edges if sharpness > worn]
        if lock > worn or len(ends) + 2 * on_rim > 2:
            return p
        return (sum(ends) + 6 * p) / 8 if len(ends) == 2 else smooth

    fading = [sharpness for sharpness in (lock, *(s for s, _ in edges)) if 0 < sharpness <= 1]
    share = np.mean(fading or [1])
    return share * rule(0) + (1 - share) * rule(1)


def one_level(points, along, faces, marks, weights_at, sharpness_at, boundary, first):
    """Quads come and go with their vertex point first.

    `marks` gives each vertex (v,) and each edge (a, b) its lineage and its tag's sharpness.
    """

    def sharpness(part, kind, position, on_rim=False):
        lineage, tag = marks[part]
        return max(tag, 0 if on_rim else sharpness_at(kind, lineage, position))

    normals = [scaled_normal(points[face]) for face in faces]
    face_points = []
    for face, normal in zip(faces, normals, strict=True):
        wf, _, _, _, _, w3, w4 = weights_at(along[face].mean())
        if first:
            point = points[face].mean(axis=0)
        else:
            v, a, c, b = points[face]
            point = ((1 + w4) * ((1 + w3) * v + (1 - w3) * c) + (1 - w4) * (a + b)) / 4
        face_points.append(point + wf * normal)

    edge_faces, vertex_faces, vertex_edges = defaultdict(list), defaultdict(list), defaultdict(list)
    for f, face in enumerate(faces):
        for a, b in zip(face, face[1:] + face[:1], strict=True):
            edge_faces[min(a, b), max(a, b)].append(f)
            vertex_faces[a].append(f)

    edge_points = []
    for (a, b), sides in edge_faces.items():
        vertex_edges[a].append((a, b))
        vertex_edges[b].append((a, b))
        _, we, _, w1, _, _, _ = weights_at((along[a] + along[b]) / 2)
        point = (points[a] + points[b]) / 2
        if len(sides) == 2:
            f, g = sides
            point = ((1 + w1) * (face_points[f] + face_points[g]) + (1 - w1) * 2 * point) / 4
            point += we * (normals[f] + normals[g]) / 2
            share = np.clip(sharpness((a, b), "crease", (along[a] + along[b]) / 2), 0, 1)
            point += share * ((points[a] + points[b]) / 2 - point)
        edge_points.append(point)

    vertex_points = []
    for v, p in enumerate(points):
        rim = [a + b - v for a, b in vertex_edges[v] if len(edge_faces[a, b]) == 1]
        n = len(vertex_faces[v])
        if rim and (boundary == "fixed" or (boundary == "corners" and n == 1)):
            vertex_points.append(p)
        elif rim:
            vertex_points.append((points[rim[0]] + 6 * p + points[rim[1]]) / 8)
        else:
            _, _, wp, _, w2, _, _ = weights_at(along[v])
            f = np.mean([face_points[k] for k in vertex_faces[v]], axis=0)
            r = np.mean([(points[a] + points[b]) / 2 for a, b in vertex_edges[v]], axis=0)
            normal = np.mean([normals[k] for k in vertex_faces[v]], axis=0)
            vertex_points.append(((1 + w2) * f + (2 - w2) * r + (n - 3) * p) / n + wp * normal)
        inner = [edge for edge in vertex_edges[v] if len(edge_faces[edge]) == 2]
        edges = [(sharpness(e, "crease", along[v], rim), points[sum(e) - v]) for e in inner]
        lock = sharpness((v,), "lock", along[v], rim)
        vertex_points[v] = sharp_vertex(vertex_points[v], p, edges, lock, bool(rim))

    edge_number = {}
    for k, (a, b) in enumerate(edge_faces):
        edge_number[a, b] = edge_number[b, a] = len(points) + k
    first_face = len(points) + len(edge_faces)
    quads = [
        [v, edge_number[v, face[(k + 1) % len(face)]], first_face + f, edge_number[v, face[k - 1]]]
        for f, face in enumerate(faces)
        for k, v in enumerate(face)
    ]
    edge_along = [(along[a] + along[b]) / 2 for a, b in edge_faces]
    along = np.concatenate([along, edge_along, [along[face].mean() for face in faces]])
    inherited = {}
    for part, (lineage, tag) in marks.items():
        children = [part] if len(part) == 1 else [(end, edge_number[part]) for end in part]
        inherited |= dict.fromkeys(children, (lineage, tag if tag >= 10 else tag - 1))
    return np.array(vertex_points + edge_points + face_points), along, quads, inherited


def sharpness_left(ornament, kind, lineage, level):
    """What a set's crease or lock still has after that many levels."""
    left = [0]
    for start in range(lineage, level + 1):
        given = ornament[kind] * max(1 - abs(ornament[f"{kind}_level"] - start), 0)
        left.append((1000 if given >= 10 else given) - (level - start))
    return max(left)


def plain_subdivide(recipe, confine=lambda points: points, with_positions=False):
    """A recipe's vertices and quads, uncarved. `confine` is applied after each level."""
    points, faces = recipe.cage.vertices, [list(face) for face in recipe.cage.faces]
    along = points[:, "xyz".index(recipe.axis or "x")]
    along = (along - along.min()) / (np.ptp(along) or 1)
    marks = {tuple(part): (0, tag) for *part, tag in recipe.cage.creases + recipe.cage.locks}
    for level in range(recipe.levels):
        edges = {tuple(sorted((face[k - 1], face[k]))) for face in faces for k in range(len(face))}
        marks = dict.fromkeys([*edges, *((v,) for v in range(len(points)))], (level, 0)) | marks

        def weights_at(position, level=level):
            return [np.interp(position, recipe.stops, w) for w in recipe.weights[:, level].T]

        @cache
        def sharpness_at(kind, lineage, position, level=level):
            sets = [sharpness_left(one, kind, lineage, level) for one in recipe.ornaments]
            return np.interp(position, recipe.stops, sets)

        points, along, faces, marks = one_level(
            points, along, faces, marks, weights_at, sharpness_at, recipe.boundary, not level
        )
        points = confine(points)
    return (points, np.array(faces), along)[: 2 + with_positions]
