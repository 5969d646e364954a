"""A shape, given as vertices and faces, as the bytes of each kind of cage file."""

import struct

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


WRITERS = {
    "a.obj": obj,
    "a.off": off,
    "text.ply": ply,
    "little.ply": lambda *shape: ply(*shape, "<"),
    "big.ply": lambda *shape: ply(*shape, ">"),
    "text.stl": lambda *shape: triangle_mesh(*shape).export(file_type="stl_ascii").encode(),
    "binary.stl": lambda *shape: triangle_mesh(*shape).export(file_type="stl"),
    "a.glb": lambda *shape: triangle_mesh(*shape).export(file_type="glb"),
}
