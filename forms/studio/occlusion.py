"""How open to the light each point of a surface is, from depth maps all around it."""

import numpy as np

from .models import Floats, Model

_SPLATS = 60_000, 1_200_000  # the fewest and the most points that stand for the surface
_PER_PIXEL = 5  # of those, in a depth map: with fewer, light leaks between them
_LIFT = 1.5  # pixels off the surface, so that it does not shade itself


def openness(model: Model, at: Model, directions: int) -> Floats:
    """For each point of `at`, which follows `model`: 1 on a ridge, and 0 deep in a crevice.

    It is the share of even daylight that reaches the point, on whichever side gets more.
    """
    splats, area = _scattered(model, int(np.clip(2 * len(at.points), *_SPLATS)))
    pixel = np.float32(max(np.sqrt(area * _PER_PIXEL / len(splats)), model.sides.max() / 2000))
    splats, points = ((one / pixel).T.copy() for one in (splats, at.points))
    normals, light = at.normals.T.copy(), np.zeros((2, len(at.points)), np.float32)
    for frame in _frames(directions):
        seen, facing = frame @ splats, frame[2] @ normals
        low = seen.min(axis=1, keepdims=True)
        x, y = (seen[:2] - low[:2]).astype(np.int32)
        rows, columns = int(x.max()) + 1, int(y.max()) + 1
        # One map serves the direction and its opposite.
        cells = x * columns + y
        for way in (1, -1):
            nearest = np.full(rows * columns, -np.inf, np.float32)
            np.maximum.at(nearest, cells, way * seen[2])
            u, v, depth = frame @ (points + normals * np.copysign(np.float32(_LIFT), way * facing))
            u = (u - low[0]).astype(np.int32).clip(0, rows - 1)
            v = (v - low[1]).astype(np.int32).clip(0, columns - 1)
            lit = way * facing * (way * depth + 0.5 >= nearest.take(u * columns + v))
            light[0] += np.maximum(lit, 0)
            light[1] -= np.minimum(lit, 0)
    return np.asarray(np.minimum(light.max(axis=0) * 4 / directions, 1))


def _scattered(model: Model, count: int) -> tuple[Floats, float]:
    """Points spread evenly over the surface, and its area."""
    areas = np.linalg.norm(model.areas, axis=1).cumsum(dtype=np.float64) / 2
    faces = model.faces[np.searchsorted(areas, (np.arange(count) + 0.5) * areas[-1] / count)]
    shares = np.random.default_rng(0).dirichlet(np.ones(3), count).astype(np.float32)
    return np.einsum("nk,nkc->nc", shares, model.points[faces]), float(areas[-1])


def _frames(directions: int) -> Floats:
    """(directions / 2, 3, 3) cameras on a Fibonacci spiral over the upper half of the sky."""
    steps = np.arange(directions // 2) + 0.5
    z, angle = steps / len(steps), np.pi * (3 - np.sqrt(5)) * steps
    across = np.column_stack([-np.sin(angle), np.cos(angle), 0 * z])
    radius = np.sqrt(1 - z * z)
    toward = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])
    return np.stack([across, np.cross(toward, across), toward], axis=1).astype(np.float32)
