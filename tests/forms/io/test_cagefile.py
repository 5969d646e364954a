"""One shape in many spellings gives one cage, and a bad file gives one clear line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from cage_shapes import CUBE, SHAPES, assert_is, grid, shuffled, together, tube, unwelded
from cage_writers import WRITERS, fans, obj, off, ply, table, triangle_mesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from venustas.forms.errors import VenustasError
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.io import cagefile
from venustas.forms.io.cagefile import CAGE_SUFFIXES, read_cage
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.subdivision.mesh import subdivide
from venustas.library.cages import cage_from

# Spellings


def test_every_suffix_is_tested():
    assert {Path(name).suffix for name in WRITERS} == set(CAGE_SUFFIXES)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_format_gives_the_shapes_polygons(read, shape, name):
    assert_is(read(WRITERS[name](*SHAPES[shape]), name), *SHAPES[shape])


@pytest.mark.parametrize("shape", SHAPES)
def test_polygons_come_back_from_shuffled_triangles_at_any_angle(read, shape):
    random = np.random.default_rng(1)
    points, faces = SHAPES[shape]
    points = Rotation.random(rng=random).apply(points.copy())
    data = WRITERS["binary.stl"](*shuffled(points, fans(faces), random))
    assert_is(read(data, "a.stl"), points, faces)


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_faults_gives_an_equal_cage(read, seed):
    random = np.random.default_rng(seed)
    points, faces = list(SHAPES.values())[seed % len(SHAPES)]
    scale = 10 ** random.uniform(-4, 4)
    points = (points + random.normal(size=3) * 10 ** random.uniform(0, 5)) * scale
    clean = read(obj(points, faces), up="z")
    assert_is(clean, points, faces, within=0)

    wrong = random.permutation(len(faces))[: (len(faces) - 1) // 2 - 1]
    messy = [face[::-1] if k in wrong else face for k, face in enumerate(faces)]
    messy[0] = [messy[0][0], *messy[0]]
    a, b = faces[1][:2]
    messy += [faces[2], [a, b, b], [a, b, len(points)]]
    shape = np.vstack([points, (points[a] + points[b]) / 2]), messy
    shape = unwelded(*shape) if random.integers(2) else shape
    shape = shuffled(*together(shape, (random.normal(size=(3, 3)) * 1e9, [])), random)
    name = random.choice(list(WRITERS)[:5])
    assert read(WRITERS[name](*shape), name, up="z") == clean


@pytest.mark.parametrize("name", ["a.off", "binary.stl", "a.glb"])
def test_spellings_give_the_same_form(read, name):
    random = np.random.default_rng(2)
    weights = random.uniform(-0.5, 0.5, (1, 3, 7))
    points, faces = SHAPES["dodecahedron"]
    cage = read(WRITERS[name](*unwelded(points, [face[::-1] for face in faces])), name)
    ours = subdivide(Recipe(cage, weights)).vertices
    theirs = subdivide(Recipe(builtin_cage("dodecahedron"), weights)).vertices
    assert len(ours) == len(theirs)
    assert KDTree(ours).query(theirs)[0].max() < 1e-4


@pytest.mark.parametrize(
    "data",
    [
        obj(*CUBE, lambda k: f"{k + 1}/1"),
        obj(*CUBE, lambda k: f"{k + 1}//1"),
        obj(*CUBE, lambda k: f"{k + 1}/1/1"),
        obj(*CUBE, lambda k: f"{k - 8}/-1/-1"),
        obj(*CUBE, lambda k: f"\\\n{k + 1}").replace(b"\n", b"\r\n"),
        obj(*CUBE).replace(b"\n", b"\r").replace(b" ", b"\t"),
        obj(*CUBE).rstrip(),
        b"\xef\xbb\xbf" + obj(*CUBE),
        b"# C:\\caf\xe9\\\n" + obj(*CUBE) + b"l 1 2\nmtllib gone.mtl\nusemtl stone\ns off\n",
        obj(np.hstack([CUBE[0], np.full((8, 3), 0.5)]), CUBE[1]),
        b"".join(b"g side\n" + obj(CUBE[0][f], [range(4)], lambda k: k - 4) for f in CUBE[1]),
    ],
    ids=range(11),
)
def test_obj_dialects(read, data, capfd):
    assert read(data, "Säule no 1.OBJ") == read(obj(*CUBE))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.off", "text.ply", "text.stl"])
@pytest.mark.parametrize("newline", [b"\r\n", b"\r"])
def test_line_ends_and_a_byte_order_mark_make_no_difference(read, name, newline):
    data = WRITERS[name](*CUBE)
    assert read(b"\xef\xbb\xbf" + data.replace(b"\n", newline), name) == read(data, name)


def test_colours_in_ply_and_off_are_passed_over(read):
    mesh = triangle_mesh(*CUBE)
    mesh.visual.face_colors = (200, 10, 10, 255)
    for encoding in ("ascii", "binary"):
        data = mesh.export(file_type="ply", encoding=encoding, vertex_normal=True)
        assert_is(read(data, "a.ply", triangles="join"), *CUBE)
    body = table(*CUBE).replace("\n", " 255 0 0 255\n")
    assert_is(read(f"# a cube\nCOFF 8 6 12\n{body}".encode(), "a.off"), *CUBE)


@pytest.mark.parametrize("name", ["a.obj", "a.off", "text.ply", "text.stl", "a.gltf"])
def test_text_in_utf_16(read, name):
    data = WRITERS[name](*CUBE)
    assert read(data.decode().encode("utf-16"), name) == read(data, name)


@pytest.mark.parametrize("spare", [b"\0", b"\r\n\x1a", b"\0" * 100])
@pytest.mark.parametrize("name", list(WRITERS)[:9])
def test_padding_at_the_end(read, notes, name, spare):
    data = WRITERS[name](*CUBE)
    assert read(data, name) == read(data + spare, name) and not notes


def test_careless_counts_and_spare_bytes(read):
    stl, text = WRITERS["binary.stl"](*CUBE), WRITERS["text.stl"](*CUBE)
    counts = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\5\0\0\0")
    files = [("a.stl", stl[:80] + count + stl[84:]) for count in counts]
    files += [("a.stl", stl + b"Made by a scanner " * 9), ("a.stl", text + b"\nthe end")]
    for low in (b"0", b"5"):
        files += [("a.ply", ply(*CUBE, k).replace(b"face 6", b"face " + low)) for k in ("", "<")]
        files += [("a.off", off(*CUBE).replace(b"8 6", b"8 " + low))]
    header, end, rows = ply(*CUBE).partition(b"end_header\n")
    files += [("a.ply", header + end + rows.replace(b"\n", b" 255 0 0\n"))]
    for name, data in files:
        assert_is(read(data, name), *CUBE)
    for count in counts[:2]:
        with pytest.raises(VenustasError, match="cut short"):
            read(stl[:80] + count + stl[84:-20], "a.stl")


def test_low_pyramids_on_a_cube_are_not_taken_for_split_quads(read, notes):
    points, quads = CUBE
    points = np.vstack([points, 1.3 * points[quads].mean(axis=1)])
    faces = [[quad[k - 1], quad[k], 8 + n] for n, quad in enumerate(quads) for k in range(4)]
    assert_is(read(ply(points, faces), "a.ply"), points, faces)
    assert not notes


@pytest.mark.parametrize(
    "header", ["# Blender v2.93 OBJ File: 'Rhino.blend'", "# Object Tinkercad.obj", "o Tinkercad"]
)
def test_a_models_name_is_not_taken_for_its_writer(read, header):
    cage = read(f"{header}\n".encode() + obj(CUBE[0], fans(CUBE[1])))
    assert cage.up == "y" and len(cage.faces) == 12


@pytest.mark.parametrize("shape", ["cube", "globe", "vase", "geodesic 80", "icosahedron"])
def test_split_quads_are_joined_or_pointed_out(read, notes, shape):
    points, faces = SHAPES[shape]
    is_split = fans(faces) != faces
    assert_is(read(ply(points, fans(faces), "<"), "a.ply"), points, faces)
    assert ["--triangles keep" in note for note in notes] == [True] * is_split
    assert_is(read(obj(points, fans(faces))), points, fans(faces))
    assert ["--triangles join" in note for note in notes] == [True] * is_split
    assert_is(read(ply(points, fans(faces)), "a.ply", triangles="keep"), points, fans(faces))
    assert not notes


def test_tinkercads_obj_is_upright_and_gets_its_polygons(read):
    cage = read(b"# Object Export From Tinkercad Server 2015\n" + obj(CUBE[0], fans(CUBE[1])))
    assert cage == read(obj(*CUBE), up="z")


def test_a_cage_too_dense_for_ornament_says_so(tmp_path, notes):
    for side in (27, 28):
        (tmp_path / f"{side}.obj").write_bytes(obj(*grid(side, side)))
        cage_from({"cage": tmp_path / f"{side}.obj"}, notes.append)
    cage_from({"cage": tmp_path / "28.obj", "ornament": "none"}, notes.append)
    (note,) = notes
    assert note.startswith("28.obj: with 784 faces this cage is too dense to carry ornament")


def test_glb_nodes_are_placed_and_mirrored(read):
    points, faces = SHAPES["panel"]
    mirror = np.array([[-2.0, 0, 0, 9], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    scene = trimesh.Scene(triangle_mesh(points, faces))
    scene.graph.update("holder", matrix=trimesh.transformations.translation_matrix((0, 5e6, 0)))
    scene.graph.update("copy", "holder", matrix=mirror, geometry=next(iter(scene.geometry)))
    copy = points * (-2, 2, 2) + (9, 5e6, 0), [face[::-1] for face in faces]
    cage = read(scene.export(file_type="glb"), "a.glb")
    assert_is(cage, *together((points, faces), copy), within=1e-12)


def test_triangles_are_kept_or_joined_on_request(read):
    assert len(read(WRITERS["binary.stl"](*CUBE), "a.stl", triangles="keep").faces) == 12
    assert len(read(obj(CUBE[0], fans(CUBE[1]))).faces) == 12
    assert_is(read(obj(CUBE[0], CUBE[1][:3] + fans(CUBE[1][3:])), triangles="join"), *CUBE)


def test_bent_quads_come_back_whichever_diagonal_was_cut(read):
    random = np.random.default_rng(3)
    points, faces = tube([(2, z) for z in range(8)], 12)
    points += random.normal(0, 0.12, points.shape)
    data = WRITERS["binary.stl"](points, [np.roll(f, random.integers(4)).tolist() for f in faces])
    assert_is(read(data, "a.stl"), points, faces)


def test_up_follows_the_format_the_writer_and_the_argument(read):
    ups = {name: read(write(*CUBE), name).up for name, write in WRITERS.items()}
    assert [name for name in ups if ups[name] == "y"] == ["a.obj", "a.glb", "a.gltf"]
    assert read(b"# Rhino\n" + obj(*CUBE)).up == "z"
    assert read(obj(*CUBE), up="z") == replace(read(obj(*CUBE)), up="z")


# Mending


@pytest.mark.parametrize("shape", ["tube", "vase", "column", "torus"])
def test_a_part_that_holds_a_volume_is_turned_outward(read, shape):
    points, faces = SHAPES[shape]
    assert_is(read(obj(points, [face[::-1] for face in faces])), points, faces)


@pytest.mark.parametrize("shape", ["grid", "panel", "hexagon-tile"])
def test_a_sheet_keeps_its_side(read, shape):
    points, faces = SHAPES[shape]
    backward = [face[::-1] for face in faces]
    assert_is(read(obj(points, backward)), points, backward)


def test_each_part_is_turned_by_itself(read):
    far = CUBE[0] + 5
    cage = read(obj(*together(CUBE, (far, [face[::-1] for face in CUBE[1]]))))
    assert_is(cage, *together(CUBE, (far, CUBE[1])))


@pytest.mark.parametrize("step", [(2, 0, 0), (2, 2, 0), (2, 2, 2)])
def test_objects_that_touch_stay_apart(read, step):
    other = CUBE[0] + step, CUBE[1]
    cage = read(obj(*together(CUBE, other)))
    assert (len(cage.vertices), len(cage.faces)) == (16, 12)
    objects = (b"o box\n" + obj(*unwelded(*box), lambda k: k - 24) for box in (other, CUBE))
    assert read(b"".join(objects)) == cage


def test_a_doubled_object_counts_once(read):
    assert read(obj(*together(CUBE, CUBE))) == read(obj(*CUBE))


@pytest.mark.parametrize("shape", ["panel", "octahedron", "cube"])
@pytest.mark.parametrize("backs", [1, 2])
def test_two_sided_triangles_leave_no_tear(read, shape, backs):
    points, faces = SHAPES[shape]
    both = fans(faces) + backs * [face[::-1] for face in fans(faces)]
    assert_is(read(WRITERS["binary.stl"](points, both), "a.stl"), points, faces)


def test_a_sliver_that_closes_a_crack_stays(read):
    (a, b, *rest), *others = CUBE[1]
    shape = np.vstack([CUBE[0], CUBE[0][[a, b]].mean(0)]), [[a, 8, b, *rest], [a, b, 8], *others]
    assert_is(read(obj(*shape)), *shape)


@pytest.mark.parametrize(
    ("offset", "written"),
    [(0, lambda xyz: xyz.round(4)), (3000, lambda xyz: xyz.astype(np.float32).astype(float))],
)
def test_welding_allows_for_the_files_precision(read, offset, written):
    points, faces = SHAPES["torus"]
    loose, loose_faces = unwelded(points + offset, faces)
    loose += np.random.default_rng(4).uniform(-4e-5, 4e-5, loose.shape)
    assert_is(read(obj(written(loose), loose_faces)), points + offset, faces, within=1e-3)


def test_a_narrow_gap_far_away_is_not_welded(read):
    points, faces = grid(2, 2)
    points, faces = together((points, faces), (points + np.array([2.001, 0, 0]), faces))
    points += (451234.123456, 5412345.654321, 0)
    assert_is(read(obj(points, faces)), points, faces, within=0)


# Refusals

MOEBIUS = tube([(1, 0), (1, 1)], 5)[0], [*tube([(1, 0), (1, 1)], 5)[1][:4], [4, 5, 0, 9]]
HOLED = np.where(np.arange(24).reshape(8, 3) == 4, np.nan, CUBE[0]), CUBE[1]
TEXT_STL = WRITERS["text.stl"](*CUBE)
EDGES = b"element edge 1\nproperty int from\nproperty int to\nend_header"
DRACO = trimesh.exchange.gltf.export_glb(
    triangle_mesh(*CUBE),
    tree_postprocessor=lambda tree: tree.update(extensionsRequired=["KHR_draco_mesh_compression"]),
)


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.fbx", b"x", "ends in .obj"),
        ("a.obj", b" \n", "empty"),
        ("a.obj", obj(CUBE[0], []), "no faces"),
        ("a.obj", obj(*MOEBIUS), "one-sided"),
        ("a.obj", obj(CUBE[0] * 0, CUBE[1]), "none of the faces has an area"),
        ("a.obj", obj(*HOLED), "line 2: expected three finite numbers"),
        ("a.ply", ply(*HOLED, "<"), "vertex 2 at (-1, nan, 1)"),
        ("a.obj", obj(*CUBE).replace(b".", b","), "line 1: expected three finite numbers"),
        ("a.obj", obj(*CUBE, lambda k: k), "line 9: expected three or more vertex numbers"),
        ("a.obj", obj(*CUBE) + b"f 1 2 9\n", "face 7 needs"),
        ("a.obj", obj(*CUBE)[:-3], "cut short in line 14"),
        ("a.obj", obj(*CUBE) + b"f 1 2 \\\n", "cut short"),
        ("a.obj", obj(*CUBE) + b"o next\nv 1 2 3", "cut short in line 16"),
        ("a.obj", b"# Faces: 7\n" + obj(*CUBE), "after 6 of its 7 faces"),
        ("a.obj", obj(*CUBE) + b"curv2 1 2\nsurf 0 1 0 1 1 2 3 4\n", "line 16: this is a NURBS"),
        ("a.obj", obj(*CUBE).replace(b"f", b"ff", 1), "line 9: expected an OBJ statement"),
        ("a.obj", b"v\t0\r" * 1_000_002, "vertices and the limit is 1,000,000"),
        ("a.off", b"OFF\n2000000 1 0\n", "vertices and the limit"),
        ("a.ply", ply(*CUBE).replace(b"vertex 8", b"vertex 2000000"), "vertices and the limit"),
        ("a.off", off(*CUBE).replace(b"8 6", b"7 6"), "line 10: expected a count"),
        ("a.off", b"OFF\n8 999999999 0\n", "decimate"),
        ("a.ply", ply(*CUBE, "<") + b"spare", "goes on past"),
        ("a.ply", ply(CUBE[0], []).replace(b"end_header", EDGES) + b"0 1\n", "no faces"),
        ("a.ply", ply(*CUBE).replace(b"double y", b"real y"), "line 6: expected"),
        ("a.stl", TEXT_STL.replace(b"vertex", b"vortex", 3), "three vertices"),
        ("a.ply", ply(CUBE[0], []), "no faces"),
        ("a.glb", WRITERS["a.glb"](*CUBE).replace(b"VEC3", b"VEC2"), "damaged"),
        ("a.glb", DRACO, "without Draco"),
        ("a.glb", WRITERS["a.glb"](*CUBE).replace(b"accessors", b"accessory"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_the_place(read, tmp_path, name, data, said):
    with pytest.raises(VenustasError) as caught:
        read(data, name)
    message = str(caught.value)
    assert message.startswith(f"{tmp_path / name}: ")
    assert said in message
    assert "\n" not in message


@pytest.mark.parametrize("name", list(WRITERS)[1:])
def test_a_file_cut_anywhere_is_refused(read, name):
    data = WRITERS[name](*CUBE).rstrip(b"\n ")
    for length in [*range(1, len(data), 7 + len(data) // 2000 * 50), len(data) - 1]:
        with pytest.raises(VenustasError):
            read(data[:length], name)


@pytest.mark.parametrize("name", WRITERS)
def test_another_formats_content_is_refused(read, name):
    for suffix in set(CAGE_SUFFIXES) - {Path(name).suffix}:
        with pytest.raises(VenustasError):
            read(WRITERS[name](*CUBE), "a" + suffix)


def test_limits_are_named(read, tmp_path, monkeypatch):
    with pytest.raises(VenustasError, match="limit is 100,000"):
        read(obj(*CUBE) + b"f 1 2 3\n" * 200_000)
    with pytest.raises(VenustasError, match="no such file"):
        read_cage(tmp_path / "gone.obj")
    monkeypatch.setattr(cagefile, "MAX_FILE_BYTES", 100)
    with pytest.raises(VenustasError, match="larger than the limit"):
        read(obj(*CUBE))
