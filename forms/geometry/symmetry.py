"""The rotations and reflections that map a cage onto itself. The rule keeps all of them."""

import numpy as np
from numpy.typing import NDArray

from .topology import Indices, Topology

# In cage radii. Extrusion magnifies a cage's flaws, so this is far below a recipe's 1e-4.
TOLERANCE = 2e-6
MAX_TRIES = 2000  # candidate corners, each of which costs a pass over the cage
# Nearness along one oblique direction pairs up points without a search tree.
_OBLIQUE = np.array([0.5773021, 0.3312843, 0.7463073])

Symmetry = tuple[NDArray[np.float64], Indices]


def symmetries(points: NDArray[np.float64], mesh: Topology) -> list[Symmetry]:
    """Each symmetry's matrix and the corner that it takes each corner to, the identity first.

    `points` is (n, 3 or more), centred; columns after the third must be kept by the symmetry.
    A cage with more than MAX_TRIES like corners may get a subset, which is only slower.
    """
    here = points[mesh.corner_vertex, :3]
    ahead, behind = here[mesh.following] - here, here[mesh.preceding] - here
    normal = np.cross(ahead, behind)
    base = int(np.argmax(np.linalg.norm(normal, axis=1)))
    found: list[Symmetry] = [(np.eye(3), np.arange(len(here)))]
    if np.linalg.norm(normal[base]) < TOLERANCE:
        return found

    # A symmetry is fixed by the corner that it takes `base` to, and by whether it mirrors.
    inverse = np.linalg.inv(_frame(ahead[base], behind[base], normal[base]))
    lengths = np.linalg.norm([here, ahead, behind], axis=2)
    for mirrored, (first, second) in enumerate([(ahead, behind), (behind, ahead)]):
        mismatch = np.abs(lengths[[0, 1 + mirrored, 2 - mirrored]] - lengths[:, [base]]).max(axis=0)
        alike = (mismatch < 2 * TOLERANCE) & normal.any(axis=1)
        for corner in np.flatnonzero(alike)[:MAX_TRIES]:
            if corner == base and not mirrored:
                continue
            matrix = _frame(first[corner], second[corner], normal[corner]) @ inverse
            symmetry = _confirmed(matrix, points, mesh)
            if symmetry is not None:
                found.append(symmetry)
    return found


def _frame(*directions: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.stack([direction / np.linalg.norm(direction) for direction in directions], axis=1)


def _confirmed(
    guess: NDArray[np.float64], points: NDArray[np.float64], mesh: Topology
) -> Symmetry | None:
    """The exact symmetry near `guess`, if it takes vertices to vertices and faces to faces."""
    xyz = points[:, :3]
    image = np.empty(len(points), np.int64)
    image[np.argsort(xyz @ guess.T @ _OBLIQUE)] = np.argsort(xyz @ _OBLIQUE)
    # Orthogonal Procrustes. The guess, weighted faintly, decides the fit where the cage is flat.
    left, _, right = np.linalg.svd(xyz[image].T @ xyz + 1e-6 * guess)
    matrix = left @ right
    moved = np.hstack([xyz @ matrix.T, points[:, 3:]])
    if np.abs(moved - points[image]).max() > TOLERANCE:
        return None

    # A reflection keeps the outside out, so it reverses each face's order of corners.
    step = mesh.preceding if np.linalg.det(matrix) < 0 else mesh.following
    vertex = mesh.corner_vertex
    have = vertex * len(points) + vertex[step]
    want = image[vertex] * len(points) + image[vertex[mesh.following]]
    order = np.argsort(have)
    corner = order[np.searchsorted(have, want, sorter=order) % len(have)]
    if (have[corner] != want).any() or (corner[mesh.following] != step[corner]).any():
        return None
    return matrix, corner
