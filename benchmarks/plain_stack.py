"""The plain stack that speed is measured against.

Scalar Numba subdivision of the whole mesh over cached index tables, trimesh's vertex normals,
pyrender's own shading, and one Keras call for each form. Every level goes through the first level's
kernel, which runs the same loops but leaves out face_slide and face_blend.
"""

import os

import numpy as np
import trimesh
from PIL import Image

from venustas.forms.geometry.polygons import triangles_of
from venustas.forms.geometry.topology import quad_topology, refined_quads
from venustas.forms.subdivision.patches import Tags, patches_of
from venustas.forms.subdivision.refine_polygons import refine_mesh
from venustas.forms.subdivision.weighting import Weighting, weighting_of
from venustas.models.tensors import tensorflow


class PlainStack:
    def __init__(self, space, size):
        os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
        import pyrender

        self.space, self.pyrender = space, pyrender
        self.patches = patches_of(space.cage, space.boundary, space.axis)
        self.tables = [self.patches.mesh]
        for _ in range(space.low.shape[1] - 1):
            self.tables.append(quad_topology(refined_quads(self.tables[-1])))
        self.triangles = triangles_of(refined_quads(self.tables[-1]))
        self.renderer = pyrender.OffscreenRenderer(size, size)
        self.scene = pyrender.Scene(bg_color=[0, 0, 0], ambient_light=[0.2] * 3)
        pose = trimesh.transformations.translation_matrix([0, 0, 3])
        self.scene.add(pyrender.OrthographicCamera(1.05, 1.05), pose=pose)
        self.scene.add(pyrender.DirectionalLight(intensity=3), pose=pose)
        self.network = plain_network()

    def picture(self, point):
        points, weighting = self.patches.points, weighting_of(self.space.recipe(point))
        if self.space.zone_names:  # which all get the first one's weights
            weighting = Weighting(weighting.table[:, :1].copy(), np.zeros(1))
        for level, table in enumerate(self.tables):
            smooth = Tags(
                np.zeros(len(table.edge_corner)), np.zeros(points.shape[1]), np.zeros((0, 4)), 0.0
            )
            onward = weighting._replace(table=weighting.table[level:])
            points = refine_mesh(points, table, smooth, onward, self.patches.limits)
        vertices = points[:3].T / np.linalg.norm(points[:3], axis=0).max()
        mesh = trimesh.Trimesh(vertices, self.triangles, process=False)
        node = self.scene.add(self.pyrender.Mesh.from_trimesh(mesh, smooth=True))
        colours, _ = self.renderer.render(self.scene, self.pyrender.RenderFlags.SKIP_CULL_FACES)
        self.scene.remove_node(node)
        return Image.fromarray(colours).convert("L")

    def score(self, point):
        greys = np.asarray(self.picture(point).resize((64, 64), Image.Resampling.BOX), np.float32)
        return float(self.network(greys[None, ..., None])[0, 0])


def plain_network():
    """A small regularised network like the original experiment's, to be trained from scratch."""
    keras = tensorflow().keras
    layers, decay = keras.layers, keras.regularizers.L2(1e-4)
    convolutions = [
        layers.Conv2D(filters, 3, 2, "same", activation="elu", kernel_regularizer=decay)
        for filters in (16, 32, 48, 64)
    ]
    start = [keras.Input((64, 64, 1)), layers.Rescaling(1 / 64, -1.5)]
    end = [layers.Flatten(), layers.Dropout(0.3), layers.Dense(1, kernel_regularizer=decay)]
    return keras.Sequential([*start, *convolutions, *end])
