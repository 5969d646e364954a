"""Ornament in pictures, maps, drafts and close-ups."""

from dataclasses import replace

import numpy as np
import pytest
from awkward import CAGES, library_recipes
from PIL import Image

from venustas import Recipe
from venustas.forms.io.picturefile import BACKGROUND
from venustas.forms.rendering.closeup import close_up, richest
from venustas.forms.rendering.render import draft, render
from venustas.forms.rendering.view import View, default_view

WALL = Recipe(CAGES["panel"], np.zeros((1, 6, 7)), "fixed")
SCREEN = replace(WALL, ornament={"openwork": 0.7, "openwork_level": 2, "openwork_calm": 0})
FRONT = View(0, 0, 256, 256)


def test_the_background_shows_through_openwork_in_the_picture_and_the_maps():
    wall, screen = render(WALL, FRONT), render(SCREEN, FRONT)
    assert (wall.picture[20:-20, 20:-20] > BACKGROUND).all()
    assert 0.15 < (screen.picture[20:-20, 20:-20] == BACKGROUND).mean() < 0.5
    assert screen.maps[..., 4].sum() < 0.8 * wall.maps[..., 4].sum()


def test_both_engines_draw_ornament_alike_and_forget_the_last_forms_openings(opengl):
    twisted = replace(SCREEN, ornament={"twist": 0.2, "bold_depth": 1, "bold_level": 1})
    for recipe in (SCREEN, WALL, twisted):
        ours, theirs = render(recipe, FRONT), render(recipe, FRONT, "pyrender")
        assert np.abs(ours.picture - theirs.picture.astype(float)).mean() < 0.2
        assert np.abs(ours.maps - theirs.maps.astype(float)).mean() < 0.5


@pytest.mark.parametrize("name", ["cube", "column", "panel"])
def test_drafts_of_ornamented_forms_agree_with_their_pictures(name):
    for recipe in library_recipes(name, 3, ornament=True):
        view = default_view(recipe.cage)
        assert np.abs(draft(recipe, view) - render(recipe, view).input.astype(float)).mean() < 3


def test_a_close_up_enlarges_the_richest_part():
    sets = [{}, {"bold_depth": 1, "bold_level": 1, "bold_motif": "ripples"}]
    recipe = Recipe(CAGES["column"], np.zeros((2, 7, 7)), "fixed", "z", (0.5, 0.9), sets)
    view = default_view(recipe.cage)
    picture = render(recipe, view).picture
    top, left = richest(picture, 205)
    assert top < 200
    reduced = Image.fromarray(close_up(recipe, view, picture, 410)).reduce(2)
    part = picture[top : top + 205, left : left + 205]
    assert np.corrcoef(np.ravel(reduced), part.ravel())[0, 1] > 0.95
