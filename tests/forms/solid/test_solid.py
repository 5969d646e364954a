"""Solids, through their public functions, on shapes whose measures are known."""

import io
import json
import subprocess
import sys
import xml.etree.ElementTree as ET
import zipfile
from dataclasses import asdict
from functools import cache

import ipctk
import numpy as np
import pytest
import trimesh
from revolved import DRUM, dumbbell, plain, turned
from scipy.spatial import KDTree

from venustas.forms.errors import VenustasError
from venustas.forms.geometry.builtin import CAGE_NAMES, builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import render
from venustas.forms.rendering.view import default_view
from venustas.forms.solid import (
    SolidOptions,
    estimated_measures,
    make_solid,
    necks,
    parse_length,
    solid_files,
    solid_picture,
)
from venustas.forms.subdivision.mesh import subdivide

OFFSET = 0.87  # voxels around the form


def drawn(name, seed=2):
    space = default_space(builtin_cage(name), 5, ornament=False)
    return space.recipe(space.draw(np.random.default_rng(seed), 1)[0])


@cache
def made(recipe, **options):
    return make_solid(recipe, SolidOptions(**options))


def contents(solid, name):
    files = {}
    for path, write in solid_files(solid, name):
        write(file := io.BytesIO())
        files[path] = file.getvalue()
    return files


def crosses_itself(mesh):
    points = np.array(mesh.vertices)
    return ipctk.has_intersections(
        ipctk.CollisionMesh(points, mesh.edges_unique, mesh.faces), points
    )


def sound(stl):
    mesh = trimesh.load_mesh(io.BytesIO(stl), "stl")
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.volume > 0
    assert not crosses_itself(mesh)
    return mesh


def body(solid):
    mesh = sound(contents(solid, "a.stl")["a.stl"])
    assert mesh.body_count == 1
    return mesh


def radii_at(mesh, height):
    cuts = trimesh.intersections.mesh_plane(mesh, (0, 0, 1), (0, 0, height))
    return np.hypot(*cuts.reshape(-1, 3)[:, :2].T)


def test_the_check_sees_that_a_plain_form_passes_through_itself():
    assert crosses_itself(subdivide(drawn("cube")).to_trimesh())
    assert not crosses_itself(subdivide(plain(builtin_cage("cube"))).to_trimesh())


@pytest.mark.parametrize("name", CAGE_NAMES)
def test_every_cage_gives_one_sound_body_that_looks_like_its_picture(name):
    recipe = drawn(name)
    solid = make_solid(recipe, SolidOptions(size=100, detail=0.3 if name == "column" else 0.8))
    mesh = body(solid)
    assert mesh.extents.max() == pytest.approx(100, abs=1e-3)
    assert mesh.bounds[0, 2] == 0
    report = json.loads(json.dumps(asdict(solid.report)))
    assert report["size_mm"] == pytest.approx(mesh.extents, abs=1e-3)
    assert report["volume_mm3"] == pytest.approx(mesh.volume, rel=1e-5)

    view = default_view(recipe.cage).resized(128)
    picture = solid_picture(solid, view).astype(int)
    own, other = (render(form, view).picture for form in (recipe, drawn(name, 3)))
    assert np.abs(picture - own).mean() < 0.35 * np.abs(picture - other).mean()


def test_a_smooth_form_is_followed_within_the_detail_by_few_triangles():
    lopsided = builtin_cage("cube").vertices + np.random.default_rng(0).normal(0, 0.1, (8, 3))
    recipe = plain(Cage.checked(30 * lopsided + 500, builtin_cage("cube").faces), 8)
    solid = make_solid(recipe, SolidOptions(detail=0.5))
    mesh, form = body(solid), subdivide(recipe).vertices
    assert mesh.extents.max() == pytest.approx(np.ptp(form, axis=0).max(), abs=1e-3)
    placed = form @ solid.placement[:, :3].T + solid.placement[:, 3]
    gaps, _ = KDTree(placed).query(np.vstack([mesh.vertices, mesh.triangles_center]))
    assert np.abs(gaps - OFFSET * 0.5).max() < 0.5 / 2
    assert len(mesh.faces) < 0.1 * 3 * mesh.area / 0.5**2  # marching cubes makes 3 for each voxel


