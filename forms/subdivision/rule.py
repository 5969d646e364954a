"""The weighted Catmull-Clark rule, written once for every loop that applies it. See docs/method.md.

Each function gives one coordinate of one new point. Arrays of points are stored by channel (all x,
then all y, then all z), so that lanes can hold them. weighting.py supplies the weights.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..geometry.vectors import Vector, cross, dot
from ..jit import inlined, kernel
from .patches import Limits

Array = NDArray[Any]


# Constants are float32 so that the grids' loops stay in float32.


@inlined
def scaled_normal(c: Vector, s: Any) -> Vector:
    """Of length s along c, fading to zero as the face collapses."""
    length = np.sqrt(dot(c, c))
    scale = s / (length + f32(0.001) * s * s + f32(1e-30))
    return c[0] * scale, c[1] * scale, c[2] * scale


@inlined
def quad_normal(p: Vector, q: Vector) -> Vector:
    """The scaled normal of a quad with diagonals p and q."""
    return scaled_normal(cross(p, q), f32(0.5) * np.sqrt(dot(p, p) + dot(q, q)))


@inlined
def face_point(mean: Any, v: Any, c: Any, normal: Any, wf: Any, w3: Any, w4: Any) -> Any:
    """From the corners' mean, and the corners made as vertex point and as face point."""
    slide = (f32(1) + w4) * w3 * (v - c) * f32(0.25)
    blend = w4 * ((v + c) * f32(0.5) - mean)
    return mean + slide + blend + wf * normal


@inlined
def edge_point(faces: Any, midpoint: Any, normal: Any, we: Any, w1: Any) -> Any:
    """From the means of the two face points, the two ends and the two normals."""
    return midpoint + (f32(1) + w1) * f32(0.5) * (faces - midpoint) + we * normal


@inlined
def vertex_point(faces: Any, edges: Any, p: Any, normal: Any, n: Any, wp: Any, w2: Any) -> Any:
    """From the means of the n face points, edge midpoints and normals around p."""
    return p + ((f32(1) + w2) * (faces - p) + (f32(2) - w2) * (edges - p)) / n + wp * normal


@inlined
def boundary_point(p: Any, neighbours: Any, share: Any) -> Any:
    """From the sum of p's two neighbours along the boundary, each with that share (1/8 or 0)."""
    return p + share * (neighbours - p - p)


@kernel
def confine(points: Array, count: int, channels: int, size: int, limits: Limits) -> None:
    """Draw points that lie beyond a boundary plane straight toward the middle, onto it.

    `points` is (count, channels, size), flattened.
    """
    planes, squeeze = limits.planes, limits.squeeze
    for number in range(count if len(planes) else 0):
        for k in range(number * channels * size, (number * channels + 1) * size):
            p, reach = (points[k], points[k + size], points[k + 2 * size]), 1.0
            for q in range(len(planes)):
                reach = max(reach, dot((planes[q, 0], planes[q, 1], planes[q, 2]), p))
            for c in range(3 if reach > 1 else 0):
                way = dot((squeeze[c, 0], squeeze[c, 1], squeeze[c, 2]), p)
                points[k + c * size] -= (1 - 1 / reach) * way
