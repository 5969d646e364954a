"""Walls measured on a mesh by ray casting, with code that shares nothing with the product's."""

import numpy as np
import trimesh
from scipy.spatial import KDTree


def first_hits(mesh, starts, directions, reach):
    """How far each ray goes to a triangle (Möller and Trumbore), and which; infinite for none."""
    corners, centres = mesh.triangles, mesh.triangles_center
    origin, first, second = corners[:, 0], *(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)
    radius = np.linalg.norm(corners - centres[:, None], axis=2).max() + reach / 2
    tree, lengths, hits = KDTree(centres), [], []
    for start, direction in zip(starts, directions, strict=True):
        near = np.array([0, *tree.query_ball_point(start + direction * reach / 2, radius)])
        offset = start - origin[near]
        p, q = np.cross(direction, second[near]), np.cross(offset, first[near])
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v, t = [(offset * p).sum(1), q @ direction, (second[near] * q).sum(1)] / (
                first[near] * p
            ).sum(1)
            t[~((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (t > 1e-6) & (t < reach))] = (
                np.inf
            )
        lengths.append(t.min())
        hits.append(near[t.argmin()])
    return np.array(lengths), np.array(hits)


def wall_thicknesses(mesh, reach, count=400):
    """From random points straight inward, to a face within 30° of parallel; else infinite."""
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=0)
    inward = -mesh.face_normals[faces]
    lengths, hits = first_hits(mesh, points, inward, reach)
    return np.where((mesh.face_normals[hits] * inward).sum(axis=1) > 0.87, lengths, np.inf)


def walls_around_core(mesh, core, count=400):
    """The material met on going outward from the core at random heights; zero where it is open."""
    rng = np.random.default_rng(0)
    angles, heights = rng.uniform(0, 2 * np.pi, count), rng.uniform(0.02, 0.98, count)
    outward = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
    starts = 0.45 * core * outward + np.outer(heights, [0, 0, mesh.extents[2]])
    gaps, _ = first_hits(mesh, starts, outward, 0.1 * core)
    walls, is_closed = np.zeros(count), np.isfinite(gaps)
    inner = starts[is_closed] + gaps[is_closed, None] * outward[is_closed]
    walls[is_closed] = first_hits(mesh, inner, outward[is_closed], core / 4)[0]
    return walls
