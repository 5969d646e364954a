"""glTF, 3MF and Rhino files give the shape that their own programs show."""

import io
import zipfile

import numpy as np
import pytest
import rhino3dm
from cage_shapes import CUBE, assert_is, grid, together
from cage_writers import Gltf, fans, rhino_file, rhino_mesh

from venustas.forms.errors import VenustasError

POINTS, FACES = CUBE
TOP = np.flatnonzero(POINTS[:, 1] > 0)
TALL = np.where(POINTS * (0, 1, 0) > 0, 3, POINTS)


@pytest.fixture
def cube():
    return Gltf(*CUBE)


def test_normalised_and_interleaved_positions(read, cube):
    view = cube.view(np.c_[POINTS, np.zeros(8)] * 32767, "i2", byteStride=8)
    cube.tree["accessors"][0] |= view | {"normalized": True}
    cube.tree["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert_is(read(cube.bytes(), "a.gltf"), *CUBE)


def test_sparse_positions(read, cube):
    sparse = {"count": 4, "indices": cube.view(TOP, "u1"), "values": cube.view(TALL[TOP], "f4")}
    cube.tree["accessors"][0]["sparse"] = sparse
    assert_is(read(cube.bytes(), "a.gltf"), TALL, FACES)


def test_morph_weights_of_the_mesh_and_of_its_node(read, cube):
    cube.primitive["targets"] = [{"POSITION": cube.add(2 * (TALL - POINTS))}]
    cube.mesh["weights"] = [0.5]
    assert_is(read(cube.bytes(), "a.gltf"), TALL, FACES)
    cube.node["weights"] = [0]
    assert_is(read(cube.bytes(), "a.gltf"), *CUBE)


def test_a_skin_follows_its_joints_and_not_its_node(read, cube):
    cube.node |= {"skin": 0, "scale": [9, 9, 9]}
    cube.tree["nodes"] += [{"children": [2]}, {"translation": [0, 3, 0]}]
    bound = np.array([np.eye(4), np.eye(4)])
    bound[1, 3, 1] = -1
    cube.tree["skins"] = [{"joints": [1, 2], "inverseBindMatrices": cube.add(bound)}]
    cube.primitive["attributes"] |= {
        "JOINTS_0": cube.add([[y > 0, 0, 0, 0] for y in POINTS[:, 1]], "u1"),
        "WEIGHTS_0": cube.add([[255, 0, 0, 0]] * 8, "u1", normalized=True),
    }
    assert_is(read(cube.bytes(), "a.gltf"), TALL, FACES)


def test_fans_and_strips(read, cube):
    cube.mesh["primitives"] = [
        cube.primitive | {"mode": 6, "indices": cube.add(face, "u1")} for face in FACES
    ]
    assert_is(read(cube.bytes(), "a.gltf"), *CUBE)
    strip = Gltf(*grid(1, 3))
    strip.primitive |= {"mode": 5, "indices": strip.add([4, 0, 5, 1, 6, 2, 7, 3], "u1")}
    assert_is(read(strip.bytes(), "a.gltf"), *grid(1, 3))


def test_instances_lie_inside_their_node_and_other_scenes_are_left_out(read, cube):
    moves = {"TRANSLATION": cube.add([[0, 0, 0], [5, 0, 0]])}
    cube.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": moves}}
    cube.node["rotation"] = [0, 0, 0.5**0.5, 0.5**0.5]
    cube.tree["nodes"].append({"mesh": 0, "translation": [9, 9, 9]})
    cube.tree |= {"scenes": [{"nodes": [1]}, {"nodes": [0]}], "scene": 1}
    assert_is(read(cube.bytes(), "a.gltf"), *together(CUBE, (POINTS + np.array([0, 5, 0]), FACES)))


def test_data_is_read_from_the_files_own_folder_alone(read, cube, tmp_path):
    (tmp_path / "my cube.bin").write_bytes(cube.data)
    assert_is(read(cube.bytes("my%20cube.bin"), "a.gltf"), *CUBE)
    (tmp_path / "inner").mkdir()
    for uri in ("gone.bin", "../my%20cube.bin", str(tmp_path / "my cube.bin")):
        with pytest.raises(VenustasError, match="not in this file's folder"):
            read(cube.bytes(uri), "inner/a.gltf")


def test_an_unknown_extension_is_refused_by_name(read, cube):
    cube.tree["extensionsRequired"] = ["KHR_texture_transform", "EXT_displacement"]
    with pytest.raises(VenustasError, match="'EXT_displacement' is not read"):
        read(cube.bytes(), "a.gltf")


def test_the_materials_of_one_gltf_object_close_up_before_it_meets_the_next(read, cube):
    *rest, lid = sorted(FACES, key=lambda face: POINTS[face, 1].sum())
    cube.primitive["indices"] = cube.add(np.ravel(fans(rest)), "u4")
    cube.mesh["primitives"].append(
        cube.primitive | {"indices": cube.add(np.ravel(fans([lid])), "u4")}
    )
    cube.tree["nodes"].append({"mesh": 0, "translation": [0, 2, 0]})
    cube.tree["scenes"][0]["nodes"].append(1)
    assert len(read(cube.bytes(), "a.gltf").faces) == 12


def test_a_dense_gltf_is_refused_by_its_count_of_faces(read, cube):
    cube.tree["accessors"][cube.primitive["indices"]]["count"] = 1_200_000
    with pytest.raises(VenustasError, match="400,000 faces"):
        read(cube.bytes(), "a.gltf")


def solid(key, points=POINTS, faces=FACES, kind="model"):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in fans(faces))
    mesh = f"<vertices>{vertices}</vertices><triangles>{triangles}</triangles>"
    return f'<object id="{key}" type="{kind}"><mesh>{mesh}</mesh></object>'


