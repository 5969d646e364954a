"""Shapes for the tests of cage files."""

from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import KDTree

from venustas.forms.geometry.builtin import CAGE_NAMES, builtin_cage
from venustas.forms.io.cagefile import read_cage

EXAMPLES = sorted((Path(__file__).parents[2] / "data" / "cages").glob("*.obj"))

# Shapes are (vertices, faces), wound outward.


def shape_of(cage):
    return cage.vertices, [list(face) for face in cage.faces]


def grid(rows, columns, shear=0.0):
    points = [(j + shear * i, i, 0) for i in range(rows + 1) for j in range(columns + 1)]
    starts = [i * (columns + 1) + j for i in range(rows) for j in range(columns)]
    return np.array(points, float), [[k, k + 1, k + columns + 2, k + columns + 1] for k in starts]


def tube(profile, sides):
    turns = np.arange(sides) * 2 * np.pi / sides
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in turns])
    ring = [(j, (j + 1) % sides) for j in range(sides)]
    starts = range(0, len(points) - sides, sides)
    return points, [[k + a, k + b, k + sides + b, k + sides + a] for k in starts for a, b in ring]


def globe(sides):
    points, faces = tube([(np.cos(a), np.sin(a)) for a in np.linspace(-1, 1, 5)], sides)
    top, ring = len(points), [(j, (j + 1) % sides) for j in range(sides)]
    faces += [[top, top - sides + a, top - sides + b] for a, b in ring]
    faces += [[top + 1, b, a] for a, b in ring]
    return np.vstack([points, (0, 0, 1), (0, 0, -1)]), faces


def prism(outline):
    n = len(outline)
    sides = [[k, (k + 1) % n, (k + 1) % n + n, k + n] for k in range(n)]
    caps = [[0, *range(n - 1, 0, -1)], list(range(n, 2 * n))]
    return np.array([(x, y, z) for z in (0, 1) for x, y in outline], float), sides + caps


def geodesic(steps):
    sphere = trimesh.creation.icosphere(steps)
    return np.array(sphere.vertices), sphere.faces.tolist()


SHAPES = {name: shape_of(builtin_cage(name)) for name in CAGE_NAMES} | {
    "grid": grid(4, 4),
    "sheared grid": grid(3, 4, 0.3),
    "strip": grid(1, 5),
    "tube": tube([(1, 0), (1, 1), (1, 2), (1, 3)], 8),
    "globe": globe(8),
    "fine globe": globe(24),
    "drum": prism(tube([(1, 0)], 12)[0][:, :2]),
    "L-shaped block": prism([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]),
    "geodesic 80": geodesic(1),
    "geodesic 320": geodesic(2),
    **{path.stem: shape_of(read_cage(path)) for path in EXAMPLES},
}
CUBE = SHAPES["cube"]


def unwelded(points, faces):
    ends = np.cumsum([len(face) for face in faces])
    loose = [list(range(end - len(face), end)) for face, end in zip(faces, ends, strict=True)]
    return points[np.concatenate(faces)], loose


def shuffled(points, faces, random):
    number = random.permutation(len(points))
    turned = [np.roll(number[face], random.integers(9)).tolist() for face in faces]
    return points[np.argsort(number)], [turned[k] for k in random.permutation(len(faces))]


def together(*shapes):
    points, faces = np.empty((0, 3)), []
    for more_points, more_faces in shapes:
        faces += [[len(points) + k for k in face] for face in more_faces]
        points = np.vstack([points, more_points])
    return points, faces


def assert_is(cage, points, faces, within=1e-6):
    """The same vertices, and the same polygons wound the same way."""
    distance, number = KDTree(points).query(cage.vertices)
    assert len(cage.vertices) == len(points)
    assert distance.max() <= within * cage.radius

    def cycles(faces):
        return sorted(np.roll(face, -np.argmin(face)).tolist() for face in faces)

    assert cycles(number[list(face)] for face in cage.faces) == cycles(faces)
