import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import trimesh
from awkward import CAGES, gap, random_recipe
from elements import forms_of
from PIL import Image
from revolved import dumbbell, plain
from studies import command, contents

from venustas import Recipe, VenustasError, export, subdivide
from venustas.exports import exporting
from venustas.exports.names import telling_name
from venustas.exports.phrases import workshop_phrases
from venustas.forms.geometry.cage import Cage
from venustas.forms.io.cagefile import read_cage
from venustas.forms.rendering.samples import MAP_NAMES
from venustas.store.folder import Folder

RECIPE = random_recipe(CAGES["bent cube"], 3)
DATA = Path(__file__).parents[3] / "data"


def read_back(path):
    mesh = trimesh.load_scene(path, process=False).to_mesh()
    turned = mesh.vertices[:, [0, 2, 1]] * [1, -1, 1]
    return turned if path.suffix == ".glb" else mesh.vertices, mesh


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".stl", ".glb"])
@pytest.mark.parametrize("offset", [0, 4e6])
def test_a_mesh_file_holds_the_form_in_its_place(tmp_path, suffix, offset):
    recipe = RECIPE.on(Cage.checked(RECIPE.cage.vertices + offset, RECIPE.cage.faces))
    export(recipe, tmp_path / f"form{suffix}")
    vertices, mesh = read_back(tmp_path / f"form{suffix}")
    assert gap(vertices, subdivide(recipe).vertices) < 1e-5 and len(mesh.faces) == 2 * 384


@pytest.mark.parametrize("suffix", [".obj", ".ply"])
def test_quads_are_kept(tmp_path, suffix):
    lagrange = pytest.importorskip("lagrange")
    export(RECIPE, tmp_path / f"form{suffix}")
    assert lagrange.io.load_mesh(tmp_path / f"form{suffix}").facets.shape == (384, 4)


def test_a_built_in_cage_stands_up_in_an_obj_as_in_a_glb(tmp_path):
    for name in ("a.obj", "a.glb"):
        export(random_recipe(CAGES["column"], 2), tmp_path / name)
    obj, glb = (read_back(tmp_path / name)[1] for name in ("a.obj", "a.glb"))
    assert obj.extents.argmax() == 1 and gap(obj.vertices, glb.vertices) < 1e-5
    assert read_cage(tmp_path / "a.obj").up == "y"


def test_an_inside_out_form_is_turned_but_a_sunken_panel_is_not(tmp_path):
    inverted = Recipe(CAGES["cube"], np.array([[[-2.5, -2.5, -2.5, 0, 0, 0, 0], [0] * 7]]))
    assert subdivide(inverted).to_trimesh().volume < 0
    export(inverted, tmp_path / "form.ply")
    assert read_back(tmp_path / "form.ply")[1].volume > 0

    sunken = Recipe(CAGES["panel"], np.array([[[-1.0, -1, -1, 0, 0, 0, 0], [0] * 7]]))
    export(sunken, tmp_path / "panel.ply")
    panel = read_back(tmp_path / "panel.ply")[1]
    assert panel.area_faces @ panel.face_normals[:, 1] < 0


def test_size_scales_a_mesh_and_a_picture(tmp_path):
    export(RECIPE, tmp_path / "form.stl", size="20cm")
    assert read_back(tmp_path / "form.stl")[1].extents.max() == pytest.approx(200)
    for size, pixels in [(None, (512, 512)), (33, (33, 33)), (1, (1, 1)), ("301x120", (301, 120))]:
        export(RECIPE, tmp_path / "form.png", size=size)
        assert Image.open(tmp_path / "form.png").size == pixels
        assert Recipe.load(tmp_path / "form.png").id == RECIPE.id


def test_the_maps_come_as_arrays_or_side_by_side(tmp_path):
    export(RECIPE, tmp_path / "maps.npz")
    export(RECIPE, tmp_path / "maps.png", maps=True)
    with np.load(tmp_path / "maps.npz") as maps:
        assert tuple(maps) == MAP_NAMES and maps["depth"].shape == (64, 64)
        assert np.array_equal(np.hstack(list(maps.values())), Image.open(tmp_path / "maps.png"))


