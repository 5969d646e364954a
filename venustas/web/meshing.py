"""A form's mesh as the 3D view reads it."""

import numpy as np
from fastapi.responses import Response

from ..forms.geometry.cage import Z_UP_FROM_Y
from ..forms.recipes.recipe import Recipe
from ..forms.subdivision.mesh import subdivide

_MOST_QUADS = 1_700_000  # which a laptop's graphics still turn smoothly


def mesh_response(recipe: Recipe) -> Response:
    """Two counts, the points and the quads, all of four bytes and little-endian.

    The points have z up, and lie about the middle of their box, within a distance of 1.
    """
    cage = recipe.cage
    mesh = subdivide(recipe.with_levels(cage.levels_within(_MOST_QUADS, recipe.levels)))
    # Each axis in a row of its own, along which NumPy is many times quicker.
    points = np.ascontiguousarray(mesh.vertices.T)
    points -= (points.min(axis=1) + points.max(axis=1))[:, None] / 2
    points /= max(np.sqrt(np.square(points).sum(axis=0).max()), 1e-30)
    if cage.up == "y":
        points = Z_UP_FROM_Y @ points
    counts = np.array([len(mesh.vertices), len(mesh.faces)], "<u4")
    parts = counts, points.T.astype("<f4"), mesh.faces.astype("<u4")
    return Response(
        b"".join(part.tobytes() for part in parts), media_type="application/octet-stream"
    )
