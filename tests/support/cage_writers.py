"""A shape, given as vertices and faces, as the bytes of each kind of cage file."""

import base64
import json
import struct

import numpy as np
import rhino3dm
import trimesh


def fans(faces):
    return [[face[0], face[k], face[k + 1]] for face in faces for k in range(1, len(face) - 1)]


def lines(rows, prefix=""):
    return "".join(prefix + " ".join(map(str, row)) + "\n" for row in rows)


def obj(points, faces, corner=lambda k: k + 1):
    return (lines(points.tolist(), "v ") + lines((map(corner, f) for f in faces), "f ")).encode()


def table(points, faces):
    return lines(points.tolist()) + lines([len(face), *face] for face in faces)


def off(points, faces):
    return f"OFF\n{len(points)} {len(faces)} 0\n{table(points, faces)}".encode()


def ply(points, faces, order=""):
    kind = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = (
        f"ply\nformat {kind} 1.0\ncomment Fassade für Köln\nelement vertex {len(points)}\n"
        + lines("xyz", "property double ")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    if not order:
        return header + table(points, faces).encode()
    rows = (struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    return header + points.astype(order + "f8").tobytes() + b"".join(rows)


def triangle_mesh(points, faces):
    return trimesh.Trimesh(points, fans(faces), process=False)


class Gltf:
    """A glTF file with one mesh, to which arrays and keys can be added."""

    def __init__(self, points, faces):
        self.data, self.tree = b"", {"accessors": [], "bufferViews": []}
        self.primitive = {
            "attributes": {"POSITION": self.add(points)},
            "indices": self.add(np.ravel(fans(faces)), "u4"),
        }
        self.mesh, self.node = {"primitives": [self.primitive]}, {"mesh": 0}
        self.tree |= {"meshes": [self.mesh], "nodes": [self.node], "scenes": [{"nodes": [0]}]}

    def view(self, values, kind, **more):
        data = np.array(values, kind).tobytes()
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data
        self.tree["bufferViews"].append(place | more)
        codes = {"u1": 5121, "i2": 5122, "u4": 5125, "f4": 5126}
        return {"bufferView": len(self.tree["bufferViews"]) - 1, "componentType": codes[kind]}

    def add(self, values, kind="f4", **more):
        shape = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[np.size(values[0])]
        accessor = self.view(values, kind) | {"count": len(values), "type": shape}
        self.tree["accessors"].append(accessor | more)
        return len(self.tree["accessors"]) - 1

    def bytes(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.tree | {"buffers": [{"uri": uri}]}).encode()


def rhino_mesh(points, faces):
    mesh = rhino3dm.Mesh()
    for point in points.tolist():
        mesh.Vertices.AddPoint3d(*point)
    for face in faces:
        mesh.Faces.AddFace(*face)
    return mesh


def rhino_file(points, faces, model=None):
    model = model or rhino3dm.File3dm()
    if faces:
        model.Objects.AddMesh(rhino_mesh(points, faces))
    return base64.b64decode(model.Encode())


WRITERS = {
    "a.obj": obj,
    "a.off": off,
    "text.ply": ply,
    "little.ply": lambda *shape: ply(*shape, "<"),
    "big.ply": lambda *shape: ply(*shape, ">"),
    "text.stl": lambda *shape: triangle_mesh(*shape).export(file_type="stl_ascii").encode(),
    "binary.stl": lambda *shape: triangle_mesh(*shape).export(file_type="stl"),
    "a.glb": lambda *shape: triangle_mesh(*shape).export(file_type="glb"),
    "a.gltf": lambda *shape: Gltf(*shape).bytes(),
    "a.3mf": lambda *shape: triangle_mesh(*shape).export(file_type="3mf"),
    "a.3dm": lambda points, faces: rhino_file(
        points, faces if max(map(len, faces)) <= 4 else fans(faces)
    ),
}
