"""Reading the user's mesh file as a cage. docs/cage-files.md is the manual.

The polygon formats are parsed here, because trimesh triangulates them, and lagrange reads "nan"
as 0 and "1,5" as 1, and hangs on a PLY file that was cut short.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ...errors import VenustasError, blaming
from ...geometry.cage import Cage, Up
from ...geometry.manifold import check_positions
from ...geometry.polygons import tables_of
from ..textfile import check_file
from .content import AGAIN, MAX_FILE_BYTES, Content, check_count
from .gltf import read_glb, read_gltf
from .groups import zoned
from .obj import read_obj
from .off import read_off
from .ply import read_ply
from .repair import in_canonical_order, repaired, tolerance_of
from .rhino import read_3dm
from .stl import read_stl
from .tags import tagged
from .threemf import read_3mf
from .untriangulate import plain_polygons, polygons_of


def read_cage(
    path: Path,
    *,
    up: Up | None = None,
    triangles: Literal["keep", "join"] | None = None,
    zones: Literal["groups", "any", "none"] = "none",
    note: Callable[[str], None] = lambda line: None,
) -> Cage:
    """The cage in a mesh file, repaired, in the file's own units and place.

    `up` only records which axis is up; the default is the format's or the writer's convention.
    "join" recovers polygons from their triangles, which is the default where a file could not
    have kept them, and where any but an OBJ file plainly holds split quads.
    `zones` makes zones of an OBJ's groups; "any" does so only if it has a fitting number.
    `note` is told, a line at a time, how the cage differs from the file.
    """
    suffix = path.suffix.lower()
    check_file(path, MAX_FILE_BYTES, "decimate the mesh, and export it without textures")
    with blaming(path):
        if suffix not in _READERS:
            raise VenustasError(f"a cage file ends in {', '.join(CAGE_SUFFIXES)}; export as one")
        if not (data := path.read_bytes()).strip():
            raise VenustasError(f"the file is empty; {AGAIN}")
        content = _READERS[suffix](data, path.parent)
        _check(content)
        tolerance = tolerance_of(content.vertices, content.faces)
        vertices, faces, mends = repaired(content.vertices, content.faces, content.parts, tolerance)
        if content.error_if_open and (tables_of(faces).twin < 0).any():
            raise VenustasError(content.error_if_open)
        notes = [content.note, mends and f"mended the mesh: {mends}"]
        if triangles == "join" or (triangles is None and content.only_triangles):
            faces = polygons_of(vertices, faces, tolerance)
        elif triangles is None and (polygons := plain_polygons(vertices, faces, tolerance)):
            plainly = f"its {len(faces):,} triangles are plainly split polygons"
            if suffix == ".obj":  # whose writers keep polygons unless they are told not to
                notes.append(f"{plainly}, and give other forms; --triangles join rejoins them")
            else:
                faces = polygons
                notes.append(f"{plainly}, so they were joined; --triangles keep leaves them")
        cage = Cage.checked(*in_canonical_order(vertices, faces), up or content.up)
        cage = tagged(cage, content, tolerance) if content.tags else cage
        cage = cage if zones == "none" else zoned(cage, content, is_required=zones == "groups")
    for line in filter(None, notes):
        note(f"{path.name}: {line}.")
    return cage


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


# Each gets the file's bytes, and its folder, in which glTF may keep its data.
_READERS: dict[str, Callable[[bytes, Path], Content]] = {
    ".obj": lambda data, _: read_obj(data),
    ".ply": lambda data, _: read_ply(data),
    ".off": lambda data, _: read_off(data),
    ".stl": lambda data, _: read_stl(data),
    ".glb": read_glb,
    ".gltf": read_gltf,
    ".3mf": lambda data, _: read_3mf(data),
    ".3dm": lambda data, _: read_3dm(data),
}
CAGE_SUFFIXES = tuple(_READERS)
