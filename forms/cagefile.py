"""Reading the user's mesh file as a cage. docs/cage-files.md is the manual.

trimesh reads STL and GLB. The polygon formats are parsed here, because trimesh triangulates them,
and lagrange reads "nan" as 0 and "1,5" as 1, and hangs on a PLY file that was cut short.
"""

import io
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cage import MAX_CAGE_FACES, Cage, Up
from .errors import VenustasError, blaming
from .manifold import place
from .mending import Faces, in_canonical_order, mended, mesh_of, tolerance_of
from .untriangulate import polygons_of

MAX_FILE_BYTES = 100_000_000
# Each of a cage's quads may be stored as two triangles.
MAX_FILE_FACES = 2 * MAX_CAGE_FACES
_MAX_COORDINATE = 1e30
_AGAIN = "export it again"


class _Content(NamedTuple):
    """What a file holds, before mending. `parts` numbers each face's object."""

    vertices: NDArray[np.float64]
    faces: Faces
    parts: Sequence[int] | None = None
    up: Up = "z"
    fault_if_open: str | None = None


def read_cage(
    path: Path, *, up: Up | None = None, triangles: Literal["auto", "keep", "join"] = "auto"
) -> Cage:
    """The cage in a mesh file, mended, in the file's own units and place.

    `up` only records which axis is up; the default is the format's or the writer's convention.
    "join" recovers polygons from their triangles, which "auto" does for STL and GLB.
    """
    suffix = path.suffix.lower()
    with blaming(path):
        if suffix not in _READERS:
            raise VenustasError(f"a cage file ends in {', '.join(CAGE_SUFFIXES)}; export as one")
        content = _READERS[suffix](_bytes_of(path))
        _check(content)
        tolerance = tolerance_of(content.vertices, content.faces)
        vertices, faces = mended(content.vertices, content.faces, content.parts, tolerance)
        if content.fault_if_open and (mesh_of(faces).twin < 0).any():
            raise VenustasError(content.fault_if_open)
        if triangles == "join" or (triangles == "auto" and suffix in (".stl", ".glb")):
            faces = polygons_of(vertices, faces, tolerance)
        return Cage.checked(*in_canonical_order(vertices, faces), up or content.up)


def _bytes_of(path: Path) -> bytes:
    if not path.is_file():
        raise VenustasError("there is no such file; check the path")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise VenustasError(
                f"the file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB; "
                "decimate the mesh, and export it without textures"
            )
        data = path.read_bytes()
    except OSError as error:
        raise VenustasError(f"{error.strerror}; check that you can open the file") from None
    if not data.strip():
        raise VenustasError(f"the file is empty; {_AGAIN}")
    return data


def _check(content: _Content) -> None:
    vertices, faces = content.vertices, content.faces
    if not faces:
        raise VenustasError("the file holds no faces; export the shape as a polygon mesh")
    _check_count(len(faces))
    for number, face in enumerate(faces, 1):
        if len(face) < 3 or min(face) < 0 or max(face) >= len(vertices):
            raise VenustasError(
                f"face {number} needs 3 or more of the file's {len(vertices)} vertices; {_AGAIN}"
            )
    for bad in np.flatnonzero(~(np.abs(vertices) < _MAX_COORDINATE).all(axis=1))[:1]:
        raise VenustasError(
            f"vertex {bad + 1} at {place(vertices[bad])} is not a finite position; delete it"
        )


def _check_count(faces: int) -> None:
    if faces > MAX_FILE_FACES:
        raise VenustasError(
            f"the file has {faces:,} faces and a cage's limit is {MAX_CAGE_FACES:,}; "
            "decimate it first"
        )


def _text(data: bytes) -> str:
    """Only names and comments can be outside ASCII, and those are not needed."""
    return data.decode("utf-8-sig", errors="replace")


def _not_a(kind: str) -> VenustasError:
    return VenustasError(f"this does not begin like {kind} file; check its suffix, or {_AGAIN}")


def _cut_short(where: str) -> VenustasError:
    return VenustasError(f"the file is cut short {where}; copy or {_AGAIN}")


def _bad_line(number: int, words: Sequence[str], expected: str) -> VenustasError:
    return VenustasError(
        f"line {number}: expected {expected}, not {' '.join(words)[:50]!r}; correct it, or {_AGAIN}"
    )


