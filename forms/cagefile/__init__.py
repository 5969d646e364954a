"""Reading the user's mesh file as a cage. docs/cage-files.md is the manual.

trimesh reads STL and GLB. The polygon formats are parsed here, because trimesh triangulates them,
and lagrange reads "nan" as 0 and "1,5" as 1, and hangs on a PLY file that was cut short.
"""

from pathlib import Path
from typing import Literal

import numpy as np

from ..cage import Cage, Up
from ..errors import VenustasError, blaming
from ..manifold import place
from .content import AGAIN, MAX_COORDINATE, Content, check_count
from .mending import in_canonical_order, mended, mesh_of, tolerance_of
from .obj import read_obj
from .off import read_off
from .ply import read_ply
from .triangles import read_glb, read_stl
from .untriangulate import polygons_of

MAX_FILE_BYTES = 100_000_000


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
        raise VenustasError(f"the file is empty; {AGAIN}")
    return data


def _check(content: Content) -> None:
    vertices, faces = content.vertices, content.faces
    if not faces:
        raise VenustasError("the file holds no faces; export the shape as a polygon mesh")
    check_count(len(faces))
    for number, face in enumerate(faces, 1):
        if len(face) < 3 or min(face) < 0 or max(face) >= len(vertices):
            raise VenustasError(
                f"face {number} needs 3 or more of the file's {len(vertices)} vertices; {AGAIN}"
            )
    for bad in np.flatnonzero(~(np.abs(vertices) < MAX_COORDINATE).all(axis=1))[:1]:
        raise VenustasError(
            f"vertex {bad + 1} at {place(vertices[bad])} is not a finite position; delete it"
        )


_READERS = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".stl": read_stl,
    ".glb": read_glb,
}
CAGE_SUFFIXES = tuple(_READERS)
