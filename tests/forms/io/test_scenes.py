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


def test_3mf_components_are_placed(read):
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in POINTS)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in fans(FACES))
    model = f"""<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>
        <object id="1"><mesh><vertices>{points}</vertices><triangles>{faces}</triangles></mesh>
        </object><object id="2"><components><component objectid="1"/>
        <component objectid="1" transform="-1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>
        </resources><build><item objectid="2" transform="2 0 0 0 2 0 0 0 2 0 0 0"/></build></model>
    """
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("3D/3dmodel.model", model)
    expected = together((2 * POINTS, FACES), (2 * POINTS + (10, 0, 0), FACES))
    assert_is(read(out.getvalue(), "a.3mf"), *expected)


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
