"""Three-vectors as tuples, which kernels keep in registers."""

from typing import Any

import numpy as np
from numpy import float32 as f32

from ..jit import inlined

Vector = tuple[Any, Any, Any]


@inlined
def dot(p: Vector, q: Vector) -> Any:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@inlined
def minus(p: Vector, q: Vector) -> Vector:
    return p[0] - q[0], p[1] - q[1], p[2] - q[2]


@inlined
def cross(p: Vector, q: Vector) -> Vector:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inlined
def scaled(p: Vector, factor: Any) -> Vector:
    return p[0] * factor, p[1] * factor, p[2] * factor


@inlined
def unit(p: Vector) -> Vector:
    """Of length 1, or zero for the zero vector."""
    return scaled(p, f32(1) / np.sqrt(dot(p, p) + f32(1e-36)))


@inlined
def mix(a: Any, p: Vector, b: Any, q: Vector, c: Any, r: Vector) -> Vector:
    """a·p + b·q + c·r."""
    return (
        a * p[0] + b * q[0] + c * r[0],
        a * p[1] + b * q[1] + c * r[1],
        a * p[2] + b * q[2] + c * r[2],
    )
