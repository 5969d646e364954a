"""Cages that every operation should get right, and random recipes on them."""

import json

import numpy as np
from scipy.spatial import cKDTree

from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.builtin import CAGE_NAMES, builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.subdivision.mesh import subdivide


def _bent(cage):
    noise = np.random.default_rng(0).normal(0, 0.1, cage.vertices.shape)
    return Cage.checked(cage.vertices + noise, cage.faces)


def _cone(sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)])
    faces = [[k, (k + 1) % sides, sides] for k in range(sides)] + [list(range(sides))[::-1]]
    return Cage.checked([*rim, (0, 0, 1)], faces)


_SHEET = [(x, y, 0.3 * x * y) for y in range(3) for x in range(3)]
CAGES = {name: builtin_cage(name) for name in CAGE_NAMES} | {
    "bent cube": _bent(builtin_cage("cube")),
    "bent dodecahedron": _bent(builtin_cage("dodecahedron")),
    "one triangle": Cage.checked([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [[0, 1, 2]]),
    "an L of quads": Cage.checked(_SHEET[:8], [[0, 1, 4, 3], [1, 2, 5, 4], [3, 4, 7, 6]]),
    "mixed sheet": Cage.checked(_SHEET, [[0, 1, 2, 5, 4, 3], [3, 4, 6], [4, 7, 6], [4, 5, 8, 7]]),
    "two edges at a vertex": Cage.checked(_SHEET, [[0, 1, 2, 5, 4, 3], [3, 4, 5, 8, 7, 6]]),
    "cone of 17": _cone(17),
    "two bodies": Cage.checked(
        np.vstack([_cone(3).vertices, _cone(3).vertices + np.array([3, 0, 0])]),
        [*_cone(3).faces, *(np.add(face, 4) for face in _cone(3).faces)],
    ),
}


def random_recipe(cage, levels, seed=0, boundary="free", sets=1, ornament=None):
    weights = np.random.default_rng(seed).uniform(-0.6, 0.6, (sets, levels, 7))
    along = ("z", (0.1, 0.45, 0.8)[:sets]) if sets > 1 else (None, (0.0,))
    return Recipe(cage, weights, Boundary(boundary), *along, ornament)


def library_recipes(name, count, levels=None, seed=0, ornament=False):
    space = default_space(builtin_cage(name), levels, ornament=ornament)
    return [space.recipe(point) for point in space.draw(np.random.default_rng(seed), count)]


def facets(vertices, faces):
    """Each quad's centre and area vector, which pin down its corners and its winding."""
    corners = vertices[faces].astype(float)
    crossed = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    return np.hstack([corners.mean(axis=1), crossed])


def assert_matches(recipe, expected, radii=2e-5):
    mesh, tolerance = subdivide(recipe), radii * recipe.cage.radius
    assert (mesh.vertices.shape, mesh.faces.shape) == (expected[0].shape, expected[1].shape)
    assert gap(mesh.vertices, expected[0]) < tolerance
    assert gap(facets(mesh.vertices, mesh.faces), facets(*expected)) < tolerance * 4


def gap(a, b):
    """The furthest that a point of either set lies from the other set."""
    return max(cKDTree(a).query(b)[0].max(), cKDTree(b).query(a)[0].max())


def assert_kept(line):
    """A frozen recipe still has its id, its number of vertices, and the points that were noted."""
    stored = json.loads(line)
    recipe = Recipe.from_json(stored["recipe"])
    vertices = subdivide(recipe).vertices
    assert (recipe.id, len(vertices)) == (stored["id"], stored["count"])
    tree = cKDTree(vertices, balanced_tree=False, compact_nodes=False)
    assert tree.query(stored["points"])[0].max() < 1e-4 * recipe.cage.radius