def test_open_ends_are_capped_and_a_y_up_cage_is_stood_up():
    mesh = body(made(DRUM, detail=0.5))
    assert mesh.volume == pytest.approx(np.pi * radii_at(mesh, 30).mean() ** 2 * 60, rel=0.02)
    lying = make_solid(turned([(5, 0), (10, 30), (15, 60)], up="y"), SolidOptions(detail=1))
    assert lying.report.size_mm[1] == 60
    wide = lying.vertices[np.abs(lying.vertices[:, 0]) > 12]
    assert wide[:, 1].max() < 0  # a turn, not a mirror: +z goes to -y


def test_a_panel_gets_a_flat_back_behind_everything():
    mesh = body(make_solid(drawn("panel"), SolidOptions(size=100, detail=1)))
    at_back = mesh.triangles[:, :, 1].min(axis=1) > mesh.bounds[1, 1] - 0.2
    assert mesh.area_faces[at_back].sum() == pytest.approx(100 * 100, rel=0.06)


@pytest.mark.parametrize(("neck", "top", "snaps"), [(2, 15, True), (2, 10, True), (7, 15, False)])
def test_a_neck_is_measured_and_placed(neck, top, snaps):
    solid = make_solid(dumbbell(neck, top), SolidOptions(detail=0.4))
    true = 2 * radii_at(body(solid), 50).mean()
    assert solid.report.thinnest_neck_mm == pytest.approx(true, rel=0.2)
    assert any("snap" in line for line in solid.report.warnings) == snaps
    if snaps:
        assert solid.report.weak_necks[0].place_mm == pytest.approx([0, 0, 50], abs=7)


def test_only_thin_parts_are_thickened():
    thin, thick = (
        body(make_solid(dumbbell(0.1), SolidOptions(detail=0.4, min_wall=w))) for w in (0.1, 5)
    )
    assert radii_at(thin, 50).max() < 0.5
    assert 2.45 < radii_at(thick, 50).min() < radii_at(thick, 50).max() < 3
    assert radii_at(thick, 20).mean() == pytest.approx(radii_at(thin, 20).mean(), abs=0.05)


@pytest.mark.parametrize("second", [1.0, 0.7])
def test_separate_parts_are_joined_and_none_is_lost(second):
    cube, step = builtin_cage("cube"), np.array([2, 0, 0])
    points = 10 * np.vstack([cube.vertices - step, second * cube.vertices + step])
    cage = Cage.checked(points, [*cube.faces, *(np.array(cube.faces) + 8).tolist()])
    solid = make_solid(plain(cage), SolidOptions(detail=0.4))
    assert body(solid).volume > subdivide(plain(cage)).to_trimesh().volume
    assert any("struts" in line for line in solid.report.warnings)


def test_a_foot_is_flat_and_takes_its_height_off_the_bottom():
    ball = plain(builtin_cage("icosahedron"))
    mesh = body(make_solid(ball, SolidOptions(size=60, detail=0.6, foot=10)))
    assert mesh.extents == pytest.approx([60, 60, 50], abs=0.1)
    on_ground = mesh.triangles[:, :, 2].max(axis=1) < 0.1
    assert mesh.area_faces[on_ground].sum() == pytest.approx(np.pi * (30**2 - 20**2), rel=0.1)


def test_a_hollow_solid_has_its_wall_and_two_holes():
    solid = made(DRUM, detail=0.5, hollow=3)
    mesh = body(solid)
    radii = radii_at(mesh, 30)
    assert radii[radii > 18].mean() - radii[radii < 18].mean() == pytest.approx(3, abs=0.25)
    assert mesh.euler_number == 0  # a tube
    assert np.array(solid.report.drain_holes_mm) == pytest.approx(
        np.array([[0, 0, 0], [0, 0, 60]]), abs=0.6
    )


