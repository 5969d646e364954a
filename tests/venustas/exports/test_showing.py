"""Photos, films and small GLBs, at tiny sizes."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import trimesh
from awkward import CAGES, random_recipe
from elements import forms_of
from PIL import Image, ImageSequence
from revolved import plain

from venustas import Recipe, VenustasError, export
from venustas.forms.studio.models import Model, model_of, turning_order
from venustas.forms.studio.occlusion import openness
from venustas.forms.studio.props import block

BALL = plain(CAGES["cube"], 3)
CUBE = Recipe.load(Path(__file__).parents[3] / "data/recipes/cube.json").with_levels(5)


@pytest.fixture
def photo(tmp_path):
    if not find_spec("mitsuba") and not os.environ.get("CI"):
        pytest.skip("the photo extra is not installed")

    def taken(recipe, **options):
        export(recipe, tmp_path / "a.png", **{"photo": True, "size": 64, "samples": 4} | options)
        return np.asarray(Image.open(tmp_path / "a.png")).astype(int)

    return taken


def runs(is_on):
    """The start and the end of each stretch that is true."""
    return np.flatnonzero(np.diff(np.r_[0, is_on, 0])).reshape(-1, 2)


def test_a_photo_is_lit_from_the_upper_left_and_carries_its_recipe(photo, tmp_path):
    grey = photo(BALL).mean(axis=2)
    assert grey.shape == (64, 64) and Recipe.load(tmp_path / "a.png").id == BALL.id
    assert grey[20, 22] > grey[44, 42] + 50 > grey[2, 2] + 50
    assert np.abs(np.diff(grey[16:26, 22:32], 2)).mean() < 2  # no grain is left


def test_materials_differ_and_keep_their_colour_away_from_the_middle(photo):
    colours = {}
    for material in ("plaster", "stone", "bronze", "porcelain"):
        pixels = photo(BALL, material=material, beside=[BALL], background="transparent", size=48)
        assert len(runs((pixels[..., 3] == 255).any(axis=0))) == 2
        colours[material] = pixels[pixels[..., 3] == 255, :3].mean(axis=0)
    warmth = {name: (red - blue) / red for name, (red, _, blue) in colours.items()}
    assert warmth["bronze"] > warmth["stone"] > warmth["plaster"] > warmth["porcelain"]
    assert colours["bronze"].sum() < colours["plaster"].sum() < 3 * 225


def test_a_transparent_photo_has_only_the_form_and_its_shadow(photo):
    pixels = photo(BALL, background="transparent")
    alpha = pixels[..., 3]
    assert alpha[32, 32] == 255 and alpha[[0, -1]].max() == alpha[:, [0, -1]].max() == 0
    assert 20 < alpha[54, 48] < 230 and pixels[54, 48, :3].max() < 10


def test_a_figure_is_a_person_of_real_height(photo):
    (column,) = forms_of("column", levels=2, height=3500)
    is_solid = photo(column, figure=True, background="transparent", size=128)[..., 3] > 240
    (left, right), *rest = runs(is_solid.any(axis=0))
    tall, person = (
        np.ptp(np.nonzero(one)[0]) for one in (is_solid[:, left:right], is_solid[:, right:])
    )
    assert rest and person / tall == pytest.approx(1750 / 3500, abs=0.03)


def test_a_close_up_fills_the_picture_and_a_wall_has_its_tiles(photo):
    whole, near = (
        photo(CUBE, close_up=one, background="transparent")[..., 3] == 255 for one in (False, True)
    )
    assert near.mean() > 1.7 * whole.mean()
    (tile,) = forms_of("tile", levels=3)
    rows, columns = np.nonzero(photo(tile, tiles="6x2", background="transparent")[..., 3] == 255)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2.8, abs=0.35)


def test_a_lit_shade_glows_warm_in_a_dark_room(photo):
    (shade,) = forms_of("shade", levels=3)
    pixels = photo(replace(shade, ornament=None), lit=True)
    assert pixels[32, 32, 0] > max(pixels[32, 32, 2], pixels[2, 2, 0]) + 40


def test_a_missing_renderer_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("venustas.forms.studio.find_spec", lambda _: None)
    with pytest.raises(VenustasError, match=r"^photos need the path tracer.*photo extra.*$"):
        export(BALL, tmp_path / "a.png", photo=True)
    for out in ("folder", "a.gif"):  # before any form is looked up, or a bar is shown
        with pytest.raises(VenustasError, match=r"^photos need the path tracer"):
            export("library", tmp_path / out, material="stone")


def frames_of(path):
    with Image.open(path) as film:
        return np.array([np.asarray(one.convert("L")) for one in ImageSequence.Iterator(film)], int)


@pytest.mark.parametrize(
    ("recipe", "order"), [(CUBE, 4), (random_recipe(CAGES["bent cube"], 3), 1)]
)
def test_a_film_turns_evenly_and_loops_without_a_jump(tmp_path, recipe, order):
    assert turning_order(model_of(recipe)) == order
    export(recipe, tmp_path / "a.gif", size=48, seconds=1.6)
    frames = frames_of(tmp_path / "a.gif")
    steps = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2))
    assert len(frames) == 40 / order and 0 < steps.min() <= steps[0] <= 1.2 * steps[1:].max()
    assert frames[:, [0, -1]].max() == frames[:, :, [0, -1]].max() == 22


def test_a_traced_film_turns_too(photo, tmp_path):
    export(CUBE, tmp_path / "a.webp", material="bronze", size=32, seconds=1)
    frames = frames_of(tmp_path / "a.webp")
    assert len(frames) == 6 and np.abs(frames[0] - frames[3]).mean() > 4


def test_an_mp4_has_a_whole_turn(tmp_path):
    if not shutil.which("ffmpeg") and not os.environ.get("CI"):
        pytest.skip("ffmpeg is not installed")
    export(BALL, tmp_path / "a.mp4", size=33, seconds=1.6)
    words = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", tmp_path / "a.mp4"]
    (stream,) = json.loads(subprocess.check_output(words))["streams"]
    assert (stream["nb_frames"], stream["pix_fmt"], stream["width"]) == ("40", "yuv420p", 34)


def test_openness_is_the_share_of_the_sky_that_a_point_sees():
    wall, floor = block([-9, 0, 0], [9, 1, 9]), block([-9, -9, -1], [9, 1, 0])
    corner = Model(
        np.vstack([wall.points, floor.points]), np.vstack([wall.faces, floor.faces + 24])
    )
    probes = [
        block([-0.05, y - 0.05, z - 0.1], [0.05, y + 0.05, z]) for y, z in ((-0.6, 0), (0.5, 9))
    ]
    inside, on_top = (openness(corner, probe, 200)[-4:].mean() for probe in probes)
    assert inside == pytest.approx(0.55, abs=0.08) and on_top > 0.95


def test_a_glb_to_send_keeps_to_its_size_and_has_dark_crevices(tmp_path):
    export(CUBE, tmp_path / "a.glb", material="bronze", megabytes=0.15, size="40cm")
    content = (tmp_path / "a.glb").read_bytes()
    assert 0.1e6 < len(content) <= 0.15e6
    tree = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    assert {"COLOR_0", "NORMAL"} <= tree["meshes"][0]["primitives"][0]["attributes"].keys()
    assert tree["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] > 0.5
    scene = trimesh.load_scene(tmp_path / "a.glb", process=False)
    assert scene.extents.max() == pytest.approx(0.4, rel=0.02) and abs(scene.bounds[0, 1]) < 0.004
    (mesh,) = scene.geometry.values()
    reach = np.linalg.norm(mesh.vertices - mesh.bounds.mean(axis=0), axis=1)
    red = mesh.visual.vertex_attributes["color"][:, 0]
    assert (
        red[reach > np.percentile(reach, 90)].mean()
        > 2 * red[reach < np.percentile(reach, 10)].mean()
    )


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("a.stl", {"photo": True}, "must end in .png or .jpg"),
        ("a.stl", {"solid": True, "material": "stone"}, "material is for a photo"),
        ("a.png", {"seconds": 3}, "seconds is for a film"),
        ("a.png", {"megabytes": 3}, "megabytes is for a .glb"),
        ("a.glb", {"megabytes": 0}, "from 0.05 to 500"),
        ("a.gif", {"seconds": 0}, "from 1 to 120"),
        ("a.gif", {"background": "transparent"}, "only a film in .webp"),
        ("a.jpg", {"background": "transparent"}, "JPEG cannot be transparent"),
        ("a.png", {"samples": 0}, "from 1 to 4,096"),
        ("a.png", {"turn": float("nan")}, "number of degrees"),
        ("a.png", {"photo": True, "size": 9000}, "8192"),
        ("a.png", {"tiles": "many"}, "like 4x3"),
        ("a.png", {"tiles": "4x3"}, "only a photo of a tile"),
        ("a.png", {"figure": True}, "--height 2m"),
        ("a.png", {"figure": True, "height": 2}, "write 2m"),
        ("a.png", {"lit": True}, "no light would come out"),
    ],
)
def test_a_bad_request_writes_nothing(photo, tmp_path, out, options, message):
    with pytest.raises(VenustasError, match=message):
        export(BALL, tmp_path / out, **options)
    assert not list(tmp_path.iterdir())
