"""However its input is damaged, a reader gives a sound result or one line of complaint."""

import io
import re

import numpy as np
import pytest
from awkward import CAGES, random_recipe
from cage_writers import WRITERS
from damage import try_damage
from PIL import Image
from web_fixtures import named_study

from venustas import Recipe, subdivide
from venustas.exports.solids import solid_options
from venustas.forms.io.cagefile import read_cage
from venustas.forms.io.picturefile import PICTURE_SUFFIXES, png_bytes, read_picture
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.view import View
from venustas.forms.solid import parse_length
from venustas.jobs.budget import budget_of
from venustas.search.rules import parse_rules
from venustas.store.settings import Settings
from venustas.votes.importing import import_votes

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:::PIL")

RECIPE = random_recipe(CAGES["an L of quads"], 2, boundary="fixed", sets=2)
SAVED_PICTURES = {  # a suffix for each format that Pillow also writes
    kind: suffix
    for suffix in PICTURE_SUFFIXES
    if (kind := Image.registered_extensions()[suffix]) not in ("PSD", "ICO")
}


def assert_subdivides(recipe):
    assert np.isfinite(subdivide(recipe).vertices).all()


@pytest.mark.parametrize("name", WRITERS)
def test_a_cage_file(tmp_path, name):
    def read(path):
        assert_subdivides(RECIPE.on(read_cage(path)))

    cube = CAGES["cube"]
    try_damage(WRITERS[name](cube.vertices, cube.faces), read, 60, tmp_path / name)


@pytest.mark.parametrize("name", ["a.json", "a.png"])
def test_a_recipe(tmp_path, name):
    text = RECIPE.to_text()
    clean = text.encode() if name == "a.json" else png_bytes(np.eye(4, dtype=np.uint8), text)
    try_damage(clean, lambda path: assert_subdivides(Recipe.load(path)), 300, tmp_path / name)


def test_study_toml(tmp_path):
    def read(path):
        settings = Settings.load(path.parent)
        assert np.isfinite(settings.view.axes("z")).all() and 0 <= settings.seed < 2**63
        assert_subdivides(settings.space.recipe(np.zeros(settings.space.size)))

    clean = Settings(default_space(CAGES["column"], 2, ornament=True), View()).to_text()
    try_damage(re.sub("#.*", "", clean).encode(), read, 300, tmp_path / "study.toml")


def test_a_vote_file_is_imported_whole_or_not_at_all(tmp_path, tmp_path_factory):
    folder, imported = named_study(tmp_path_factory, ["f0", "f1", "f2"]), []
    folder._db.rows("PRAGMA synchronous = OFF")
    clean = (
        "left,right,winner,voter,id,time,source,response_ms\n"
        'f0,f1,left,"Doe, Zoë",a,2026-01-02T03:04:05,duel,1520\nf2,f1,f1,,,,,\nf0,f2,tie,Bo,b,,,7\n'
    )

    def read(path):
        imported.append(import_votes(folder, path, {"repeats": "skip"}).imported)
        assert import_votes(folder, path, {"repeats": "skip"}).imported == 0

    try_damage(clean.encode(), read, 200, tmp_path / "votes.csv")
    assert len(folder.votes.standing()) == sum(imported)


@pytest.mark.parametrize("suffix", SAVED_PICTURES.values())
def test_a_picture(tmp_path, suffix):
    def read(path):
        assert read_picture(path, 16, 8).shape == (8, 16, 3)

    pixels, exif = np.random.default_rng(0).integers(256, size=(5, 7, 3), dtype="u1"), Image.Exif()
    exif.update({274: 6, 271: "maker", 282: 72.0})  # turned, as by a camera
    Image.fromarray(pixels).save(
        clean := io.BytesIO(), Image.registered_extensions()[suffix], exif=exif
    )
    try_damage(clean.getvalue(), read, 60, tmp_path / f"a{suffix}")


@pytest.mark.parametrize(
    ("clean", "numbers"),
    [
        ("1.5h 30min", lambda text: [budget_of({"time": text}).seconds]),
        ("07:30", lambda text: [budget_of({"until": text}).deadline]),
        ("20.5cm", lambda text: [parse_length(text)]),
        ("25x21x22cm", lambda text: solid_options({"bed": text}).bed),
        ("neck >= 2.5mm", lambda text: [abs(parse_rules([text], 200)[0].bound) + 1]),
    ],
    ids=["duration", "time of day", "length", "bed", "rule"],
)
def test_an_option(clean, numbers):
    def read(text):
        assert all(0 < number < np.inf for number in numbers(text))

    try_damage(clean.encode(), read, 500)