def test_a_core_hole_goes_right_through():
    mesh = body(made(DRUM, detail=0.5, core=10))
    assert mesh.euler_number == 0
    for height in (1, 30, 59):
        assert radii_at(mesh, height).min() == pytest.approx(5, abs=0.15)


@pytest.mark.parametrize("top", [15, 10])
def test_a_neck_that_the_core_removes_becomes_a_sleeve(top):
    mesh = body(make_solid(dumbbell(2, top), SolidOptions(detail=0.5, core=8, min_wall=2)))
    assert mesh.extents[2] == pytest.approx(100)
    assert np.percentile(radii_at(mesh, 50), [0, 100]) == pytest.approx([4, 6], abs=0.15)


def test_pieces_fit_the_bed_and_add_up_to_the_whole():
    solid = made(DRUM, detail=0.5, core=10, bed=(25, 45, 25))
    files = contents(solid, "drum.stl")
    assert list(files) == [f"drum-z0{z}-y1-x{x}.stl" for z in (1, 2, 3) for x in (1, 2)]
    pieces = [sound(stl) for stl in files.values()]
    assert solid.pieces[0].vertices.max(axis=0) == pytest.approx([0, 20, 20], abs=0.5)
    assert solid.pieces[-1].vertices.min(axis=0) == pytest.approx([0, -20, 40], abs=0.5)
    assert all((piece.extents <= (25, 45, 25)).all() for piece in pieces)
    assert sum(piece.volume for piece in pieces) == pytest.approx(solid.report.volume_mm3, 0.005)


@pytest.mark.parametrize(("height", "bodies"), [(40, [1, 1]), (31.5, [2, 1])])
def test_a_crumb_stays_on_the_piece_that_it_grows_from_if_that_still_fits(height, bodies):
    stem, top = [(9, 0), (9, 30), (9, 36), (10, 36)], [(19, 37), (9, 45), (9, 60)]
    drooping = turned([*stem, (15, 36), (16, 27), (16.5, 26), (18, 26), (18.5, 27), *top])
    solid = make_solid(drooping, SolidOptions(size=60, detail=0.6, bed=(50, 50, height)))
    meshes = [sound(stl) for stl in contents(solid, "a.stl").values()]
    assert [mesh.body_count for mesh in meshes] == bodies
    assert max(mesh.extents[2] for mesh in meshes) <= height
    assert sum(mesh.volume for mesh in meshes) == pytest.approx(solid.report.volume_mm3, rel=0.005)


def test_the_smallest_pieces_still_add_up_to_the_whole():
    ball, options = plain(builtin_cage("icosahedron")), {"size": 30, "detail": 0.5, "min_wall": 3}
    solid = make_solid(ball, SolidOptions(**options, bed=(7, 7, 7)))
    kept = sum(trimesh.Trimesh(piece.vertices, piece.faces).volume for piece in solid.pieces)
    assert kept == pytest.approx(solid.report.volume_mm3, rel=0.02)
    with pytest.raises(VenustasError, match="every piece would be smaller"):
        make_solid(ball, SolidOptions(**options, bed=(3.6, 3.6, 3.6)))


def test_a_3mf_file_has_units_and_the_same_mesh():
    solid = made(DRUM, detail=0.5)
    with zipfile.ZipFile(io.BytesIO(contents(solid, "a.3mf")["a.3mf"])) as archive:
        target = ET.fromstring(archive.read("_rels/.rels"))[0].get("Target")
        model = ET.fromstring(archive.read(target.lstrip("/")))
    assert model.get("unit") == "millimeter"
    for tag, rows in (("vertex", solid.vertices), ("triangle", solid.faces)):
        read = [list(row.attrib.values()) for row in model.findall(f".//{{*}}{tag}")]
        assert np.array_equal(np.array(read, rows.dtype), rows)


