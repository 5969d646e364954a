"""Openings are capped within their outline."""

import numpy as np
import pytest
import trimesh

from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.solid.closing import closed_surface
from venustas.forms.subdivision.mesh import subdivide

OUTLINES = {
    "square": ([(0, 0), (4, 0), (4, 4), (0, 4)], 16),
    "L": ([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)], 7),
    "C": ([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (4, 3), (4, 4), (0, 4)], 10),
}


@pytest.mark.parametrize(("name", "levels"), [("square", 2), ("L", 2), ("C", 2), ("C", 6)])
def test_a_cap_has_the_area_of_its_opening(name, levels):
    outline, area = OUTLINES[name]
    count = len(outline)
    points = [(x, y, z) for z in (0, 9) for x, y in outline]
    sides = [[k, (k + 1) % count, (k + 1) % count + count, k + count] for k in range(count)]
    recipe = Recipe(Cage.checked(points, sides), np.zeros((1, levels, 7)), Boundary.FIXED)
    surface = closed_surface(recipe, subdivide(recipe), is_shell=False)
    mesh = trimesh.Trimesh(surface.points, surface.faces, process=False)
    assert mesh.is_watertight and mesh.is_winding_consistent
    is_cap = mesh.triangles[:, :, 2].max(axis=1) < mesh.bounds[0, 2] + 1e-4
    assert mesh.area_faces[is_cap].sum() == pytest.approx(area, rel=1e-4)
