"""Relief, gates, echo, openwork and twist, on the surface and in the mesh."""

from dataclasses import replace

import numpy as np
import pytest
from awkward import CAGES, assert_matches, gap, library_recipes, random_recipe
from plain_ornament import plain_carve

from venustas import Recipe, subdivide
from venustas.forms.geometry.boundary import boundary_loops
from venustas.forms.geometry.topology import quad_topology
from venustas.forms.ornament.motifs import DRAWINGS
from venustas.forms.ornament.tiles import tile_of
from venustas.forms.recipes.controls import GATES, MOTIFS
from venustas.forms.rendering.samples import vertex_normals
from venustas.forms.subdivision.surface import patches_for, surface_of

CUBE = CAGES["cube"]
LOBED = np.zeros((1, 7, 7))
LOBED[0, :2, :3] = (1.2, 0, 0.3), (0.7, 0, 0.2)


def ball(levels=7, **ornament):
    return Recipe(CUBE, np.zeros((1, levels, 7)), ornament=ornament)


def lobed(**ornament):
    return Recipe(CUBE, LOBED, ornament=ornament)


def rise(recipe):
    """How much further from the centre ornament puts each vertex."""
    carved, bare = subdivide(recipe).vertices, subdivide(replace(recipe, ornament=None)).vertices
    return np.linalg.norm(carved, axis=1) - np.linalg.norm(bare, axis=1)


def any_ornament(rng):
    ornament = {"echo": rng.choice([0, 0.7]), "echo_level": 3.4, "twist": rng.choice([0, 0.4])}
    for layer in ("bold", "fine", "echo"):
        ornament |= {f"{layer}_gate": rng.uniform(0, 4), f"{layer}_calm": rng.uniform(-0.5, 0.5)}
    for layer, most in (("bold", len(MOTIFS) - 1), ("fine", 2.2)):
        values = rng.uniform((-1, 0, 1, 1, 0), (1.5, most, 2, 2.5, 1))
        names = (f"{layer}_{name}" for name in ("depth", "motif", "level", "count", "width"))
        ornament |= dict(zip(names, values, strict=True))
    return ornament


@pytest.mark.parametrize(
    ("name", "levels", "sets"),
    [
        ("cube", 4, 1),
        ("tetrahedron", 5, 2),
        ("panel", 4, 3),
        ("bent cube", 4, 1),
        ("one triangle", 6, 1),
        ("an L of quads", 4, 2),
        ("mixed sheet", 4, 1),
        ("two bodies", 4, 1),
        ("torus", 3, 2),
    ],
)
def test_any_ornament_matches_its_plain_twin(name, levels, sets):
    rng = np.random.default_rng(len(name))
    ornament = [any_ornament(rng) for _ in range(sets)]
    recipe = random_recipe(CAGES[name], levels, levels, "free", sets, ornament)
    recipe = replace(recipe, weights=recipe.weights / 2)
    assert_matches(recipe, plain_carve(recipe), 1e-4)
    assert (
        gap(subdivide(recipe).vertices, subdivide(replace(recipe, ornament=None)).vertices) > 0.01
    )


@pytest.mark.parametrize(("name", "levels", "level"), [("one triangle", 6, 2), ("panel", 4, 1)])
def test_openwork_matches_its_plain_twin(name, levels, level):
    ornament = any_ornament(np.random.default_rng(3)) | {"openwork": 0.7, "openwork_level": level}
    recipe = random_recipe(CAGES[name], levels, ornament=ornament)
    recipe = replace(recipe, weights=recipe.weights / 4)
    assert subdivide(recipe).is_pierced
    assert_matches(recipe, plain_carve(recipe), 1e-4)


def test_a_guide_coarser_than_the_surface_matches_the_plain_twin(monkeypatch):
    monkeypatch.setattr("venustas.forms.ornament.guide._QUADS", 200)
    recipe = random_recipe(CAGES["tetrahedron"], 5, ornament=any_ornament(np.random.default_rng(1)))
    assert_matches(recipe, plain_carve(recipe), 1e-4)


