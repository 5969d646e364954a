"""What a released version stored opens whole. The fixture's votes are simulated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import cKDTree

from venustas import Recipe, Study, subdivide
from venustas.forms.rendering.render import render
from venustas.store.folder import Folder

STORED = Path(__file__).parents[2] / "fixtures/format-1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return Folder(shutil.copytree(STORED / "study", tmp_path / "study"))


@pytest.mark.parametrize("name", EXPECTED["recipes"])
def test_a_recipe_gives_the_same_id_and_form(name):
    recipe, expected = Recipe.load(STORED / f"{name}.json"), EXPECTED["recipes"][name]
    vertices = subdivide(recipe).vertices
    assert (recipe.id, len(vertices)) == (expected["id"], expected["count"])
    assert cKDTree(vertices).query(expected["points"])[0].max() < 1e-4 * recipe.cage.radius


def test_a_study_has_the_same_votes_forms_and_scores(folder):
    forms = list(EXPECTED["scores"])
    assert [list(vote) for vote in folder.votes.standing()] == EXPECTED["votes"]
    assert {one["id"]: one["score"] for one in Study(folder.path).forms()} == EXPECTED["scores"]
    assert [recipe.id for recipe in folder.forms.recipes(forms)] == forms
    judged = folder.judges.load(1).assess(folder.forms.inputs(forms))
    assert judged.score == pytest.approx(list(EXPECTED["scores"].values()), abs=1e-3)


def test_new_pictures_look_like_the_stored_ones(folder):
    form = folder.forms.ids()[0]
    drawn = render(folder.forms.recipe(form), folder.settings.view).picture
    assert np.abs(drawn - np.asarray(Image.open(folder.forms.picture(form)), float)).mean() < 0.1


def test_an_unfinished_job_goes_on(folder):
    job = Study(folder.path).optimize(evaluations=100)
    assert (job["job"], job["evaluations"], job["finished"]) == (2, 100, True)
