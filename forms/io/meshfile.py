"""Writing forms as mesh files, in their cage's units and place."""

from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..geometry.cage import Z_UP_FROM_Y, Up
from ..geometry.polygons import FaceArray, triangles_of
from ..jit import kernel

Vertices = NDArray[np.floating[Any]]
_CHUNK = 200_000  # rows at a time, so that memory does not grow with the mesh


def write_mesh(file: BinaryIO, suffix: str, vertices: Vertices, faces: FaceArray, up: Up) -> None:
    """Write quads or triangles, turned right side out if their volume is negative."""
    _WRITERS[suffix](file, vertices, _outward(vertices, faces), up)


def write_meshes(
    file: BinaryIO, suffix: str, meshes: Mapping[str, tuple[Vertices, FaceArray]], up: Up
) -> None:
    """Several in one file. OBJ and GLB keep them apart, by their names."""
    meshes = {name: (points, _outward(points, faces)) for name, (points, faces) in meshes.items()}
    if suffix == ".glb":
        _write_scene(file, meshes, up)
        return
    firsts = np.cumsum([0, *(len(points) for points, _ in meshes.values())], dtype=np.int32)
    faces = [own + first for (_, own), first in zip(meshes.values(), firsts, strict=False)]
    vertices = np.vstack([points for points, _ in meshes.values()])
    if suffix != ".obj":
        _WRITERS[suffix](file, vertices, np.vstack(faces), up)
        return
    _write_obj(file, vertices, faces[0][:0], up)
    for name, own in zip(meshes, faces, strict=True):
        file.write(f"o {name}\n".encode())
        _write_obj_faces(file, own)


def _outward(vertices: Vertices, faces: FaceArray) -> FaceArray:
    if _is_inside_out(vertices, faces):
        return faces[:, [0, *range(faces.shape[1] - 1, 0, -1)]]
    return faces


def _is_inside_out(vertices: Vertices, faces: FaceArray) -> bool:
    volume, area, opening = volume_and_opening(vertices, faces)
    return bool(volume < 0 and opening < 1e-3 * area)  # a panel has a front, but no inside


@kernel
def volume_and_opening(vertices: Vertices, faces: FaceArray) -> tuple[float, float, float]:
    """The signed volume, the area, and the area of the opening, which is zero for a closed mesh.

    The opening is the length of the sum of the faces' area vectors.
    """
    centre = np.array([vertices[:, c].astype(np.float64).mean() for c in range(3)])
    volume = area = sum_x = sum_y = sum_z = 0.0
    for f in range(len(faces)):
        a = faces[f, 0]
        x, y, z = vertices[a, 0] - centre[0], vertices[a, 1] - centre[1], vertices[a, 2] - centre[2]
        b, c, d = faces[f, 1], faces[f, 2], faces[f, -1] if faces.shape[1] == 4 else a
        px, qx = vertices[c, 0] - vertices[a, 0], vertices[d, 0] - vertices[b, 0]
        py, qy = vertices[c, 1] - vertices[a, 1], vertices[d, 1] - vertices[b, 1]
        pz, qz = vertices[c, 2] - vertices[a, 2], vertices[d, 2] - vertices[b, 2]
        nx, ny, nz = py * qz - pz * qy, pz * qx - px * qz, px * qy - py * qx
        volume += nx * x + ny * y + nz * z
        area += np.sqrt(nx * nx + ny * ny + nz * nz)
        sum_x, sum_y, sum_z = sum_x + nx, sum_y + ny, sum_z + nz
    return volume / 6, area / 2, np.sqrt(sum_x**2 + sum_y**2 + sum_z**2) / 2


def write_lines(file: BinaryIO, line: str, rows: NDArray[Any]) -> None:
    """Write each row through the %-format `line`."""
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        file.write((line * len(chunk) % tuple(chunk.ravel().tolist())).encode())


def _position_format(vertices: Vertices) -> str:
    """About as many digits as the vertices' type holds."""
    return " %.8g" * 3 if vertices.dtype == np.float32 else " %.15g" * 3


def _write_obj(file: BinaryIO, vertices: Vertices, faces: FaceArray, up: Up) -> None:
    file.write(f"# Venustas, {up} up\n".encode())
    write_lines(file, f"v{_position_format(vertices)}\n", vertices)
    _write_obj_faces(file, faces)


def _write_obj_faces(file: BinaryIO, faces: FaceArray) -> None:
    write_lines(file, "f" + " %d" * faces.shape[1] + "\n", faces + 1)


def _write_ply(file: BinaryIO, vertices: Vertices, faces: FaceArray, up: Up) -> None:
    number = "float" if vertices.dtype == np.float32 else "double"
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment Venustas, {up} up",
        f"element vertex {len(vertices)}",
        *(f"property {number} {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    records = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", faces.shape[1])])
    records["size"], records["corners"] = faces.shape[1], faces
    file.writelines(["\n".join(header).encode(), vertices.data, records.view("u1").data])


def _triangles(faces: FaceArray) -> FaceArray:
    return triangles_of(faces) if faces.shape[1] == 4 else faces


def _write_stl(file: BinaryIO, vertices: Vertices, faces: FaceArray, up: Up) -> None:
    """Binary, unless the form lies too far from the origin for binary STL's float32."""
    triangles, is_binary = _triangles(faces), vertices.dtype == np.float32
    title = f"Venustas, {up} up".encode()
    count = len(triangles).to_bytes(4, "little")
    file.write(title.ljust(80) + count if is_binary else b"solid " + title + b"\n")
    for start in range(0, len(triangles), _CHUNK):
        corners = vertices[triangles[start : start + _CHUNK]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        rows = np.hstack([normals, corners.reshape(-1, 9)])
        if is_binary:
            records = np.zeros(len(rows), [("numbers", "<f4", 12), ("unused", "<u2")])
            records["numbers"] = rows
            file.write(records.tobytes())
        else:
            loop = f"vertex{_position_format(vertices)}\n" * 3
            write_lines(file, f"facet normal %g %g %g\nouter loop\n{loop}endloop\nendfacet\n", rows)
    if not is_binary:
        file.write(b"endsolid " + title + b"\n")


def _write_glb(file: BinaryIO, vertices: Vertices, faces: FaceArray, up: Up) -> None:
    _write_scene(file, {"form": (vertices, faces)}, up)


def _write_scene(file: BinaryIO, meshes: Mapping[str, tuple[Vertices, FaceArray]], up: Up) -> None:
    """glTF is always Y up and float32, so a node carries the turn and any far offset."""
    import trimesh

    scene = trimesh.Scene()
    plaster = trimesh.visual.material.PBRMaterial(metallicFactor=0.0, doubleSided=True)
    for name, (vertices, faces) in meshes.items():
        placement = np.eye(4)
        if vertices.dtype != np.float32:
            placement[:3, 3] = vertices.mean(axis=0)
        mesh = trimesh.Trimesh(vertices - placement[:3, 3], _triangles(faces), process=False)
        if up == "z":
            placement[:3] = Z_UP_FROM_Y.T @ placement[:3]
        mesh.visual = trimesh.visual.TextureVisuals(material=plaster)
        scene.add_geometry(mesh, geom_name=name, transform=placement)
    file.write(scene.export(file_type="glb"))


_WRITERS: dict[str, Callable[[BinaryIO, Vertices, FaceArray, Up], None]] = {
    ".obj": _write_obj,
    ".ply": _write_ply,
    ".stl": _write_stl,
    ".glb": _write_glb,
}
MESH_SUFFIXES = tuple(_WRITERS)