def _statements(text: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each statement's line number and words. A backslash continues a line."""
    held = ""
    for number, line in enumerate(io.StringIO(text, newline=None), first_line):
        line = held + line.partition("#")[0].rstrip()
        held = line[:-1] + " " if line.endswith("\\") else ""
        if not held and line:
            yield number, line.split()
    if held:
        raise _cut_short(f"after the backslash on line {number}")


def _position(number: int, words: Sequence[str]) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, words[:3])
        if abs(x) + abs(y) + abs(z) < _MAX_COORDINATE:
            return x, y, z
    except ValueError:
        pass
    raise _bad_line(number, words, "three finite numbers with decimal points")


# OBJ

_Z_UP_WRITER = re.compile(r"^#.*\b(Rhino|FreeCAD)", re.MULTILINE)
_DECLARED_FACES = re.compile(r"^# Faces: (\d{1,9})\s*$", re.MULTILINE)


def _read_obj(data: bytes) -> _Content:
    _check_count(data.count(b"\nf "))
    text = _text(data)
    vertices: list[tuple[float, float, float]] = []
    faces: Faces = []
    parts: list[int] = []
    part = number = 0
    for number, (keyword, *words) in _statements(text):
        if keyword == "v":
            vertices.append(_position(number, words))
        elif keyword == "f":
            faces.append(_obj_face(number, words, len(vertices)))
            parts.append(part)
        elif keyword in ("o", "g"):
            part += 1
        elif keyword == "surf":
            raise VenustasError(f"line {number}: this is a NURBS surface; export it as polygons")
        elif not keyword.replace("_", "").isalpha():
            raise _bad_line(number, [keyword, *words], "an OBJ statement in UTF-8 text")

    header = text[:1000]
    declared = _DECLARED_FACES.search(header)
    if declared and int(declared[1]) > len(faces):
        raise _cut_short(f"at line {number}, after {len(faces)} of its {declared[1]} faces")
    # The format has no end mark, but exporters finish their last line.
    fault = None
    if faces and not text.rstrip(" \t").endswith(("\n", "\r")):
        doubt = (
            f"the file seems cut short in line {number}; {_AGAIN}, or end that line if it is whole"
        )
        has_unused = len(set(chain.from_iterable(faces))) < len(vertices)
        if has_unused and part > parts[-1] and keyword.startswith("v"):
            raise VenustasError(doubt)
        if has_unused or len(faces[-1]) < min(map(len, faces[:-1]), default=0):
            fault = doubt
    up: Up = "z" if _Z_UP_WRITER.search(header) else "y"
    return _Content(np.array(vertices).reshape(-1, 3), faces, parts, up, fault)


def _obj_face(number: int, words: list[str], vertex_count: int) -> list[int]:
    """Zero-based vertices from any of v, v/vt, v//vn and v/vt/vn. Negative ones count back."""
    try:
        indices = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        indices = []
    if len(indices) < 3 or 0 in indices or min(indices) < -vertex_count:
        raise _bad_line(number, words, "three or more vertex numbers, counted from 1")
    return [index - 1 if index > 0 else index + vertex_count for index in indices]


# OFF


def _read_off(data: bytes) -> _Content:
    lines = _statements(_text(data))
    number, words = next(lines, (1, []))
    header = re.fullmatch(r"(?:ST)?C?N?OFF\s*(.*)", " ".join(words))
    if not header:
        raise _not_a("an OFF")
    if not (words := header[1].split()):
        number, words = next(lines, (number, []))
    if len(words) < 2 or not all(map(_is_count, words[:2])):
        raise _bad_line(number, words, "the counts of vertices and faces")
    vertex_count, face_count = map(int, words[:2])
    _check_count(face_count)
    vertices = [_position(*line) for line in _counted(lines, vertex_count, "vertex")]
    faces = []
    for number, (size, *words) in _counted(lines, face_count, "face"):
        corners = words[: int(size)] if _is_count(size) else []
        if not corners or len(corners) < int(size) or not all(map(_is_count, corners)):
            raise _bad_line(number, [size, *words], "a count and that many vertex numbers")
        faces.append(list(map(int, corners)))
    _check_ended(lines)
    return _Content(np.array(vertices).reshape(-1, 3), faces)


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 12


