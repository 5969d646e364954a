from dataclasses import replace

import numpy as np
import pytest
from awkward import CAGES, assert_matches, gap, library_recipes, random_recipe
from plain_rule import plain_subdivide

from venustas import Recipe, VenustasError, subdivide
from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.defaults import default_levels, default_space
from venustas.forms.subdivision.patches import patches_of


@pytest.mark.parametrize("name", CAGES)
@pytest.mark.parametrize(
    ("levels", "boundary", "sets"),
    [(1, "free", 1), (2, "corners", 2), (3, "free", 3), (4, "corners", 1)],
)
def test_random_weights_match_the_plain_rule(name, levels, boundary, sets):
    recipe = random_recipe(CAGES[name], levels, levels, boundary, sets)
    assert_matches(recipe, plain_subdivide(recipe))


@pytest.mark.parametrize("seed", range(12))
def test_random_polygon_sheets_match_the_plain_rule(seed):
    from scipy.spatial import Voronoi

    rng = np.random.default_rng(seed)
    cells = Voronoi(rng.normal(size=(40, 2)))
    near = np.argsort(np.linalg.norm(cells.points, axis=1))[:6]
    faces = [cells.regions[region] for region in cells.point_region[near]]
    for face in faces:
        a, b, c = cells.vertices[face[:3]]
        if np.linalg.det([b - a, c - a]) < 0:
            face.reverse()
    used = sorted({vertex for face in faces for vertex in face})
    points = np.column_stack([cells.vertices[used], rng.normal(0, 0.1, len(used))])
    cage = Cage.checked(points, [[used.index(vertex) for vertex in face] for face in faces])
    recipe = random_recipe(cage, 3, seed, sets=1 + seed % 3)
    assert_matches(recipe, plain_subdivide(recipe))


def test_the_default_ranges_match_the_plain_rule_at_depth():
    (recipe,) = library_recipes("cube", 1, levels=6)
    assert gap(subdivide(recipe).vertices, plain_subdivide(recipe)[0]) < 1e-4


@pytest.mark.parametrize("name", CAGES)
@pytest.mark.parametrize("boundary", ["free", "corners"])
def test_zero_weights_match_opensubdiv(name, boundary):
    lagrange = pytest.importorskip("lagrange")
    cage, mesh = CAGES[name], lagrange.SurfaceMesh()
    mesh.add_vertices(cage.vertices.copy())
    for face in cage.faces:
        mesh.add_polygon(np.array(face, np.uint32))
    options = lagrange.subdivision
    rule = options.VertexBoundaryInterpolation
    expected = options.subdivide_mesh(
        mesh,
        num_levels=4,
        scheme=options.SchemeType.CatmullClark,
        vertex_boundary_interpolation=rule.EdgeOnly if boundary == "free" else rule.EdgeAndCorner,
    )
    ours = subdivide(Recipe(cage, np.zeros((1, 4, 7)), Boundary(boundary)))
    assert len(ours.vertices) == expected.num_vertices
    assert gap(ours.vertices, expected.vertices) < 1e-5


def test_48_bytes_make_a_closed_cube_of_393216_quads():
    space = default_space(builtin_cage("cube"), ornament=False)
    mesh = subdivide(space.recipe(np.arange(48, dtype=np.uint8) * 5))
    assert (space.size, mesh.vertices.shape, mesh.faces.shape) == (48, (393_218, 3), (393_216, 4))
    solid = mesh.to_trimesh()
    assert solid.is_watertight and solid.is_winding_consistent


@pytest.mark.parametrize(
    ("name", "symmetries", "computed"),
    [
        ("cube", 48, 1),
        ("tetrahedron", 24, 1),
        ("octahedron", 48, 1),
        ("dodecahedron", 120, 1),
        ("icosahedron", 120, 1),
        ("column", 8, 12),
        ("torus", 24, 4),
        ("panel", 8, 3),
        ("cone of 17", 34, 3),
        ("bent cube", 1, 24),
    ],
)
def test_one_patch_of_each_orbit_is_computed(name, symmetries, computed):
    patches = patches_of(CAGES[name], Boundary.FREE, None)
    assert (len(patches.symmetries), len(patches.seeds)) == (symmetries, computed)


def test_a_form_comes_back_in_its_cages_units_and_place():
    recipe, offset = random_recipe(CAGES["cube"], 4), np.array([5e8, -4e9, 7e3])
    far = Cage.checked(recipe.cage.vertices * 1000 + offset, recipe.cage.faces)
    moved = subdivide(recipe.on(far)).vertices
    assert gap((moved - offset) / 1000, subdivide(recipe).vertices) < 1e-5


def test_a_fixed_column_keeps_its_height_and_its_ends():
    for recipe in library_recipes("column", 20, levels=5):
        vertices = subdivide(recipe).vertices
        assert (vertices[:, 2].min(), vertices[:, 2].max()) == pytest.approx((0, 12), abs=1e-5)
        ends = recipe.cage.vertices[[0, 1, 2, 3, -4, -3, -2, -1]]
        assert np.linalg.norm(vertices[:, None] - ends, axis=2).min(axis=0).max() < 1e-5


def test_a_fixed_panel_stays_within_its_tile_where_a_pinned_one_overhangs():
    overhangs = 0
    for recipe in library_recipes("panel", 20, levels=5):
        mesh = subdivide(recipe)
        assert np.abs(mesh.vertices[:, [0, 2]]).max() == pytest.approx(1, abs=1e-5)
        rim = mesh.vertices[np.bincount(mesh.faces.ravel()) < 3]
        assert len(rim) == 4 * 32
        assert np.abs(rim[:, 1]).max() < 1e-6
        assert np.abs(rim[:, [0, 2]]).max(axis=1) == pytest.approx(1, abs=1e-5)
        pinned = subdivide(replace(recipe, boundary=Boundary.CORNERS))
        overhangs += np.abs(pinned.vertices[:, [0, 2]]).max() > 1.01
    assert overhangs > 3


def test_a_fixed_column_matches_the_plain_rule_with_clipping():
    (recipe,) = library_recipes("column", 1, levels=4, seed=3)
    clipped = plain_subdivide(recipe, lambda p: np.clip(p, [-99, -99, 0], [99, 99, 12]))
    assert_matches(recipe, clipped)


@pytest.mark.parametrize("name", CAGES)
def test_every_cage_has_defaults_for_any_level_count(name):
    cage = CAGES[name]
    assert 200_000 <= cage.quads_after(default_levels(cage)) <= 800_000
    for levels in (1, 2, 12):
        space = default_space(cage, levels, ornament=False)
        point = space.draw(np.random.default_rng(0), 1)[0]
        assert space.recipe(point).levels == levels
        assert (space.nearest(space.recipe(point).values) == point).all()


def test_more_levels_than_memory_allows_are_refused():
    many = Cage.checked(
        *(lambda m: (m.vertices, m.faces.tolist()))(subdivide(random_recipe(CAGES["cube"], 5)))
    )
    with pytest.raises(VenustasError, match="use fewer levels"):
        subdivide(random_recipe(many, 12))


def test_weights_that_overflow_are_refused():
    with pytest.raises(VenustasError, match="smaller"):
        subdivide(Recipe(CAGES["cube"], np.full((1, 8, 7), 100.0)))