@pytest.mark.parametrize("motif", MOTIFS)
def test_each_motif_shows_keeps_the_symmetry_and_can_be_sunk(motif):
    recipe = lobed(bold_depth=1, bold_motif=motif)
    raised, sunk = rise(recipe), rise(lobed(bold_depth=-1, bold_motif=motif))
    assert raised.std() > 0.003
    assert np.corrcoef(raised, sunk)[0, 1] < -0.95
    vertices = subdivide(recipe.with_levels(6)).vertices
    for turn in (vertices[:, [1, 0, 2]], vertices[:, [1, 2, 0]] * [1, -1, 1]):
        assert gap(vertices, turn) < 1e-5


@pytest.mark.parametrize("motif", [m for m in MOTIFS if DRAWINGS[m].layout == "centred"])
def test_a_centred_motif_is_its_own_mirror_image(motif):
    tile = tile_of(motif, 3, 0.4, 64)
    assert np.abs(tile - tile.T).max() < 1e-5


def test_relief_stands_outward_on_a_form_that_is_inside_out():
    weights = np.zeros((1, 7, 7))
    weights[0, 0, :3] = -1.0, -1.5, -1.7
    recipe = replace(ball(fine_depth=1, fine_motif="beads", fine_level=2), weights=weights)
    assert subdivide(recipe).to_trimesh().volume < 0
    assert rise(recipe).max() > 0.02 > -5 * rise(recipe).min()


@pytest.mark.parametrize("gate", GATES)
def test_a_gate_and_its_opposite_share_the_surface_between_them(gate):
    carved = {"bold_depth": 1, "bold_motif": "ripples", "bold_gate": gate}
    whole, high, low = (rise(lobed(**carved, bold_calm=calm)) for calm in (0, 0.5, -0.5))
    assert np.abs(high + low - whole).max() < 0.1 * np.abs(whole).max()
    for part in (high, low):
        assert 0.08 < (np.abs(part) < 1e-5).mean() < 0.85


def test_the_reach_gate_leaves_the_hollows_calm():
    recipe = lobed(bold_depth=1, bold_motif="ripples", bold_gate="reach", bold_calm=0.5)
    reach, moved = np.linalg.norm(subdivide(lobed()).vertices, axis=1), np.abs(rise(recipe))
    assert moved[reach < np.quantile(reach, 0.3)].max() < 1e-5
    assert moved[reach > np.quantile(reach, 0.9)].mean() > 1e-3


def test_each_set_carves_its_own_part_of_a_column():
    sets = [{}, {}, {"bold_depth": 1, "bold_level": 1}]
    recipe = Recipe(CAGES["column"], np.zeros((3, 6, 7)), "fixed", "z", (0.1, 0.5, 0.9), sets)
    heights, moved = subdivide(recipe).vertices[:, 2], np.abs(rise(recipe))
    assert moved[heights < 7].max() < 1e-5 < 0.02 < moved[heights > 10].max()


@pytest.mark.parametrize("name", ["bent cube", "column", "mixed sheet", "cone of 17"])
def test_patches_meet_exactly_and_shade_alike_at_their_seams(name):
    ornament = any_ornament(np.random.default_rng(0)) | {"openwork": 0.6, "openwork_level": 1}
    surface = surface_of(random_recipe(CAGES[name], 5, ornament=ornament))
    patches, twin = surface.patches, surface.patches.first_level.twin
    normals = vertex_normals(surface.grids).reshape(surface.grids.shape)
    for grids, ends, tolerance in ((surface.grids, 0, 2e-6), (normals, 1, 2e-3)):
        placed = np.einsum("pab,pbij->pija", patches.matrices, grids[patches.source, :, 1:-1, 1:-1])
        placed[patches.mirrored] = placed[patches.mirrored].swapaxes(1, 2)
        sides = np.stack([np.rot90(placed, k, axes=(1, 2))[:, 0] for k in range(4)], axis=1)
        sides = sides.reshape(len(twin), -1, 3)[:, ends : sides.shape[2] - ends]
        assert np.abs(sides - sides[twin, ::-1])[twin >= 0].max() < tolerance


