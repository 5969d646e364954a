"""Triangles and spans, for kernels that hold points as tuples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import Points
from ..geometry.vectors import Vector, cross, minus
from ..jit import inlined


@inlined
def at(rows: NDArray[Any], k: Any) -> Vector:
    """Row k of an (n, 3) array. An unsigned index spares Numba the check for negative ones."""
    row = np.uint64(k)
    return rows[row, 0], rows[row, 1], rows[row, 2]


@inlined
def corners(points: Points, face: Vector) -> Vector:
    return at(points, face[0]), at(points, face[1]), at(points, face[2])


@inlined
def area_vector(a: Vector, b: Vector, c: Vector) -> Vector:
    """A triangle's normal, as long as twice its area."""
    return cross(minus(b, a), minus(c, a))


@inlined
def clipped(span: tuple[Any, Any], start: Any, rate: Any) -> tuple[Any, Any]:
    """The part of a span of t in which start + rate·t ≥ 0. It is empty if its ends have crossed."""
    low, high = span
    if rate > 1e-12:
        return max(low, -start / rate), high
    if rate < -1e-12:
        return low, min(high, -start / rate)
    return low, high if start >= 0 else -1e30
