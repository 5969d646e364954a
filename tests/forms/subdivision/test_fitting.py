"""Zones and silhouettes, and the kernels of fitting against their plain statements."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from awkward import CAGES, gap, random_recipe
from elements import forms_of, grouped_tube
from scipy.spatial import cKDTree

from venustas import Recipe, VenustasError, subdivide
from venustas.forms.geometry.silhouette import STRAY, freedom
from venustas.forms.io.cagefile import read_cage
from venustas.forms.subdivision.fitting import keep_within, lay_on
from venustas.forms.subdivision.ground import ground_of
from venustas.forms.subdivision.refining import refined
from venustas.forms.subdivision.surface import patches_for, surface_of
from venustas.forms.subdivision.tiling import fold_back
from venustas.forms.subdivision.weighting import weighting_of

CARVED = {"fine_depth": 2, "fine_level": 1, "fine_count": 1, "bold_depth": 1, "bold_level": 1}


def column_ground():
    (zoned,) = forms_of("column", bore=250, silhouette="loose")
    recipe = Recipe(zoned.cage, 3 * zoned.weights[2:])
    return recipe, ground_of(patches_for(recipe), recipe.boundary, None, recipe.levels)


def split(moves, normals):
    out = (moves * normals).sum(axis=1, keepdims=True)
    return out, moves - out * normals


def test_laying_a_zone_on_the_ground_follows_its_formula():
    recipe, ground = column_ground()
    part, grids = ground.parts[2], ground.points.reshape(-1, 3, 11, 11).copy()
    lay_on(grids, ground, part, weighting_of(recipe))

    whole = refined(ground.host, weighting_of(recipe)).reshape(ground.points.shape)
    out, along = (one[part.patches] for one in split(whole - ground.plain, ground.normals))
    out, is_in = out - (out[:, 0] * part.level).sum(), part.share > 0
    moves = 0
    for move, room in ((out * ground.headings[part.patches], part.out), (along, part.along)):
        reach = np.linalg.norm(out if room is part.out else along, axis=1)[is_in].max()
        moves = moves + move / (1 + (reach / (0.85 * room)) ** 4) ** 0.25
    expected = ground.points.copy()
    expected[part.patches] += part.share[:, None] * moves
    assert np.abs(expected - ground.points).max() > 0.01
    assert np.abs(grids.reshape(expected.shape) - expected).max() < 1e-6


@pytest.mark.parametrize("way", [(1, 0, 0), (-1, 0, 0), (0, 0, 5), (0, 0, -5), (0.3, 1, 0.2)])
@pytest.mark.parametrize("may_slide", [False, True])
def test_a_zone_is_scaled_back_just_as_far_as_it_must_be(way, may_slide):
    _, ground = column_ground()
    part, (inner, outer, bottom, top) = ground.parts[1], ground.bounds
    points, normals = ground.points[part.patches].astype(float), ground.normals[part.patches]
    moves = part.share[:, None] * np.array(way)[:, None]

    def fits(gain):
        (x, y, z), (out, along) = (
            (points + gain * moves).swapaxes(0, 1),
            split(gain * moves, normals),
        )
        beyond_bore = (x * points[:, 0] + y * points[:, 1]) / np.hypot(points[:, 0], points[:, 1])
        is_near = may_slide or np.linalg.norm(along, axis=1).max() <= part.along
        is_inside = np.hypot(x, y).max() <= outer and beyond_bore.min() >= inner
        return (
            is_near
            and is_inside
            and abs(out).max() <= part.out
            and bottom <= z.min() <= z.max() <= top
        )

    gain = 0.0
    for step in 0.5 ** np.arange(1, 24):
        gain += step * fits(gain + step)
    grids = ground.points.copy()
    grids[part.patches] += moves
    keep_within(grids, ground, may_slide=may_slide)
    assert 0 < gain < 0.5 and np.abs(grids[part.patches] - points - gain * moves).max() < 1e-4


def test_folding_into_a_square_is_a_triangle_wave():
    grids = np.random.default_rng(0).uniform(-7, 7, (2, 3, 9, 9)).astype(np.float32)
    expected = grids.copy()
    expected[:, :2] = np.abs((grids[:, :2] - 1) % 4 - 2) - 1
    fold_back(grids, np.array([[1.0, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]), 1.0)
    assert np.abs(grids - expected).max() < 1e-5


def test_a_tiles_ring_is_its_neighbours_first_row():
    surface = surface_of(replace(forms_of("tile", levels=5)[0], ornament=CARVED))
    patch = surface.patches.open_sides[:, 0].argmax()
    ring, edge, inner = surface.grids[patch, :, :3, 1:-1].transpose(1, 2, 0)
    normal = np.eye(3)[np.ptp(edge, axis=0).argmin()]
    assert np.allclose(ring, inner + 2 * np.outer((edge - inner) @ normal, normal), atol=1e-6)
    assert np.abs(ring - inner).max() > 1e-3


def test_zones_do_not_move_each_other():
    first, second = (replace(one, ornament=[CARVED] * 3) for one in forms_of("column", 2, 5))
    grafted = subdivide(first.with_zone("capital", second)).vertices
    is_capital = subdivide(Recipe(first.cage, np.zeros((1, 5, 7)))).vertices[:, 2] > 2030
    assert np.abs(grafted - subdivide(first).vertices)[~is_capital].max() < 0.01
    assert np.abs(grafted - subdivide(second).vertices)[is_capital].max() < 0.01
    assert np.abs(grafted - subdivide(first).vertices).max() > 10
    with pytest.raises(VenustasError, match="no zone 'neck'; it has base, shaft, capital"):
        first.with_zone("neck", second)


@pytest.fixture
def tube(tmp_path):
    return read_cage(grouped_tube(tmp_path / "tube.obj"), zones="groups")


def test_soft_zones_with_the_same_weights_make_the_form_that_has_none(tube):
    whole = random_recipe(replace(tube, zones=None), 4)
    soft = replace(tube, zones=replace(tube.zones, joins="soft"))
    zoned = Recipe(soft, np.repeat(whole.weights, 2, axis=0))
    assert zoned.zone_names == ("foot", "upper_part")
    assert gap(subdivide(zoned).vertices, subdivide(whole).vertices) < 1e-5


def test_a_plain_zone_stays_plain_up_to_a_crisp_join(tube):
    weights = random_recipe(tube, 5).weights
    recipe = Recipe(tube, np.vstack([0 * weights, weights]), ornament=[{}, CARVED])
    plain = subdivide(Recipe(tube, 0 * weights)).vertices
    moved = np.linalg.norm(subdivide(recipe).vertices - plain, axis=1)
    assert moved[plain[:, 1] < 2.001].max() < 1e-5 < 0.05 < moved.max()
    assert Recipe.from_json(json.loads(recipe.to_text())).id == recipe.id
    assert recipe.on(CAGES["cube"]).stops == (0, 1) and recipe.on(tube).id == recipe.id


@pytest.mark.parametrize("name", ["cube", "column", "panel", "cone of 17"])
def test_a_silhouette_bounds_the_distance_from_the_cage(name):
    cage = CAGES[name]
    faces = [(f[0], f[k], f[k + 1]) for f in cage.faces for k in range(1, len(f) - 1)]
    samples, _ = trimesh.sample.sample_surface(
        trimesh.Trimesh(cage.vertices, faces), 60_000, seed=0
    )
    tree, side, strays = cKDTree(samples), np.median(np.ptp(cage.vertices, axis=0)), []
    free = random_recipe(cage, 4, ornament=CARVED)
    free = replace(free, weights=4 * free.weights)
    for silhouette in (0, 0.5, 1):
        recipe = free.on(replace(cage, silhouette=silhouette))
        strays.append(tree.query(subdivide(recipe).vertices[::7])[0].max() / side)
        assert strays[-1] < STRAY * freedom(silhouette)
        assert Recipe.from_json(recipe.to_json()).id == recipe.id != free.id
    assert strays[0] > 1.5 * strays[1] > 2 * strays[2]


def test_a_silhouette_leaves_a_fixed_rim_in_place():
    recipe = random_recipe(replace(CAGES["panel"], silhouette=1), 4, boundary="fixed")
    points = subdivide(recipe).vertices
    on_rim = np.abs(points[:, [0, 2]]).max(axis=1) > 1 - 1e-5
    assert (np.abs(points[on_rim, 1]) < 1e-5).sum() >= 64
