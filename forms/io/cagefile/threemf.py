"""3MF, through trimesh."""

import io
from zipfile import ZipFile

from ...errors import VenustasError
from .content import (
    MAX_FILE_BYTES,
    Content,
    check_count,
    damage_reported,
    joined,
    not_a,
    placed,
)


def read_3mf(data: bytes) -> Content:
    import trimesh

    if not data.startswith(b"PK"):
        raise not_a("a 3MF")
    with damage_reported():
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
                raise VenustasError(
                    f"the file unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB; "
                    "decimate the mesh, and export it without textures"
                )
            models = [name for name in archive.namelist() if name.lower().endswith(".model")]
            check_count(sum(archive.read(name).count(b"<triangle ") for name in models))
        scene = trimesh.load_scene(io.BytesIO(data), "3mf", process=False)
        nodes = (scene.graph[node] for node in scene.graph.nodes_geometry)
        meshes = ((matrix, scene.geometry[name]) for matrix, name in nodes)
        return joined((placed(at, mesh.vertices, mesh.faces.tolist()) for at, mesh in meshes), "z")
