"""Three-vectors as tuples of numbers or of lanes, which kernels keep in registers."""

from typing import Any

import numpy as np
from numpy import float32 as f32

from ..jit import inlined
from ..lanes import load

Vector = tuple[Any, Any, Any]


@inlined
def vectors_at(planes: Any, size: int, at: int) -> Vector:
    """Lanes of points, from there on in a flattened array whose x, y and z lie `size` apart."""
    return load(planes, at), load(planes, at + size), load(planes, at + 2 * size)


@inlined
def dot(p: Vector, q: Vector) -> Any:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@inlined
def plus(p: Vector, q: Vector) -> Vector:
    return p[0] + q[0], p[1] + q[1], p[2] + q[2]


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


@inlined
def transform_of(transforms: Any, k: Any) -> tuple[Vector, Vector, Vector, Vector]:
    """One of (n, 3, 4) transforms, as its matrix's rows and its shift."""
    m = transforms
    return (
        (m[k, 0, 0], m[k, 0, 1], m[k, 0, 2]),
        (m[k, 1, 0], m[k, 1, 1], m[k, 1, 2]),
        (m[k, 2, 0], m[k, 2, 1], m[k, 2, 2]),
        (m[k, 0, 3], m[k, 1, 3], m[k, 2, 3]),
    )


@inlined
def transformed(transform: tuple[Vector, Vector, Vector, Vector], p: Vector) -> Vector:
    x, y, z, shift = transform
    return dot(x, p) + shift[0], dot(y, p) + shift[1], dot(z, p) + shift[2]
