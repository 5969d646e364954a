"""Recipes, spaces, cages and meshes are checked when they are made, and never change."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
from awkward import CAGES, random_recipe

from venustas import Recipe, VenustasError, subdivide
from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.defaults import default_space

CUBE, ONE, TWO = CAGES["cube"], np.zeros((1, 3, 7)), np.zeros((2, 3, 7))
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_a_recipe_keeps_its_own_copy_of_the_weights():
    weights = np.full((1, 2, 7), 0.25)
    recipe = Recipe(CUBE, weights)
    weights[:] = 1
    assert (recipe.weights == 0.25).all()
    with pytest.raises(ValueError, match="WRITEABLE"):
        recipe.weights.flags.writeable = True


@pytest.mark.parametrize(
    "copied", [lambda same: same, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))]
)
def test_no_array_can_be_edited_even_in_a_copy(copied):
    recipe, space = (
        copied(random_recipe(CAGES["bent cube"], 2)),
        copied(default_space(CUBE, ornament=True)),
    )
    cage, mesh = recipe.cage, copied(subdivide(recipe))
    arrays = [recipe.weights, cage.vertices, cage.centre, cage.corners, mesh.vertices, mesh.faces]
    for array in [*arrays, space.low, space.high, space.free]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert recipe.id == random_recipe(CAGES["bent cube"], 2).id


def test_other_spellings_of_the_arguments_give_the_same_recipe():
    spelt = Recipe(CUBE, np.ones((2, 3, 7), int).tolist(), "fixed", "z", [0, 1])
    assert spelt.boundary is Boundary.FIXED
    assert spelt.id == Recipe(CUBE, TWO + 1, Boundary.FIXED, "z", (0.0, 1.0)).id
    assert Recipe(CUBE, ONE, "free").id == Recipe(CUBE, ONE).id


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((CUBE, ONE + np.nan), "level 1's face_extrude is nan"),
        ((CUBE, ONE - np.inf), "within ±100"),
        ((CUBE, ONE + 101), "within ±100"),
        ((CUBE, ONE[0]), r"shape .* not \(3, 7\)"),
        ((CUBE, ONE[..., :6]), "shape"),
        ((CUBE, ONE[:, :0]), "shape"),
        ((CUBE, np.zeros((1, 13, 7))), "1 to 12 levels"),
        ((CUBE, ONE.astype(str)), "real numbers"),
        ((CUBE, ONE + 1j), "real numbers"),
        ((CUBE, [[[0] * 7, [0]]]), "rectangular"),
        ((CUBE, None), "real numbers"),
        (("cube", ONE), "must be a Cage"),
        ((CUBE, ONE, "loose"), "free, corners or fixed"),
        ((CUBE, TWO), "both an axis and two or more sets"),
        ((CUBE, ONE, "free", "z"), "both an axis and two or more sets"),
        ((CUBE, TWO, "free", "w", (0, 1)), "x, y or z"),
        ((CUBE, TWO, "free", "z"), "one for each of the 2 sets"),
        ((CUBE, ONE, "free", None, (0.5,)), "single set"),
        ((CUBE, TWO, "free", "z", (0.5, 0.5)), "must rise"),
        ((CUBE, TWO, "free", "z", (0, 2)), "must rise"),
        ((CUBE, TWO, "free", "z", (0, np.nan)), "must rise"),
    ],
)
def test_a_bad_recipe_is_refused_in_one_line(arguments, message):
    with pytest.raises(VenustasError, match=message) as caught:
        Recipe(*arguments)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRIANGLE, [[0, 1, 2.5]]), "vertex numbers"),
        ((TRIANGLE, None), "vertex numbers"),
        ((np.zeros((3, 2)), [[0, 1, 2]]), "an x, a y and a z"),
        ((np.full((3, 3), np.nan), [[0, 1, 2]]), "finite"),
        ((TRIANGLE, [[0, 1, 2]], "x"), "y or z"),
    ],
)
def test_a_bad_cage_is_refused(arguments, message):
    with pytest.raises(VenustasError, match=message):
        Cage(*arguments)


def test_a_bad_space_or_a_wrong_number_of_bytes_is_refused():
    space = default_space(CUBE, ornament=True)
    with pytest.raises(VenustasError, match="no lower"):
        replace(space, low=space.high, high=space.low)
    with pytest.raises(VenustasError, match="within ±100"):
        replace(space, high=space.high + np.inf)
    with pytest.raises(VenustasError, match="takes 48 bytes"):
        space.recipe(np.zeros(47, np.uint8))
