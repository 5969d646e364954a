"""Creases and locked points, from a recipe and from a cage's tags."""

from dataclasses import replace

import numpy as np
import pytest
from awkward import CAGES, assert_matches, gap, random_recipe
from plain_rule import plain_subdivide

from venustas import Recipe, VenustasError, subdivide
from venustas.forms.geometry.boundary import Boundary
from venustas.forms.io.cagefile import read_cage
from venustas.forms.subdivision.patches import patches_of

BOX = "".join(f"v {x} {y} {z}\n" for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
BOX += "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
LID = "t crease 8/1/0 4 5 5 6 6 7 7 4 10\n"


def read(tmp_path, text):
    (tmp_path / "cage.obj").write_text(text)
    return read_cage(tmp_path / "cage.obj")


def plain(cage, levels, boundary=Boundary.FREE, **ornament):
    return Recipe(cage, np.zeros((1, levels, 7)), boundary, ornament=ornament)


def with_random_tags(cage, seed):
    rng, values = np.random.default_rng(seed), [0, 0, 0.4, 1, 1.7, 2.5, 10]
    edges = [(face[k - 1], face[k]) for face in cage.faces for k in range(len(face))]
    creases = [(a, b, rng.choice(values)) for a, b in edges]
    locks = [(v, rng.choice(values) * (rng.random() < 0.3)) for v in range(len(cage.vertices))]
    return replace(cage, name=None, creases=creases, locks=locks)


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CAGES)))
def test_creases_locks_and_tags_match_the_plain_rule(seed, name):
    rng, sets = np.random.default_rng(seed), 1 + seed % 3
    names = "crease", "crease_level", "lock", "lock_level"
    ornament = [dict(zip(names, rng.uniform(0, 3, 4), strict=True)) for _ in range(sets)]
    cage = with_random_tags(CAGES[name], seed) if seed % 2 else CAGES[name]
    levels = 4 if len(cage.corners) < 50 else 3
    recipe = random_recipe(cage, levels, seed, ("free", "corners")[seed // 2 % 2], sets, ornament)
    assert_matches(recipe, plain_subdivide(recipe))


def by_opensubdiv(cage, levels):
    lagrange = pytest.importorskip("lagrange")
    mesh, options = lagrange.SurfaceMesh(), lagrange.subdivision
    mesh.add_vertices(cage.vertices.copy())
    for face in cage.faces:
        mesh.add_polygon(np.array(face, np.uint32))
    mesh.initialize_edges()
    edges, vertices = np.zeros(mesh.num_edges), np.zeros(mesh.num_vertices)
    for a, b, sharpness in cage.creases:
        edges[mesh.find_edge_from_vertices(a, b)] = sharpness / 10  # lagrange's run from 0 to 1
    for vertex, sharpness in cage.locks:
        vertices[vertex] = sharpness / 10
    kinds = lagrange.AttributeElement
    return options.subdivide_mesh(
        mesh,
        num_levels=levels,
        scheme=options.SchemeType.CatmullClark,
        edge_sharpness_attr=mesh.create_attribute("e", kinds.Edge, initial_values=edges),
        vertex_sharpness_attr=mesh.create_attribute("v", kinds.Vertex, initial_values=vertices),
        vertex_boundary_interpolation=options.VertexBoundaryInterpolation.EdgeOnly,
    ).vertices


@pytest.mark.parametrize("name", CAGES)
def test_random_tags_match_opensubdiv(name):
    cage = with_random_tags(CAGES[name], 7)
    assert gap(subdivide(plain(cage, 4)).vertices, by_opensubdiv(cage, 4)) < 1e-5


def test_opensubdivs_tagged_shapes_match_its_library(shared):
    paths = sorted((shared / "meshes" / "opensubdiv").glob("catmark_*.obj"))
    paths = [path for path in paths if "\nt c" in path.read_text() and "nonman" not in path.stem]
    cages = [cage for cage in map(read_cage, paths) if cage.has_tags]
    assert len(cages) > 30
    for cage in cages:
        assert gap(subdivide(plain(cage, 3)).vertices, by_opensubdiv(cage, 3)) < 1e-5 * cage.radius


@pytest.mark.parametrize("levels", [1, 2, 3])
@pytest.mark.parametrize(
    "name", ["cube_creases0", "cube_creases1", "dart_edgecorner", "dart_edgeonly", "edgeonly"]
)
def test_tagged_shapes_match_opensubdivs_baselines(shared, name, levels):
    folder = shared / "meshes" / "opensubdiv"
    boundary = Boundary.CORNERS if "corner" in name else Boundary.FREE
    lines = (folder / "baseline" / f"catmark_{name}_level{levels - 1}.obj").read_text().split("\n")
    expected = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
    ours = subdivide(plain(read_cage(folder / f"catmark_{name}.obj"), levels, boundary)).vertices
    assert len(ours) == len(expected) and gap(ours, expected) < 1e-5


def test_a_creased_lid_stays_flat_and_keeps_only_its_own_symmetry(tmp_path):
    cage = read(tmp_path, BOX + LID)
    heights = subdivide(plain(cage, 4)).vertices[:, 2]
    assert (np.abs(heights - 1) < 1e-6).sum() == 17 * 17
    assert len(patches_of(cage, Boundary.FREE, None).symmetries) == 8


def test_tags_are_kept_in_a_recipe_and_change_its_id(tmp_path):
    tagged, smooth = (
        plain(read(tmp_path, BOX + more), 2) for more in (LID + "t corner 1/1/0 0 2", "")
    )
    assert (tagged.to_json()["format"], smooth.to_json()["format"]) == (2, 1)
    assert Recipe.from_json(tagged.to_json()).id == tagged.id != smooth.id
    assert (
        read(tmp_path, BOX + "t interpolateboundary 1/0/0 1\nt corner 1/1/0 0 0\n") == smooth.cage
    )


def test_a_cube_whose_edges_are_creased_for_ever_stays_a_cube():
    vertices = subdivide(plain(CAGES["cube"], 6, crease=10, crease_level=0)).vertices
    assert np.abs(vertices).max(axis=1) == pytest.approx(1, abs=1e-6)


def test_locked_points_stay_where_their_level_put_them():
    recipe = random_recipe(CAGES["cube"], 6, ornament={"lock": 10, "lock_level": 2})
    early, late = subdivide(recipe.with_levels(2)).vertices, subdivide(recipe).vertices
    assert np.linalg.norm(early[:, None] - late, axis=2).min(axis=1).max() < 1e-6


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ("t crease 2/1/0 0 6 3", "line 15: no edge of the cage joins vertices 0 and 6"),
        ("t crease 2/1/0 0 8 3", "from 0 to 7"),
        ("t crease 2/1/0 0 1", "expected a tag like"),
        ("t crease 2/1/0 0 1 nan", "expected a tag like"),
        ("t crease 3/1/0 0 1 2 1", "expected a tag like"),
        ("t corner 1/1/0 -1 2", "expected a tag like"),
        ("t corner", "expected a tag like"),
    ],
)
def test_a_bad_tag_is_refused(tmp_path, tag, message):
    with pytest.raises(VenustasError, match=message):
        read(tmp_path, BOX + tag + "\n")


@pytest.mark.parametrize(
    "tags",
    [{"creases": [[0, 7, 1]]}, {"creases": [[0, 1]]}, {"locks": [[99, 1]]}, {"locks": [[0, -1]]}],
)
def test_a_recipes_bad_tag_is_refused(tags):
    cage = replace(CAGES["cube"], name=None).to_json() | tags
    with pytest.raises(VenustasError, match=r"crease|lock"):
        Recipe.from_json({"format": 2, "cage": cage, "levels": [{}]})
