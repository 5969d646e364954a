"""STL and GLB, which hold only triangles, through trimesh."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.cage import Up
from ...geometry.polygons import Faces
from .content import AGAIN, Content, check_count, cut_short, not_a, text_of


@contextmanager
def _damage_reported() -> Iterator[None]:
    """trimesh meets a damaged file with any kind of exception."""
    try:
        yield
    except VenustasError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:80]
        raise VenustasError(f"the mesh in the file is damaged ({reason}); {AGAIN}") from None


def read_stl(data: bytes) -> Content:
    from trimesh.exchange.stl import load_stl

    if b"\0" in data:
        count, held = int.from_bytes(data[80:84], "little"), max(len(data) - 84, 0) // 50
        if len(data) != 84 + 50 * count:
            raise VenustasError(
                f"the header counts {count:,} triangles, but the file holds {held:,}; "
                f"it is cut short or not STL, so {AGAIN}"
            )
    else:
        text = text_of(data).strip().lower().replace("\r\n", "\n").replace("\r", "\n")
        if not text.startswith("solid"):
            raise not_a("an STL")
        if not text.rpartition("\n")[2].lstrip().startswith("endsolid"):
            raise cut_short(f"at line {len(text.splitlines())}, before 'endsolid'")
        count, data = text.count("endfacet"), text.encode()
    check_count(count)
    with _damage_reported():
        loaded = load_stl(io.BytesIO(data))
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    content = _joined([(solid["vertices"], solid["faces"]) for solid in solids], "z")
    if len(content.faces) != count:
        raise VenustasError(f"not all of the {count:,} facets have three vertices; {AGAIN}")
    return content


def read_glb(data: bytes) -> Content:
    import trimesh

    if not data.startswith(b"glTF"):
        raise not_a("a GLB")
    if len(data) < max(int.from_bytes(data[8:12], "little"), 20):
        raise cut_short(f"at byte {len(data):,}")
    if re.search(rb'"extensionsRequired"\s*:\s*\[[^]]{0,1000}_compression"', data):
        raise VenustasError(f"the mesh is compressed; {AGAIN} without Draco or meshopt")
    with _damage_reported():
        scene = trimesh.load_scene(io.BytesIO(data), "glb", process=False, skip_materials=True)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(matrix, scene.geometry[name]) for matrix, name in nodes]
        placed = [(matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh)]
        check_count(sum(len(mesh.faces) for _, mesh in placed))
        return _joined([_placed(*one) for one in placed], "y")


def _placed(matrix: NDArray[Any], mesh: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if mesh.faces.size and mesh.faces.max() >= len(mesh.vertices):
        raise VenustasError(f"a triangle names a vertex that its object lacks; {AGAIN}")
    corners = [0, 2, 1] if np.linalg.det(matrix) < 0 else [0, 1, 2]
    return mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], mesh.faces[:, corners]


def _joined(objects: Sequence[tuple[NDArray[Any], NDArray[Any]]], up: Up) -> Content:
    """Several objects' vertices and triangles as one mesh."""
    faces: Faces = []
    parts: list[int] = []
    start = 0
    for part, (vertices, triangles) in enumerate(objects):
        faces += (triangles + start).tolist()
        parts += [part] * len(triangles)
        start += len(vertices)
    return Content(np.vstack([np.empty((0, 3)), *(one for one, _ in objects)]), faces, parts, up)