def test_weights_apply_to_another_cage(tmp_path, capsys):
    export(RECIPE, tmp_path / "r.json")
    command(
        capsys,
        "export",
        tmp_path / "r.json",
        tmp_path / "vase.json",
        "--cage",
        DATA / "cages/vase.obj",
        "--boundary",
        "fixed",
    )
    moved = Recipe.load(tmp_path / "vase.json")
    assert np.array_equal(moved.weights[:, 1:], RECIPE.weights[:, 1:])
    assert moved.boundary == "fixed" and len(moved.cage.faces) > 6


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("f.xyz", {}, "must end in"),
        ("f.png", {"size": 99999}, "8192"),
        ("f.png", {"size": "20mm"}, "2048"),
        ("f.npz", {"size": 2048}, "1 to 1024"),
        ("r.json", {}, "also the input"),
        ("f.png", {"solid": True}, "must end in .stl or .3mf"),
        ("f.stl", {"size": "0mm"}, "from 0.001 mm to 1 km"),
        ("f.stl", {"min_wall": float("nan")}, "min-wall: 'nan' is not a length"),
        ("f.stl", {"bed": (100, 100)}, "three lengths"),
        ("f.svg", {}, "--sheet"),
        ("f.stl", {"sheet": "3mm"}, "a name in .svg"),
        ("f.svg", {"sheet": "3mm", "bed": "9x9x9"}, "leave --bed out"),
        ("f.stl", {"solid": True, "maps": True}, "no maps"),
        ("f.stl", {"solid": True, "size": 0.08}, "speck; a bare number means millimetres"),
        ("f.stl", {"size": "0.08"}, "write 0.08m"),
        ("f.stl", {"pins": True}, "add --bed"),
        ("f.stl", {"kerf": 0.2}, "kerf is for slices"),
        ("f.dxf", {"sheet": 3, "pins": True}, "slices get dowels"),
        ("f.dxf", {"sheet": 3, "bed": "6x4"}, "at least 50 mm each way"),
        ("f.dxf", {"sheet": 3, "segments": 0}, "from 1 to 12"),
        ("f.png", {"count": 3}, "count is for a list"),
        ("f.obj", {"up": "y"}, "up is for a cage file"),
    ],
)
def test_a_bad_export_writes_nothing(tmp_path, out, options, message):
    export(RECIPE, tmp_path / "r.json")
    with pytest.raises(VenustasError, match=message):
        export(tmp_path / "r.json", tmp_path / out, **options)
    assert [file.name for file in tmp_path.iterdir()] == ["r.json"]


def test_winners_need_their_study(tmp_path):
    with pytest.raises(VenustasError, match="name the study with --study"):
        export("winners", tmp_path)


@pytest.mark.parametrize(
    ("name", "many", "few"),
    [("a.svg", {"sheet": 5}, {"sheet": 10}), ("a.stl", {"bed": "25x25x12"}, {"bed": "25x25x25"})],
)
def test_fewer_parts_are_not_mixed_with_an_earlier_export(tmp_path, name, many, few):
    def make(options):
        export(RECIPE, tmp_path / name, size=20, detail=1, **options)

    make(few)
    make(many)
    before = contents(tmp_path)
    with pytest.raises(VenustasError, match="would not replace"):
        make(few)
    assert contents(tmp_path) == before


def test_nesting_again_removes_the_sheets_that_are_left_over_but_no_changed_one(tmp_path):
    def make(**options):
        ball = plain(CAGES["cube"], 3)
        return export(ball, tmp_path / "a.svg", size=40, detail=2, sheet=10, **options)[0]

    assert make(bed="50x50")["cutting"]["sheets"] > 2 and (tmp_path / "a-dowels.csv").exists()
    files = make(bed="8x4in", dowel="none")["files"]
    assert sorted(map(str, tmp_path.iterdir())) == sorted(files) and len(files) == 3
    (tmp_path / "a-sheet-002.svg").write_text("mine")
    with pytest.raises(VenustasError, match="would not replace"):
        make(bed="8x4in", force=True)
    assert (tmp_path / "a-sheet-002.svg").read_text() == "mine"


