"""A solid's picture, with the camera, the framing and the light of its form's picture."""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray
from PIL import Image

from ..geometry.polygons import FaceArray, Points
from ..geometry.vectors import Vector, dot, mix, unit
from ..jit import inlined, kernel
from ..rendering.rasteriser import samples_between, triangle_depth
from ..rendering.render import SAMPLES
from ..rendering.samples import Planes
from ..rendering.shading import shade
from ..rendering.shot import shot_of
from ..rendering.view import Light, View
from ..subdivision.surface import surface_of
from .solid import Solid
from .triangles import area_vector, at

_CREASE = 0.8  # the cosine beyond which a corner takes its own triangle's normal


def solid_picture(solid: Solid, view: View) -> NDArray[np.uint8]:
    points, light = in_picture(solid, view, solid.vertices)
    return drawn(points, solid.faces, view, light)[0]


def in_picture(solid: Solid, view: View, points: NDArray[Any]) -> tuple[Points, Light]:
    """Points of the solid as columns, rows and depths of samples; and the picture's light."""
    cage, rows, columns = solid.recipe.cage, view.height * SAMPLES, view.width * SAMPLES
    shot = shot_of(surface_of(solid.recipe), view, rows, columns, alone=True)
    framing = shot.transforms[0]
    camera = view.axes(cage.up) * np.linalg.norm(framing[0, :3]) / cage.radius
    turn = camera @ np.linalg.inv(solid.placement[:, :3])
    seen = points @ turn.T
    seen += framing[:, 3] - camera @ cage.centre - turn @ solid.placement[:, 3]
    return seen, shot.light


def drawn(
    points: Points, faces: FaceArray, view: View, light: Light
) -> tuple[NDArray[np.uint8], Planes]:
    """The picture of a closed mesh that lies among the samples, and each sample's depth."""
    planes = _planes(points, faces, view.height * SAMPLES, view.width * SAMPLES)
    picture = Image.fromarray(shade(planes, light))
    greys = np.asarray(picture.resize((view.width, view.height), Image.Resampling.BILINEAR))
    return greys, planes[0]


@kernel
def _planes(points: Points, faces: FaceArray, rows: int, columns: int) -> Planes:
    """Each sample's depth and smooth normal. The camera's axes are left-handed.

    Neighbours compute a shared edge's function from the same points, so no sample falls between.
    """
    normals = np.zeros_like(points)
    for face in range(len(faces)):
        i, j, k = at(faces, face)
        vector = area_vector(at(points, i), at(points, k), at(points, j))
        for axis in range(3):
            for vertex in (i, j, k):
                normals[vertex, axis] += vector[axis]
    planes = np.zeros((4, rows, columns), f32)
    for face in range(len(faces)):
        i, j, k = at(faces, face)
        a, b, c = at(points, i), at(points, j), at(points, k)
        flat = unit(area_vector(a, c, b))
        if flat[2] <= 0:
            continue
        na, nb = _smoothed(at(normals, i), flat), _smoothed(at(normals, j), flat)
        nc = _smoothed(at(normals, k), flat)
        left, right = samples_between(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), columns)
        top, bottom = samples_between(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), rows)
        for row in range(top, bottom):
            for column in range(left, right):
                p = (column, row, 0.0)
                u, v, w = area_vector(p, b, c)[2], area_vector(p, c, a)[2], area_vector(p, a, b)[2]
                z = triangle_depth(u, v, w, a[2], b[2], c[2])
                if z > (planes[0, row, column] if planes[3, row, column] > 0 else -np.inf):
                    x, y, toward = unit(mix(-u, na, -v, nb, -w, nc))
                    planes[0, row, column], planes[1, row, column] = z, x
                    planes[2, row, column], planes[3, row, column] = y, max(toward, 1e-3)
    return planes


@inlined
def _smoothed(normal: Vector, flat: Vector) -> Vector:
    return unit(normal) if dot(unit(normal), flat) > _CREASE else flat
