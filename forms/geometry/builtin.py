"""The built-in cages. Recipes name them, so their vertices and faces never change."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, product

import numpy as np

from ..errors import VenustasError
from .cage import Cage
from .element import Shape
from .revolution import revolved

PHI = (1 + 5**0.5) / 2


def _signed_cycles(x: float, y: float, z: float) -> list[tuple[float, ...]]:
    """Every cyclic permutation of (±x, ±y, ±z)."""
    signed = set(product((-x, x), (-y, y), (-z, z)))
    return sorted({point[k:] + point[:k] for point in signed for k in range(3)})


def _convex(points: Sequence[Sequence[float]]) -> Shape:
    """The faces of a regular solid that is centred on the origin."""
    xyz = np.array(points, float)
    faces: dict[tuple[int, ...], list[int]] = {}
    for a, b, c in combinations(xyz, 3):
        normal = np.cross(b - a, c - a)
        normal *= np.sign(normal @ a)
        height = (xyz - a) @ normal
        if normal.any() and height.max() < 1e-9:
            on = np.flatnonzero(height > -1e-9)
            spokes = xyz[on] - xyz[on].mean(axis=0)
            sideways = np.cross(normal / np.linalg.norm(normal), spokes[0])
            angle = (np.arctan2(spokes @ sideways, spokes @ spokes[0]) + 1e-6) % (2 * np.pi)
            faces[tuple(on)] = on[np.argsort(angle)].tolist()
    return points, [faces[key] for key in sorted(faces)]


def _column() -> Shape:
    profile = [(1.3, 0), (1.15, 1.4), (0.95, 3.8), (0.9, 6.4), (0.85, 8.8), (1.2, 10.8), (1.3, 12)]
    return revolved(profile, 4, closed=False)


def _torus() -> Shape:
    return revolved([(2.6, -0.65), (2.6, 0.65), (1.3, 0.65), (1.3, -0.65)], 6, closed=True)


def _panel() -> Shape:
    """A square on the wall y = 0, facing -y, with a raised middle."""
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    points = [(size * x, y, size * z) for size, y in ((1, 0), (0.45, -0.3)) for x, z in corners]
    return points, [[k, (k + 1) % 4, (k + 1) % 4 + 4, k + 4] for k in range(4)] + [[4, 5, 6, 7]]


_SHAPES: dict[str, Callable[[], Shape]] = {
    "cube": lambda: _convex(_signed_cycles(1, 1, 1)),
    "tetrahedron": lambda: _convex([p for p in _signed_cycles(1, 1, 1) if np.prod(p) > 0]),
    "octahedron": lambda: _convex(_signed_cycles(1, 0, 0)),
    "dodecahedron": lambda: _convex(_signed_cycles(1, 1, 1) + _signed_cycles(0, 1 / PHI, PHI)),
    "icosahedron": lambda: _convex(_signed_cycles(0, 1, PHI)),
    "column": _column,
    "torus": _torus,
    "panel": _panel,
}
CAGE_NAMES = tuple(_SHAPES)


@cache
def builtin_cage(name: str) -> Cage:
    """The built-in cage of that name."""
    if name not in _SHAPES:
        raise VenustasError(f"unknown cage {name!r}; the built-in ones are {', '.join(CAGE_NAMES)}")
    cage = Cage.checked(*_SHAPES[name]())
    return Cage(cage.vertices, cage.faces, name=name)