def test_a_grid_stands_forms_up_whatever_their_own_up_axis(tmp_path):
    column = forms_of("column", levels=1)[0]
    cage = DATA / "cages/obelisk.obj"
    export(RECIPE, tmp_path / "y.json", cage=cage, up="y", levels=1)
    forms = [tmp_path / "y.json", column]
    for (first, second), up in ((forms, 1), (forms[::-1], 2)):
        export(first, tmp_path / "grid.ply", beside=[second], size=100)
        bodies = trimesh.load_mesh(tmp_path / "grid.ply").split(only_watertight=False)
        assert [(one.extents.argmax(), one.bounds[0, up]) for one in bodies] == [(up, 0)] * 2


def test_a_stored_picture_is_never_overwritten(study):
    form = study.forms()[0]
    with pytest.raises(VenustasError, match="belongs to a study"):
        study.export(form["id"], form["picture"], size=64)


def test_starred_forms_go_into_a_folder_or_onto_a_sheet(study, tmp_path, capsys):
    forms = [form["id"] for form in study.forms()[:3]]
    for form in forms:
        study.star(form)
    written = command(
        capsys, "export", "starred", tmp_path / "all", "--study", study.path, "--format", "json"
    )
    assert {Recipe.load(one["files"][0]).id for one in written} == set(forms)
    study.export("starred", tmp_path / "sheet.png", size=100)
    assert Image.open(tmp_path / "sheet.png").size == (200, 200)


def test_a_solid_comes_with_its_report_and_its_picture(tmp_path, capsys):
    export(RECIPE, tmp_path / "r.json")
    options = ["--solid", "--size", "6cm", "--detail", "1", "--bed", "7x7x4cm"]
    made = command(capsys, "export", tmp_path / "r.json", tmp_path / "out.stl", *options)
    pieces = [trimesh.load_mesh(file) for file in made["files"][:-1]]
    assert max(made["size_mm"]) == pytest.approx(60, abs=0.01) and len(pieces) == 2
    assert all(piece.is_watertight and piece.extents[2] <= 40 for piece in pieces)
    assert np.asarray(Image.open(made["files"][-1])).std() > 20


@pytest.mark.parametrize("name", ["a.obj", "a.json", "a.png", "a.npz", "a.glb"])
def test_only_an_unchanged_export_is_replaced_unless_forced(tmp_path, name):
    out, other = tmp_path / name, random_recipe(CAGES["cube"], 2)
    export(RECIPE, out)
    export(other, out)
    mine = out.read_bytes() + b"\n"
    out.write_bytes(mine)
    with pytest.raises(VenustasError, match="add --force"):
        export(RECIPE, out)
    assert contents(tmp_path) == {out: mine}
    export(RECIPE, out, force=True)
    assert out.read_bytes() != mine


