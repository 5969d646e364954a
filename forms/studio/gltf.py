"""A GLB that is small enough to send, with a material, and its shadows baked into its colours."""

from collections.abc import Mapping

import fast_simplification
import numpy as np
import trimesh

from ..geometry.cage import Z_UP_FROM_Y
from ..geometry.polygons import Points
from .materials import Material, mottle_of
from .models import Model
from .occlusion import openness

_TRIANGLE_BYTES = 27  # its indices, and half a vertex's place, normal and colour
_DARKEST = 0.25  # of its colour, that a closed crevice keeps


def small_glb(models: Mapping[str, tuple[Model, Points]], material: Material, most: float) -> bytes:
    """Of at most that many bytes. Each model is in metres, and comes with its place."""
    triangles = most / _TRIANGLE_BYTES / len(models)
    for _ in range(3):  # openwork has more vertices to a triangle, and so takes a second try
        scene = trimesh.Scene()
        for name, (model, place) in models.items():
            placement = np.eye(4)
            placement[:3] = Z_UP_FROM_Y.T @ np.column_stack([np.eye(3), place])
            scene.add_geometry(
                _baked(model, material, int(triangles)), name, name, transform=placement
            )
        content = bytes(scene.export(file_type="glb", include_normals=True))
        if len(content) <= most:
            break
        triangles *= 0.95 * most / len(content)
    return content


def _baked(model: Model, material: Material, triangles: int) -> trimesh.Trimesh:
    light, size = model, float(model.sides.max())
    if len(model.faces) > triangles:
        # The library's thresholds are absolute, and suit a form of about ten units.
        points, faces = fast_simplification.simplify(
            model.points * (10 / size), model.faces, target_count=triangles
        )
        light = Model((points * size / 10).astype(np.float32), faces.astype(np.int32))
    opened = openness(model, light, 96)
    colours = material.colours_at(opened, mottle_of(light.points))
    # The file keeps a colour in bytes, so the material's brightest goes into its factor.
    colours *= (_DARKEST + (1 - _DARKEST) * opened)[:, None]
    brightest = colours.max(axis=0)
    shades = np.column_stack([colours / brightest, np.ones(len(colours))])
    surface = trimesh.visual.material.PBRMaterial(
        baseColorFactor=[*brightest.tolist(), 1.0],
        metallicFactor=material.metallic,
        roughnessFactor=material.roughness,
        doubleSided=True,
    )
    mesh = trimesh.Trimesh(light.points, light.faces, vertex_normals=light.normals, process=False)
    mesh.visual = trimesh.visual.TextureVisuals(material=surface)
    mesh.visual.vertex_attributes["color"] = np.rint(255 * shades).astype(np.uint8)
    return mesh
