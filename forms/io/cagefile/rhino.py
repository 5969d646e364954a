"""The visible meshes and SubD cages in Rhino's 3DM, through rhino3dm."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from .content import AGAIN, Content, Piece, check_count, damage_reported, joined, not_a, placed

_MESH_THEM = "turn them into meshes with Rhino's Mesh or QuadRemesh command"


def read_3dm(data: bytes) -> Content:
    import rhino3dm

    rhino: Any = rhino3dm  # whose own annotations are incomplete
    if not data.startswith(b"3D Geometry File Format"):
        raise not_a("a Rhino")
    # A whole file ends with its length. rhino3dm can take a long time to give up on any other.
    is_whole = len(data).to_bytes(4, "little") in data[-8:]
    if not is_whole or (model := rhino.File3dm.FromByteArray(data)) is None:
        raise VenustasError(f"the file is damaged or cut short; copy or {AGAIN}")
    hidden = {layer.Index for layer in model.Layers if not layer.Visible}
    objects = {one.Attributes.Id: one for one in model.Objects}
    surfaces = set()

    def pieces(ids: list[Any], matrix: NDArray[Any]) -> Iterator[Piece]:
        for key in ids:
            shape, attributes = objects[key].Geometry, objects[key].Attributes
            if not attributes.Visible or attributes.LayerIndex in hidden:
                continue
            if isinstance(shape, rhino.SubD):
                shape = rhino.Mesh.CreateFromSubDControlNet(shape, False)
            if isinstance(shape, rhino.Mesh):
                check_count(len(shape.Faces), len(shape.Vertices))
                points = [(one.X, one.Y, one.Z) for one in shape.Vertices.ToPoint3dArray()]
                faces = [list(face[: 3 + (face[2] != face[3])]) for face in shape.Faces]
                yield placed(matrix, np.reshape(points, (-1, 3)), faces)
            elif isinstance(shape, rhino.InstanceReference):
                inner = [[getattr(shape.Xform, f"M{i}{j}") for j in range(4)] for i in range(4)]
                block = model.InstanceDefinitions.FindId(shape.ParentIdefId)
                yield from pieces(block.GetObjectIds(), matrix @ inner)
            elif isinstance(shape, rhino.Brep | rhino.Surface):
                surfaces.add(key)

    shown = [key for key, one in objects.items() if not one.Attributes.IsInstanceDefinitionObject]
    with damage_reported():
        content = joined(pieces(shown, np.eye(4)), "z", only_triangles=False)
    if surfaces and not content.faces:
        raise VenustasError(f"the file holds NURBS surfaces and no mesh; {_MESH_THEM}")
    note = f"the file's NURBS objects ({len(surfaces):,}) are left out; to use them, {_MESH_THEM}"
    return content._replace(note=note if surfaces else None)
