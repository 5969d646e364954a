"""Wavefront OBJ. No library at hand both keeps polygons and refuses damaged numbers."""

import re
from itertools import chain

import numpy as np

from ...errors import VenustasError
from ...geometry.cage import Up
from ...geometry.polygons import Faces
from .content import (
    AGAIN,
    Content,
    Tag,
    bad_line,
    check_count,
    cut_short,
    position,
    statements,
    text_of,
)
from .tags import read_tags

# Blender's and MeshLab's comments name a file, which may be called Rhino.blend.
_Z_UP_WRITER = re.compile(
    r"^#.*\b(Rhino|FreeCAD|Tinkercad|Venustas, z up)(?!.*\.(?:blend|obj)\b)", re.MULTILINE
)
# The rest of the specification, and extensions for colours and skin weights.
_PASSED_OVER = {
    *("vt", "vn", "vp", "p", "l", "s", "mg", "usemtl", "mtllib", "usemap", "maplib", "vc", "vw"),
    *("cstype", "deg", "bmat", "step", "curv", "curv2", "parm", "trim", "hole", "scrv", "sp"),
    *("end", "con", "bevel", "c_interp", "d_interp", "lod", "ctech", "stech"),
    *("shadow_obj", "trace_obj"),
}
_DECLARED_FACES = re.compile(r"^# Faces: (\d{1,9})\s*$", re.MULTILINE)


def read_obj(data: bytes) -> Content:
    plain = data.translate(bytes.maketrans(b"\r\t", b"\n "), delete=b"\0")
    check_count(plain.count(b"\nf "), plain.count(b"\nv "))
    text = text_of(data)
    vertices: list[tuple[float, float, float]] = []
    faces: Faces = []
    parts: list[int] = []
    tags: list[Tag] = []
    names: dict[str, list[str]] = {"g": [], "o": []}
    part, number, name = 0, 0, dict.fromkeys(names, "")
    for number, (keyword, *words) in statements(text):
        if keyword == "v":
            vertices.append(position(number, words))
        elif keyword == "f":
            faces.append(_obj_face(number, words, len(vertices)))
            parts.append(part)
            for kind, found in names.items():
                found.append(name[kind])
        elif keyword in ("o", "g"):
            part, name[keyword] = part + 1, " ".join(words)
        elif keyword == "t":
            tags += read_tags(number, words)
        elif keyword == "surf":
            raise VenustasError(f"line {number}: this is a NURBS surface; export it as polygons")
        elif keyword not in _PASSED_OVER:
            raise bad_line(number, [keyword, *words], "an OBJ statement")

    header = text[:1000]
    declared = _DECLARED_FACES.search(header)
    if declared and int(declared[1]) > len(faces):
        raise cut_short(f"at line {number}, after {len(faces)} of its {declared[1]} faces")
    # The format has no end mark, but exporters finish their last line.
    fault = None
    if faces and not text.rstrip(" \t").endswith(("\n", "\r")):
        message = (
            f"the file seems cut short in line {number}; {AGAIN}, or end that line if it is whole"
        )
        has_unused = len(set(chain.from_iterable(faces))) < len(vertices)
        if has_unused and part > parts[-1] and keyword.startswith("v"):
            raise VenustasError(message)
        if has_unused or len(faces[-1]) < min(map(len, faces[:-1]), default=0):
            fault = message
    writers = _Z_UP_WRITER.findall(header)
    up: Up = "z" if writers else "y"
    points, groups = np.array(vertices).reshape(-1, 3), (names["g"], names["o"])
    return Content(points, faces, parts, up, fault, tags, *groups, "Tinkercad" in writers)


def _obj_face(number: int, words: list[str], vertex_count: int) -> list[int]:
    """Zero-based vertices from any of v, v/vt, v//vn and v/vt/vn. Negative ones count back."""
    try:
        indices = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        indices = []
    if len(indices) < 3 or 0 in indices or min(indices) < -vertex_count:
        raise bad_line(number, words, "three or more vertex numbers, counted from 1")
    return [index - 1 if index > 0 else index + vertex_count for index in indices]
