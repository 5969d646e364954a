"""One shape in many spellings gives one cage, and a bad file gives one clear line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from cage_writers import WRITERS, fans, obj, off, ply, table, triangle_mesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from venustas.forms.errors import VenustasError
from venustas.forms.geometry.builtin import CAGE_NAMES, builtin_cage
from venustas.forms.io import cagefile
from venustas.forms.io.cagefile import CAGE_SUFFIXES, read_cage
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.subdivision.mesh import subdivide

EXAMPLES = sorted((Path(__file__).parents[3] / "data" / "cages").glob("*.obj"))

# Shapes are (vertices, faces), wound outward.


def shape_of(cage):
    return cage.vertices, [list(face) for face in cage.faces]


def grid(rows, columns, shear=0.0):
    points = [(j + shear * i, i, 0) for i in range(rows + 1) for j in range(columns + 1)]
    starts = [i * (columns + 1) + j for i in range(rows) for j in range(columns)]
    return np.array(points, float), [[k, k + 1, k + columns + 2, k + columns + 1] for k in starts]


def tube(profile, sides):
    turns = np.arange(sides) * 2 * np.pi / sides
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in turns])
    ring = [(j, (j + 1) % sides) for j in range(sides)]
    starts = range(0, len(points) - sides, sides)
    return points, [[k + a, k + b, k + sides + b, k + sides + a] for k in starts for a, b in ring]


def globe(sides):
    points, faces = tube([(np.cos(a), np.sin(a)) for a in np.linspace(-1, 1, 5)], sides)
    top, ring = len(points), [(j, (j + 1) % sides) for j in range(sides)]
    faces += [[top, top - sides + a, top - sides + b] for a, b in ring]
    faces += [[top + 1, b, a] for a, b in ring]
    return np.vstack([points, (0, 0, 1), (0, 0, -1)]), faces


def prism(outline):
    n = len(outline)
    sides = [[k, (k + 1) % n, (k + 1) % n + n, k + n] for k in range(n)]
    caps = [[0, *range(n - 1, 0, -1)], list(range(n, 2 * n))]
    return np.array([(x, y, z) for z in (0, 1) for x, y in outline], float), sides + caps


def geodesic(steps):
    sphere = trimesh.creation.icosphere(steps)
    return np.array(sphere.vertices), sphere.faces.tolist()


SHAPES = {name: shape_of(builtin_cage(name)) for name in CAGE_NAMES} | {
    "grid": grid(4, 4),
    "sheared grid": grid(3, 4, 0.3),
    "strip": grid(1, 5),
    "tube": tube([(1, 0), (1, 1), (1, 2), (1, 3)], 8),
    "globe": globe(8),
    "fine globe": globe(24),
    "drum": prism(tube([(1, 0)], 12)[0][:, :2]),
    "L-shaped block": prism([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]),
    "geodesic 80": geodesic(1),
    "geodesic 320": geodesic(2),
    **{path.stem: shape_of(read_cage(path)) for path in EXAMPLES},
}
CUBE = SHAPES["cube"]


def unwelded(points, faces):
    ends = np.cumsum([len(face) for face in faces])
    loose = [list(range(end - len(face), end)) for face, end in zip(faces, ends, strict=True)]
    return points[np.concatenate(faces)], loose


def shuffled(points, faces, random):
    number = random.permutation(len(points))
    turned = [np.roll(number[face], random.integers(9)).tolist() for face in faces]
    return points[np.argsort(number)], [turned[k] for k in random.permutation(len(faces))]


def together(*shapes):
    points, faces = np.empty((0, 3)), []
    for more_points, more_faces in shapes:
        faces += [[len(points) + k for k in face] for face in more_faces]
        points = np.vstack([points, more_points])
    return points, faces


@pytest.fixture
def read(tmp_path):
    def read(data, name="a.obj", **options):
        (tmp_path / name).write_bytes(data)
        return read_cage(tmp_path / name, **options)

    return read


def assert_is(cage, points, faces, within=1e-6):
    """The same vertices, and the same polygons wound the same way."""
    distance, number = KDTree(points).query(cage.vertices)
    assert len(cage.vertices) == len(points)
    assert distance.max() <= within * cage.radius

    def cycles(faces):
        return sorted(np.roll(face, -np.argmin(face)).tolist() for face in faces)

    assert cycles(number[list(face)] for face in cage.faces) == cycles(faces)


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
    assert [name for name in ups if ups[name] == "y"] == ["a.obj", "a.glb"]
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

FIN = np.vstack([CUBE[0], (-3, -3, 0)]), [*CUBE[1], [0, 1, 8]]
BOWTIE = grid(2, 2)[0], grid(2, 2)[1][::3]
MOEBIUS = tube([(1, 0), (1, 1)], 5)[0], [*tube([(1, 0), (1, 1)], 5)[1][:4], [4, 5, 0, 9]]
HOLED = np.where(np.arange(24).reshape(8, 3) == 4, np.nan, CUBE[0]), CUBE[1]
TEXT_STL = WRITERS["text.stl"](*CUBE)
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
        ("a.obj", obj(*FIN), "3 faces share the edge from (-1, -1, "),
        ("a.obj", obj(*unwelded(*FIN)), "3 faces share the edge from (-1, -1, "),
        ("a.stl", WRITERS["binary.stl"](*FIN), "3 faces share the edge from (-1, -1, "),
        ("a.obj", obj(*BOWTIE), "touch at the vertex (1, 1, 0)"),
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
        ("a.obj", obj(*CUBE).decode().encode("utf-16"), "UTF-8"),
        ("a.off", off(*CUBE).replace(b"8 6", b"8 5"), "line 16: expected the end"),
        ("a.off", b"OFF\n8 999999999 0\n", "decimate"),
        ("a.ply", ply(*CUBE, "<").replace(b"face 6", b"face 5"), "goes on past"),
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
    for length in [*range(1, len(data), 7), len(data) - 1]:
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