def part(objects, items=""):
    home = "http://schemas.microsoft.com/3dmanufacturing"
    spaces = f'xmlns="{home}/core/2015/02" xmlns:p="{home}/production/2015/06"'
    return f"<model {spaces}><resources>{objects}</resources><build>{items}</build></model>"


def package(objects, items, others=()):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, text in [("3D/3dmodel.model", part(objects, items)), *others]:
            archive.writestr(name, text)
    return out.getvalue()


def test_3mf_components_and_items_from_other_parts_are_placed(read, notes):
    group = """<object id="2"><components><component objectid="1"/>
        <component objectid="1" transform="-1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>"""
    items = """<item objectid="2" transform="2 0 0 0 2 0 0 0 2 0 0 0"/>
        <item objectid="1" p:path="/3D/B.model" transform="0 1 0 -1 0 0 0 0 1 0 0 9"/>"""
    data = package(solid(1) + group, items, [("3D/B.model", part(solid(1, TALL)))])
    turned = TALL[:, [1, 0, 2]] * (-1, 1, 1) + (0, 0, 9)
    shapes = [(points, FACES) for points in (2 * POINTS, 2 * POINTS + (10, 0, 0), turned)]
    assert_is(read(data, "a.3mf"), *together(*shapes))
    assert not notes


def test_a_slicers_modifiers_and_supports_are_no_part_of_the_shape(read, notes):
    uses = "".join(f'<component p:path="/3D/o.model" objectid="{key}"/>' for key in (1, 2))
    roles = '<part id="1" subtype="normal_part"/><part id="2" subtype="modifier_part"/>'
    bambu = [
        ("3D/o.model", part(solid(1) + solid(2, 3 * POINTS))),
        ("Metadata/model_settings.config", f'<config><object id="3">{roles}</object></config>'),
    ]
    volumes = "".join(
        f'<volume firstid="{k}" lastid="{k + 11}"><metadata key="name" value="a"/>'
        f'<metadata key="volume_type" value="{kind}"/></volume>'
        for k, kind in [(0, "SupportBlocker"), (12, "ModelPart")]
    )
    config = f'<config><object id="3">{volumes}</object></config>'
    prusa, item = [("Metadata/Slic3r_PE_model.config", config)], '<item objectid="3"/>'
    for data in (
        package(f'<object id="3"><components>{uses}</components></object>', item, bambu),
        package(solid(3, *together((3 * POINTS, FACES), CUBE)), item, prusa),
        package(solid(3) + solid(4, 3 * POINTS, kind="support"), item + '<item objectid="4"/>'),
    ):
        assert_is(read(data, "a.3mf"), *CUBE)
        assert ["left out" in note for note in notes] == [True]


def test_rhinos_blocks_are_placed_and_what_is_hidden_or_nurbs_is_left_out(read, notes):
    model, origin = rhino3dm.File3dm(), rhino3dm.Point3d(0, 0, 0)
    model.Objects.AddBrep(rhino3dm.Sphere(origin, 1).ToBrep())
    with pytest.raises(VenustasError, match="NURBS surfaces and no mesh"):
        read(rhino_file(POINTS, [], model), "a.3dm")

    shown, hidden, layer = (
        rhino3dm.ObjectAttributes(),
        rhino3dm.ObjectAttributes(),
        rhino3dm.Layer(),
    )
    layer.Name, layer.Visible = "off", False
    model.Layers.AddLayer("on", (0, 0, 0, 255))
    hidden.LayerIndex = model.Layers.Add(layer)
    model.Objects.AddMesh(rhino_mesh(9 * POINTS, FACES), hidden)
    block = model.InstanceDefinitions.Add("b", "", "", "", origin, (rhino_mesh(*CUBE),), (shown,))
    move = rhino3dm.Transform.Translation(5, 0, 0)
    placed = rhino3dm.InstanceReference(model.InstanceDefinitions[block].Id, move)
    model.Objects.AddInstanceObject(placed)
    cage = read(rhino_file(TALL, FACES, model), "a.3dm")
    assert_is(cage, *together((TALL, FACES), (POINTS + np.array([5, 0, 0]), FACES)))
    assert "NURBS objects (1) are left out" in notes[0]