@pytest.mark.parametrize("name", ["a-solid.png", "a-0002.svg"])
def test_a_solids_other_files_are_spared_too(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(VenustasError, match=f"{name} exists"):
        export(RECIPE, tmp_path / "a.svg", size=20, detail=1, sheet=5)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_second_export_of_the_stars_clears_the_first_and_nothing_else(study, tmp_path, capsys):
    forms, out = Folder(study.path).forms.ids()[:4], tmp_path / "prints"
    for form in forms:
        study.star(form)
    study.export("starred", out, format="obj")
    study.export("starred", out, format="json")
    (out / f"02-{forms[1]}.json").write_text("edited")
    shutil.copy(out / f"03-{forms[2]}.json", out / f"03-{forms[2]}-for-client.json")
    for form in forms[:3]:
        study.star(form, False)
    study.export("starred", out, format="json")
    expected = {f"01-{forms[3]}.json", f"02-{forms[1]}.json", f"03-{forms[2]}-for-client.json"}
    assert {path.name for path in out.glob("*.json")} == expected
    assert len(list(out.glob("*.obj"))) == 4
    assert f"not part of this export: 02-{forms[1]}.json" in capsys.readouterr().err


def test_the_library_goes_onto_a_sheet_or_into_a_grid_best_first(study, tmp_path):
    best = [form["id"] for form in study.forms()[:5]]
    assert len(study.export("library", tmp_path / "all.png", size=16)) == 80
    written = study.export("library", tmp_path / "five.png", count=5)
    sheet = np.asarray(Image.open(tmp_path / "five.png"))
    assert [one["id"] for one in written] == best and sheet.shape == (1024, 1536)
    assert np.array_equal(
        sheet[:480, 512:1024], np.asarray(Image.open(study.forms()[1]["picture"]))[:480]
    )

    for name in ("grid.glb", "grid.obj", "grid.ply", "grid.stl"):
        study.export("library", tmp_path / name, count=5, levels=2, size="10cm")
        assert len(read_back(tmp_path / name)[1].faces) == 5 * 2 * 96
    meshes = trimesh.load_scene(tmp_path / "grid.glb").dump()
    assert sorted(mesh.metadata["name"] for mesh in meshes) == [
        f"0{k + 1}-{best[k]}" for k in range(5)
    ]
    for one, other in combinations(meshes, 2):
        assert (one.bounds[0] > other.bounds[1]).any() or (other.bounds[0] > one.bounds[1]).any()
    assert (tmp_path / "grid.obj").read_text().count("\no ") == 5
    with pytest.raises(VenustasError, match="no atlas yet"):
        study.export("atlas", tmp_path / "atlas.png")


def test_nested_slices_come_with_their_lists_and_sentences(tmp_path):
    options = {"size": 80, "detail": 2, "sheet": "8mm", "bed": "20x15cm", "kerf": "0.2mm"}
    (made,) = exporting.export(None, RECIPE, tmp_path / "a.dxf", options)
    names, cutting = [path.name for path in made.files], made.solid.cutting
    assert names[0] == "a-sheet-001.dxf" and made.picture == made.files[-1]
    assert names[cutting.sheets :] == ["a-parts.csv", "a-dowels.csv", "a-solid.png"]
    assert (tmp_path / "a-parts.csv").read_text().count("\n") == cutting.parts + 1
    assert f"200 × 150 mm, and use {cutting.used:.0%}" in " ".join(workshop_phrases(made.solid))


def test_a_weak_neck_is_ringed_on_the_picture(tmp_path):
    (made,) = export(dumbbell(2), tmp_path / "a.stl", size=100, detail=0.6)
    pixels = np.asarray(Image.open(made["files"][-1])).astype(int)
    ringed = np.argwhere(pixels[..., 0] > pixels[..., 2] + 100) / pixels.shape[:2]
    assert len(made["weak_necks"]) == 1 and np.median(ringed, axis=0) == pytest.approx(
        0.5, abs=0.08
    )


def test_a_form_on_a_point_gets_a_foot_unless_told_not_to(tmp_path):
    ball, options = plain(CAGES["cube"], 3), {"size": 20, "detail": 1}
    made = [export(ball, tmp_path / "a.stl", foot=foot, **options) for foot in (None, "none", 0, 3)]
    assert [one["has_foot"] for (one,) in made] == [True, False, False, False]


def test_a_cage_file_takes_its_up_axis_and_a_tile_says_what_it_cannot_take(tmp_path):
    for up in "yz":
        export(RECIPE, tmp_path / "a.json", cage=DATA / "cages/vase.obj", up=up, triangles="keep")
        assert Recipe.load(tmp_path / "a.json").cage.up == up
    with pytest.raises(VenustasError, match=r"a tile takes one set of weights.*shaft"):
        export(DATA / "commissions/column-1.json", tmp_path / "b.json", cage="tile")


def test_names_tell_what_a_file_is():
    asked = [
        (".stl", {}),
        (".stl", {"solid": True, "size": "6cm"}),
        (".png", {"material": "stone"}),
    ]
    assert [telling_name("f1", *one) for one in asked] == [
        "f1-mesh.stl",
        "f1-solid-60mm.stl",
        "f1-photo-stone.png",
    ]