def _counted(
    lines: Iterator[tuple[int, list[str]]], count: int, noun: str
) -> list[tuple[int, list[str]]]:
    taken = list(islice(lines, count))
    if len(taken) < count:
        raise _cut_short(f"at {noun} {len(taken) + 1} of {count}")
    return taken


def _check_ended(lines: Iterator[tuple[int, list[str]]]) -> None:
    for number, words in lines:
        raise _bad_line(number, words, "the end of the file, by the counts in its header")


# PLY

_PLY_CODES = {
    name: code
    for names in (
        "char uchar short ushort int uint float double",
        "int8 uint8 int16 uint16 int32 uint32 float32 float64",
    )
    for name, code in zip(names.split(), "bBhHiIfd", strict=True)
}
_PLY_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


class _PlyElement(NamedTuple):
    """`properties` holds each one's struct code, after its count's code if it is a list."""

    name: str
    rows: int
    properties: dict[str, str]

    def row(self, take: Callable[[str, int], Sequence[Any]]) -> list[Any]:
        return [
            take(codes[1], take(codes[0], 1)[0]) if codes[1:] else take(codes, 1)[0]
            for codes in self.properties.values()
        ]


def _read_ply(data: bytes) -> _Content:
    if _text(data[:10]).split()[:1] != ["ply"]:
        raise _not_a("a PLY")
    end = re.search(rb"[\r\n]end_header[ \t]*(\r\n|\n|\r)", data)
    if not end:
        raise _cut_short("in its header")
    header, body = _text(data[: end.end()]), data[end.end() :]
    order, elements = _ply_header(header)
    face_count = sum(element.rows for element in elements if element.name == "face")
    if not face_count:  # a point cloud, which may be huge
        return _Content(np.empty((0, 3)), [])
    _check_count(face_count)
    if order:
        tables = _binary_tables(body, elements, order)
    else:
        tables = _ascii_tables(_statements(_text(body), len(header.splitlines()) + 1), elements)
    columns = {
        (element.name, name, len(codes) > 1): [row[k] for row in table]
        for element, table in zip(elements, tables, strict=True)
        for k, (name, codes) in enumerate(element.properties.items())
    }
    if any(("vertex", axis, False) not in columns for axis in "xyz"):
        raise VenustasError(f"the header gives the vertices no x, y and z; {_AGAIN}")
    vertices = np.array([columns["vertex", axis, False] for axis in "xyz"], np.float64).T
    faces = columns.get(
        ("face", "vertex_indices", True), columns.get(("face", "vertex_index", True))
    )
    return _Content(vertices, [list(face) for face in faces or []])


def _ply_header(header: str) -> tuple[str, list[_PlyElement]]:
    """The byte order, which is empty for text, and the elements."""
    order, elements = "", []
    for number, line in enumerate(header.splitlines(), 1):
        match line.split():
            case ["format", kind, _] if kind in _PLY_BYTE_ORDERS:
                order = _PLY_BYTE_ORDERS[kind]
            case ["element", name, count] if _is_count(count):
                elements.append(_PlyElement(name, int(count), {}))
            case ["property", "list", *types, name] | ["property", *types, name] if (
                elements and len(types) in (1, 2) and all(kind in _PLY_CODES for kind in types)
            ):
                codes = "".join(_PLY_CODES[kind] for kind in types)
                if name.startswith("vertex_ind") and set(codes) & set("fd"):
                    raise _bad_line(number, line.split(), "a list of integers")
                elements[-1].properties[name] = codes
            case ["format" | "element" | "property", *_]:
                raise _bad_line(number, line.split(), "a line of a PLY header")
    return order, [element for element in elements if element.properties]


def _ascii_tables(
    lines: Iterator[tuple[int, list[str]]], elements: list[_PlyElement]
) -> Iterator[list[list[Any]]]:
    def take(code: str, count: int) -> list[Any]:
        values = list(map(float if code in "fd" else int, islice(rest, count)))
        if len(values) < count:
            raise ValueError
        return values

    for element in elements:
        table = []
        for number, words in _counted(lines, element.rows, element.name):
            rest = iter(words)
            try:
                table.append(element.row(take))
                if next(rest, None):
                    raise ValueError
            except ValueError:
                raise _bad_line(number, words, f"a {element.name} as the header gives it") from None
        yield table
    _check_ended(lines)


