"""Real sizes hold for every form, whatever its weights."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from awkward import assert_kept, gap
from elements import forms_of

from venustas import Recipe, VenustasError, subdivide
from venustas.forms.elements.kinds import KINDS, element_cage
from venustas.forms.geometry.polygons import triangles_of
from venustas.forms.geometry.topology import quad_topology
from venustas.forms.io.picturefile import BACKGROUND
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import draft, render
from venustas.forms.rendering.view import default_view

STORED = Path(__file__).parents[2] / "fixtures/elements/recipes.jsonl"


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("column", {"height": 2700, "diameter": 500, "bore": 160}),
        ("column", {"height": 900, "diameter": 400, "bore": 190, "sides": 4, "joins": "soft"}),
        ("column", {"height": 4000, "diameter": 300, "bore": 100, "sides": 16, "taper": 0.4}),
        ("vase", {"height": 200, "diameter": 240, "bore": 60, "sides": 6}),
        ("shade", {"height": 300, "diameter": 250, "bore": 20, "joins": "soft"}),
        ("turning", {"height": 800, "diameter": 150, "bore": 20}),
    ],
)
@pytest.mark.parametrize("wild", [1, 4])
def test_a_turned_form_keeps_its_sizes_and_its_bearing_rims(kind, sizes, wild):
    recipes = forms_of(kind, 4, 5, wild, silhouette="loose", **sizes)
    plain = subdivide(Recipe(recipes[0].cage, np.zeros((1, 5, 7)))).vertices
    for recipe in recipes:
        mesh, slack = subdivide(recipe), 2e-6 * sizes["height"]
        radii, heights = np.hypot(*mesh.vertices[:, :2].T), mesh.vertices[:, 2]
        assert sizes["bore"] / 2 < radii.min() < radii.max() < sizes["diameter"] / 2 + slack
        assert np.allclose([heights.min(), heights.max()], [0, sizes["height"]], atol=slack)
        for level in (0, sizes["height"]):
            assert (abs(heights - level) < slack).sum() >= (abs(plain[:, 2] - level) < slack).sum()
        # A shaved patch would put many points on the limit, between the slabs.
        inner = (heights > 0.1 * sizes["height"]) & (heights < 0.9 * sizes["height"])
        assert np.mean(radii[inner] > radii[inner].max() - slack) < 0.005


def test_a_twisted_shaft_leaves_the_slabs_and_the_capital_as_they_were():
    (recipe,) = forms_of("column", levels=5)
    straight, twisted = (
        subdivide(replace(recipe, ornament=[{}, {"twist": turns}, {}])).vertices for turns in (0, 1)
    )
    column = recipe.cage.element
    for low, high in ((-1, column.plinth + 0.01), (column.height - 0.8 * column.capital, 1e9)):
        parts = (one[(one[:, 2] > low) & (one[:, 2] < high)] for one in (straight, twisted))
        assert gap(*parts) < 0.01
    assert gap(straight[::50], twisted[::50]) > 10


def test_flutes_run_straight_whatever_the_shafts_weights():
    (recipe,) = forms_of("column", levels=5, taper=0)
    points = subdivide(
        replace(recipe, ornament=[{}, {"fine_depth": 1.5, "fine_level": 1, "fine_count": 1}, {}])
    ).vertices
    run = points[abs(points[:, 2] - 1250) < 250]
    assert np.ptp(np.hypot(*run[:, :2].T)) > 10
    assert gap(run[run[:, 2] < 1020, :2], run[run[:, 2] > 1480, :2]) < 0.5


def edge_of(points, normal, reach):
    """(along, height) of the points on one edge, in their order along it."""
    on = points[abs(points @ normal - reach) < 1e-3].astype(float)
    outline = np.column_stack([on @ np.cross([0, 0, 1], normal), on[:, 2]])
    return outline[outline[:, 0].argsort()]


@pytest.mark.parametrize("sides", [4, 6])
@pytest.mark.parametrize("castable", [False, True])
def test_a_tile_keeps_its_sizes_and_meets_its_neighbours(sides, castable):
    sizes = {"side": 200, "relief": 20, "backing": 7, "sides": sides, "castable": castable}
    waves = []
    for recipe in forms_of("tile", 5, 6, 1.5, **sizes):
        mesh, normals = subdivide(recipe), recipe.cage.element.edge_normals
        points = mesh.vertices
        assert (points @ normals.T).max() == pytest.approx(100, abs=1e-3)
        assert 7 - 1e-3 < points[:, 2].min() < points[:, 2].max() < 27 + 1e-3
        quads = quad_topology(mesh.faces.astype(np.int64))
        rim = points[quads.corner_vertex[quads.twin < 0]]
        here, beyond = edge_of(rim, normals[1], 100), edge_of(rim, normals[1], -100)
        assert len(here) >= 129 and gap(here, beyond) < 1e-3
        waves.append(np.ptp(here[:, 1]))
        a, b, c = points[triangles_of(mesh.faces)].swapaxes(0, 1).astype(float)
        if castable:
            assert np.cross(b - a, c - a)[:, 2].min() > 0
            assert np.trapezoid(here[:, 1], here[:, 0]) / np.ptp(here[:, 0]) == pytest.approx(
                17, abs=0.01
            )
    assert min(waves) > 1  # the relief does not stop at the joint


def test_crisp_tiles_of_any_design_have_one_level_edge():
    for recipe in forms_of("tile", 3, 6, relief=20, backing=7, joins="crisp"):
        points = subdivide(recipe).vertices
        assert np.allclose(edge_of(points, np.array([1, 0, 0]), 75)[:, 1], 17, atol=1e-3)
        assert np.ptp(points[:, 2]) > 3


def test_a_tile_is_drawn_as_a_wall_with_no_gap():
    (recipe,) = forms_of("tile", levels=6)
    picture = render(recipe, replace(default_view(recipe.cage), width=326, height=326)).picture
    wall = picture[16:-16, 16:-16].astype(int)  # 300 pixels hold three tiles
    assert wall.min() > BACKGROUND and wall.std() > 10
    assert np.abs(wall[60:140, 100:180] - wall[160:240, 200:280]).mean() < 0.2 * wall.std()


def test_all_of_a_studys_forms_are_drawn_to_one_scale():
    rows = []
    for recipe in forms_of("shade", 4, wild=2, silhouette="loose"):
        recipe = replace(recipe, ornament=None)
        view = replace(default_view(recipe.cage), elevation=0).resized(128)
        rows.append(np.flatnonzero((render(recipe, view).picture > BACKGROUND + 8).any(axis=1)))
    assert np.ptp([(one[0], one[-1]) for one in rows], axis=0).max() <= 1


@pytest.mark.parametrize("kind", ["column", "tile", "vase"])
def test_nearby_bytes_give_nearby_forms(kind):
    space, rng = default_space(element_cage(kind), ornament=True), np.random.default_rng(0)
    view, points = default_view(space.cage), space.draw(rng, 6).clip(1, 254)
    nudged = points + rng.choice([-1, 1], points.shape)
    here, near = (
        [draft(space.recipe(one), view).astype(float) for one in p] for p in (points, nudged)
    )
    steps, others = (np.subtract(here, one).std(axis=(1, 2)) for one in (near, np.roll(here, 1, 0)))
    assert np.median(steps) < 0.25 * np.median(others)


def test_about_a_tenth_of_random_columns_have_no_ornament():
    recipes = forms_of("column", 400, 6)
    assert 0.06 < np.mean([not one.has_ornament for one in recipes]) < 0.16


@pytest.mark.parametrize("kind", KINDS)
def test_a_recipe_holds_its_element_by_its_sizes(kind):
    (recipe,) = forms_of(kind, levels=3)
    data = json.loads(recipe.to_text())
    assert (data["format"], data["cage"]["element"]) == (3, kind) and "vertices" not in data["cage"]
    assert Recipe.from_json(data).id == pickle.loads(pickle.dumps(recipe)).id == recipe.id
    assert Recipe.from_json(data | {"cage": {"element": kind}}).id == recipe.id


@pytest.mark.parametrize(
    ("cage", "message"),
    [
        ({"element": "arch"}, "choose column, tile"),
        ({"element": ["tile"]}, "unknown element"),
        ({"element": "column", "side": 3}, "a column has no side"),
        ({"element": "column", "height": "3m"}, "height must be from 5 to 100000 mm, not '3m'"),
        ({"element": "column", "diameter": 2000}, "from 135 to 1350 mm, not 2000"),
        ({"element": "column", "bore": 500}, "bore must be from 0 to 349"),
        ({"element": "column", "sides": 5}, "4, 6, 8, 12 or 16"),
        ({"element": "column", "base": 1200, "capital": 1200}, "leave a fifth"),
        ({"element": "tile", "sides": 8}, "4 or 6"),
        ({"element": "tile", "silhouette": 2}, "loose, medium, strict"),
        ({"element": "tile", "silhouette": None}, "loose, medium, strict"),
        ({"element": "vase", "profile": [[1, 0, "a"]]}, "2 to 500 points"),
        ({"element": "vase", "profile": [[9, 0, "a"], [0, 9, "a"]]}, "radius of 0"),
        ({"element": "vase", "profile": [[9, 9, "a"], [9, 0, "a"]]}, "start at its lowest"),
        ({"element": "vase", "profile": [[9, 0, "A"], [9, 9, "a"]]}, "small letters"),
        ({"name": "cube"}, "'silhouette' is missing"),
    ],
)
def test_a_bad_cage_gets_one_line_that_names_the_fault(cage, message):
    with pytest.raises(VenustasError, match=message):
        Recipe.from_json({"format": 3, "cage": cage, "levels": [{}]})


@pytest.mark.parametrize(("kind", "switch"), [("tile", "twist"), ("column", "openwork")])
def test_ornament_that_would_spoil_an_element_is_refused(kind, switch):
    with pytest.raises(VenustasError, match=f"a {kind} cannot have {switch}"):
        Recipe(element_cage(kind), np.zeros((1, 2, 7)), ornament={switch: 0.5})


@pytest.mark.parametrize("line", STORED.read_text().splitlines(), ids=lambda line: line[8:21])
def test_a_stored_recipe_keeps_its_id_and_its_form(line):
    assert_kept(line)