def test_slices_are_the_cross_sections_in_millimetres():
    solid = make_solid(
        turned([(20, 0), (15, 30), (10, 60)]), SolidOptions(detail=0.5, sheet=6, core=8)
    )
    files, mesh = contents(solid, "cone.svg"), body(solid)
    assert len(files) == 10
    for number, text in enumerate(files.values()):
        svg = ET.fromstring(text)
        middle = np.array(svg.get("viewBox").split()[2:], float) / 2
        assert svg.get("width") == f"{2 * middle[0]:.3f}mm"
        curves = [line.get("points").replace(",", " ").split() for line in svg.find("*[@id='cut']")]
        radii = [np.hypot(*(np.array(c, float).reshape(-1, 2) - middle).T).mean() for c in curves]
        true = radii_at(mesh, 6 * number + 3)
        assert sorted(radii) == pytest.approx([4, true[true > 6].mean()], abs=0.1)


def test_slices_and_necks_follow_a_solid_whose_tip_the_core_took(monkeypatch):
    monkeypatch.setattr(necks, "_STRENGTH", 1.0)  # so that the sleeve at the neck may snap
    rod = [(1, z) for z in (64, 65, 75, 76)]
    form = turned([(1, 0), (2, 20), (15, 22), (15, 60), (15, 63), *rod, (15, 77), (15, 120)])
    solid = make_solid(form, SolidOptions(detail=0.5, core=8, sheet=5))
    lost = 120 - solid.report.size_mm[2]
    assert lost > 15 and all(solid.slices)
    assert len(solid.slices) == pytest.approx((120 - lost) / 5, abs=1)
    assert solid.report.weak_necks[0].place_mm[2] == pytest.approx(70 - lost, abs=7)


def test_the_solid_does_not_depend_on_the_thread_count():
    options = SolidOptions(size=100, detail=0.5, min_wall=2, stands=True)
    one, two = (make_solid(drawn("cube"), options, threads=count) for count in (1, 3))
    assert one.report == two.report
    assert np.array_equal(one.vertices, two.vertices) and np.array_equal(one.faces, two.faces)


def test_the_quick_measures_are_near_the_solids():
    recipe = dumbbell(4)
    guess, report = (
        asdict(estimated_measures(recipe, 100)),
        asdict(make_solid(recipe, SolidOptions(size=100)).report),
    )
    sides = [guess[key] for key in ("width_mm", "depth_mm", "height_mm")]
    assert sides == pytest.approx(report["size_mm"], rel=0.01)
    assert guess["volume_mm3"] == pytest.approx(report["volume_mm3"], rel=0.02)
    assert guess["thinnest_neck_mm"] == pytest.approx(report["thinnest_neck_mm"], rel=0.3)


def test_lengths_are_read_with_their_units():
    texts = "200mm", "20cm", "3m", "8in", "200", " .5 M "
    assert [parse_length(text) for text in texts] == [200, 200, 3000, 203.2, 200, 500]
    for text in ("", "mm", "-3mm", "nan", "3 furlongs", "1,5m"):
        with pytest.raises(VenustasError, match="not a length"):
            parse_length(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hollow": 1, "min_wall": 2}, "thinner than min-wall"),
        ({"size": 20, "detail": 5}, "at most 1 mm"),
        ({"foot": 40}, "foot .* too large"),
        ({"size": 30000, "detail": 0.1}, r"a detail of [\d.]+ mm fits"),
        ({"size": 200, "bed": (5, 5, 5)}, "bed is too small"),
        ({"size": 200, "sheet": 0.01}, "thicker ones"),
        ({"detail": 1, "hollow": 1}, "times the detail"),
        ({"detail": 1, "core": 1}, "times the detail"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(VenustasError, match=message):
        make_solid(DRUM, SolidOptions(**options))


def test_importing_loads_no_heavy_library():
    heavy = "{'numba', 'scipy', 'skimage', 'trimesh'}"
    code = f"import sys, venustas.forms.solid; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