def _binary_tables(
    body: bytes, elements: list[_PlyElement], order: str
) -> Iterator[list[list[Any]]]:
    stream = io.BytesIO(body)

    def take(code: str, count: int) -> tuple[Any, ...]:
        layout = f"{order}{count}{code}"
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    for element in elements:
        table: list[list[Any]] = []
        try:
            for _ in range(element.rows):
                table.append(element.row(take))
        except struct.error:
            raise _cut_short(f"at {element.name} {len(table) + 1} of {element.rows}") from None
        yield table
    if stream.read().strip():
        raise VenustasError(f"the file goes on past the counts in its header; {_AGAIN}")


# STL and GLB


@contextmanager
def _damage_reported() -> Iterator[None]:
    """trimesh meets a damaged file with any kind of exception."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split())[:80]
        raise VenustasError(f"the mesh in the file is damaged ({reason}); {_AGAIN}") from None


def _read_stl(data: bytes) -> _Content:
    from trimesh.exchange.stl import load_stl

    if b"\0" in data:
        count, held = int.from_bytes(data[80:84], "little"), max(len(data) - 84, 0) // 50
        if len(data) != 84 + 50 * count:
            raise VenustasError(
                f"the header counts {count:,} triangles, but the file holds {held:,}; "
                f"it is cut short or not STL, so {_AGAIN}"
            )
    else:
        text = _text(data).strip().lower()
        if not text.startswith("solid"):
            raise _not_a("an STL")
        if not text.rpartition("\n")[2].lstrip().startswith("endsolid"):
            raise _cut_short(f"at line {len(text.splitlines())}, before 'endsolid'")
        count, data = text.count("endfacet"), text.encode()
    _check_count(count)
    with _damage_reported():
        loaded = load_stl(io.BytesIO(data))
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    content = _joined([(solid["vertices"], solid["faces"]) for solid in solids], "z")
    if len(content.faces) != count:
        raise VenustasError(f"not all of the {count:,} facets have three vertices; {_AGAIN}")
    return content


def _read_glb(data: bytes) -> _Content:
    import trimesh

    if not data.startswith(b"glTF"):
        raise _not_a("a GLB")
    if len(data) < max(int.from_bytes(data[8:12], "little"), 20):
        raise _cut_short(f"at byte {len(data):,}")
    if re.search(rb'"extensionsRequired"\s*:\s*\[[^]]{0,1000}_compression"', data):
        raise VenustasError(f"the mesh is compressed; {_AGAIN} without Draco or meshopt")
    with _damage_reported():
        scene = trimesh.load_scene(io.BytesIO(data), "glb", process=False, skip_materials=True)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    placed = [(matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh)]
    _check_count(sum(len(mesh.faces) for _, mesh in placed))
    objects = []
    for matrix, mesh in placed:
        if mesh.faces.size and mesh.faces.max() >= len(mesh.vertices):
            raise VenustasError(f"a triangle names a vertex that its object lacks; {_AGAIN}")
        corners = [0, 2, 1] if np.linalg.det(matrix) < 0 else [0, 1, 2]
        objects.append((mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], mesh.faces[:, corners]))
    return _joined(objects, "y")


def _joined(objects: Sequence[tuple[NDArray[Any], NDArray[Any]]], up: Up) -> _Content:
    """Several objects' vertices and triangles as one mesh."""
    faces: Faces = []
    parts: list[int] = []
    start = 0
    for part, (vertices, triangles) in enumerate(objects):
        faces += (triangles + start).tolist()
        parts += [part] * len(triangles)
        start += len(vertices)
    return _Content(np.vstack([np.empty((0, 3)), *(one for one, _ in objects)]), faces, parts, up)


_READERS = {
    ".obj": _read_obj,
    ".ply": _read_ply,
    ".off": _read_off,
    ".stl": _read_stl,
    ".glb": _read_glb,
}
CAGE_SUFFIXES = tuple(_READERS)
