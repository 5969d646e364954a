"""No sample falls through a seam, on either engine."""

from pathlib import Path

import numpy as np
import pytest
from awkward import CAGES, library_recipes, random_recipe

from venustas import Recipe
from venustas.forms.rendering import opengl as opengl_engine
from venustas.forms.rendering import rasteriser
from venustas.forms.rendering.seams import welded_borders
from venustas.forms.rendering.shot import coarser, shot_of
from venustas.forms.rendering.view import View
from venustas.forms.subdivision.mesh import rims_of
from venustas.forms.subdivision.surface import surface_of

PANEL = Recipe.load(Path(__file__).parents[2] / "fixtures/faults/scratched-panel.json")


@pytest.fixture(params=["numba", "pyrender"])
def visible_triangles(request):
    if request.param == "numba":
        return rasteriser.visible_triangles
    request.getfixturevalue("opengl")
    return opengl_engine.visible_triangles


def gaps_in_panel(triangles):
    """A panel's rim is a square that fills 92% of the frame, so nothing within it is empty."""
    rim = int(0.05 * len(triangles))
    return int((triangles[rim:-rim, rim:] < 0).sum())


def test_the_scratched_panel_has_no_gap_at_2048_pixels(visible_triangles):
    shot = shot_of(surface_of(PANEL), View(0, 0), 4096, 4096)
    assert gaps_in_panel(visible_triangles(shot)) == 0


@pytest.mark.parametrize("samples", [255, 256, 1024])
def test_no_panel_has_a_gap_in_a_picture_or_a_draft(visible_triangles, samples):
    for recipe in library_recipes("panel", 5, 6):
        shot = shot_of(surface_of(recipe), View(0, 0), samples, samples)
        assert [gaps_in_panel(visible_triangles(one)) for one in (shot, coarser(shot))] == [0, 0]


@pytest.mark.parametrize("name", ["cube", "octahedron", "icosahedron"])
def test_the_back_of_a_convex_form_never_shows_through_its_front(visible_triangles, name):
    """Seen along an axis, seams run exactly through the samples of an odd frame."""
    surface = surface_of(Recipe(CAGES[name], np.zeros((1, 5, 7))))
    for view in (View(0, 0), View(45, 0), View(0, 90)):
        shot = shot_of(surface, view, 601, 601)
        middle = visible_triangles(shot)[150:451, 150:451]
        centres = shot.grids[shot.source, :, 1:-1, 1:-1].mean(axis=(2, 3))
        nearness = (shot.transforms[:, 2, :3] * centres).sum(axis=1)
        assert middle.min() >= 0
        assert nearness[middle // (2 * surface.side**2)].min() > 0


@pytest.mark.parametrize("name", CAGES)
@pytest.mark.parametrize("levels", [1, 4])
def test_welding_gives_each_shared_point_one_position_near_its_own(name, levels):
    surface = surface_of(random_recipe(CAGES[name], levels))
    shot, rims = shot_of(surface, View(), 1000, 1000), rims_of(surface.patches, surface.side)
    borders, moved = welded_borders(shot)
    borders = np.moveaxis(borders, 0, -1)
    grids = shot.grids[shot.source, :, 1:-1, 1:-1]
    own = np.stack([grids[:, :, 0], grids[..., -1], grids[:, :, -1], grids[..., 0]], axis=1)
    own = np.einsum("pab,psbk->pska", shot.transforms[:, :, :3], own)
    assert np.abs(borders - own - shot.transforms[:, None, None, :, 3]).max() < 0.01
    assert moved.max() < 0.01
    assert len(np.unique(borders.reshape(-1, 3), axis=0)) <= len(np.unique(rims))