def test_an_ornamented_panel_still_tiles():
    for recipe in library_recipes("panel", 12, levels=7, ornament=True):
        vertices = subdivide(recipe).vertices
        assert np.abs(vertices[:, [0, 2]]).max() == pytest.approx(1, abs=1e-5)
        rim = vertices[(np.abs(vertices[:, [0, 2]]).max(axis=1) > 1 - 1e-5)]
        assert (np.abs(rim[:, 1]) < 1e-6).sum() >= 4 * 128


def test_more_levels_draw_the_same_ornament_more_finely():
    recipe = lobed(bold_depth=1, fine_depth=1, fine_calm=0.3).with_levels(8)
    coarse, fine = surface_of(recipe).grids, surface_of(recipe.with_levels(10)).grids
    apart = np.abs(coarse[..., 1:-1, 1:-1] - fine[..., 1:-1:4, 1:-1:4])
    assert apart.mean() < 0.02 * np.abs(rise(recipe)).mean() and apart.max() < 0.003


def test_openwork_cuts_round_openings_with_smooth_rims():
    mesh = subdivide(ball(openwork=0.7, openwork_level=2, openwork_calm=0))
    assert np.bincount(mesh.faces.ravel()).min() > 0 and mesh.faces.max() + 1 == len(mesh.vertices)
    quads = quad_topology(mesh.faces.astype(np.int64))
    rims = [mesh.vertices[quads.corner_vertex[loop]] for loop in boundary_loops(quads)]
    assert len(rims) == 96
    for rim in rims:
        steps = np.roll(rim, -1, axis=0) - rim
        steps /= np.linalg.norm(steps, axis=1, keepdims=True)
        assert (steps * np.roll(steps, 1, axis=0)).sum(axis=1).min() > np.cos(np.radians(12))
    assert gap(mesh.vertices, mesh.vertices[:, [1, 0, 2]]) < 1e-5


def test_a_wider_opening_takes_more_of_the_surface():
    areas = [
        np.sum(subdivide(ball(openwork=size, openwork_calm=0)).to_trimesh().area_faces)
        for size in (0, 0.6, 0.85)
    ]
    assert areas[0] > areas[1] > areas[2] > 0.3 * areas[0]


def test_twist_turns_a_columns_ends_against_each_other_and_keeps_its_turns():
    straight = Recipe(CAGES["column"], np.zeros((1, 4, 7)), "fixed")
    recipe = replace(straight, ornament={"twist": 0.3})
    before, after = subdivide(straight).vertices, subdivide(recipe).vertices
    x, y, z = before.T
    turned = (x + 1j * y) * np.exp(2j * np.pi * 0.3 * (z - recipe.cage.centre[2]) / 12)
    assert gap(after, np.column_stack([turned.real, turned.imag, z])) < 1e-4
    assert len(patches_for(recipe).symmetries) == 4


@pytest.mark.parametrize("levels", [1, 2, 3])
@pytest.mark.parametrize("name", ["cube", "one triangle", "two edges at a vertex"])
def test_ornament_too_fine_for_the_levels_does_no_harm(name, levels):
    ornament = {"bold_depth": 4, "fine_depth": -4, "fine_level": 1, "echo": 4, "openwork": 0.9}
    ornament |= {"crease": 10, "crease_level": 4, "lock": 1, "twist": 4, "fine_calm": 1}
    mesh = subdivide(random_recipe(CAGES[name], levels, ornament=ornament))
    assert np.isfinite(mesh.vertices).all() and len(mesh.faces) == CAGES[name].quads_after(levels)
