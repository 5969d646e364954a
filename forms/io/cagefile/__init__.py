"""Reading the user's mesh file as a cage. docs/cage-files.md is the manual.

trimesh reads STL and GLB. The polygon formats are parsed here, because trimesh triangulates them,
and lagrange reads "nan" as 0 and "1,5" as 1, and hangs on a PLY file that was cut short.
"""

from pathlib import Path
from typing import Literal

from ...errors import VenustasError, blaming
from ...geometry.cage import Cage, Up
from ...geometry.manifold import check_positions
from ...geometry.polygons import tables_of
from ..textfile import check_file
from .content import AGAIN, Content, check_count
from .groups import zoned
from .obj import read_obj
from .off import read_off
from .ply import read_ply
from .repair import in_canonical_order, repaired, tolerance_of
from .stl_glb import read_glb, read_stl
from .tags import tagged
from .untriangulate import polygons_of

MAX_FILE_BYTES = 100_000_000


def read_cage(
    path: Path,
    *,
    up: Up | None = None,
    triangles: Literal["keep", "join"] | None = None,
    zones: Literal["groups", "any", "none"] = "none",
) -> Cage:
    """The cage in a mesh file, repaired, in the file's own units and place.

    `up` only records which axis is up; the default is the format's or the writer's convention.
    "join" recovers polygons from their triangles, which is the default for STL and GLB.
    `zones` makes zones of an OBJ's groups; "any" does so only if it has a fitting number.
    """
    suffix = path.suffix.lower()
    check_file(path, MAX_FILE_BYTES, "decimate the mesh, and export it without textures")
    with blaming(path):
        if suffix not in _READERS:
            raise VenustasError(f"a cage file ends in {', '.join(CAGE_SUFFIXES)}; export as one")
        if not (data := path.read_bytes()).strip():
            raise VenustasError(f"the file is empty; {AGAIN}")
        content = _READERS[suffix](data)
        _check(content)
        tolerance = tolerance_of(content.vertices, content.faces)
        vertices, faces = repaired(content.vertices, content.faces, content.parts, tolerance)
        if content.error_if_open and (tables_of(faces).twin < 0).any():
            raise VenustasError(content.error_if_open)
        if triangles == "join" or (triangles is None and suffix in (".stl", ".glb")):
            faces = polygons_of(vertices, faces, tolerance)
        cage = Cage.checked(*in_canonical_order(vertices, faces), up or content.up)
        cage = tagged(cage, content, tolerance) if content.tags else cage
        return cage if zones == "none" else zoned(cage, content, is_required=zones == "groups")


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
    check_positions(vertices)


_READERS = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".stl": read_stl,
    ".glb": read_glb,
}
CAGE_SUFFIXES = tuple(_READERS)
