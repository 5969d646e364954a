"""The solid's kernels against slow twins from SciPy, trimesh and the IPC Toolkit."""

import ipctk
import numpy as np
import pytest
import trimesh
from scipy import ndimage
from skimage.measure import marching_cubes

from venustas.forms.solid import threads
from venustas.forms.solid.distance import add_triangles, in_depths
from venustas.forms.solid.erosion import terraces_of
from venustas.forms.solid.marching import triangles_in
from venustas.forms.solid.meshing import mesh_of
from venustas.forms.solid.regions import bodies_of
from venustas.forms.solid.self_intersections import crossing_makers
from venustas.forms.solid.voxels import INSIDE, OUTSIDE, UNIT, Voxels
from venustas.forms.solid.well_composed import make_well_composed


def blobs(seed, blur, shape=(22, 25, 31), level=0.0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur)
    values = np.clip((noise / noise.std() + level) * UNIT, INSIDE, OUTSIDE).astype(np.int8)
    return np.pad(values, 2, constant_values=OUTSIDE)


def crosses(points, faces):
    edges = trimesh.Trimesh(points, faces, process=False).edges_unique
    return ipctk.has_intersections(ipctk.CollisionMesh(points, edges, faces), points)


def test_the_field_is_the_distance_to_the_nearest_triangle():
    points = np.random.default_rng(0).uniform(-3, 18, (15, 3))
    faces = np.arange(15, dtype=np.int32).reshape(-1, 3)
    field = np.full((14, 15, 16), OUTSIDE, np.int8)
    add_triangles(field, points, faces, 0.87, 2)
    grid = np.argwhere(field < 127).astype(float)
    nearest = [
        trimesh.triangles.closest_point(np.tile(points[face], (len(grid), 1, 1)), grid)
        for face in faces
    ]
    distances = np.linalg.norm(nearest - grid, axis=2).min(axis=0)
    assert np.array_equal(field.ravel(), np.minimum(np.floor((distances - 0.87) * UNIT), OUTSIDE))


@pytest.mark.parametrize("limit", [3, 20])
def test_depths_are_exact_up_to_their_limit(limit):
    field = blobs(0, 4, level=-0.5)
    exact = np.rint(ndimage.distance_transform_edt(field < 0) ** 2)
    assert exact.max() > 3**2
    depths = np.concatenate(in_depths(lambda _, stack: stack, field, limit, 2))
    assert np.array_equal(depths, np.minimum(exact, limit**2))


def test_erosions_are_scipys(monkeypatch):
    monkeypatch.setattr(threads, "_STACK", 5000)
    field, steps = blobs(3, 3, (30, 40, 50)), np.array([1, 2, 5, 9])
    depths, terraces = ndimage.distance_transform_edt(field < 0), terraces_of(field, steps, 20, 3)
    for step, squared in enumerate(steps):
        labels, count = ndimage.label(np.rint(depths**2) >= squared)
        eroded, peaks = terraces.eroded(step)
        assert count > 1 and np.array_equal(eroded.volumes, np.bincount(labels.ravel())[1:])
        assert np.array_equal(eroded.label_at(np.flatnonzero(labels)) + 1, labels[labels > 0])
        assert peaks == pytest.approx(ndimage.maximum(depths, labels, range(1, count + 1)))


def test_the_gap_between_two_regions_is_the_least():
    field = blobs(5, 1.5, level=1.2)
    (labels, count), bodies = ndimage.label(field < 0), bodies_of(field)
    to_first = ndimage.distance_transform_edt(labels != 1)
    assert count > 5
    for body in range(1, count):
        here, there = bodies.gap_between(body, 0)
        assert (labels[*here], labels[*there]) == (body + 1, 1)
        least = to_first[*bodies.run_ends(bodies.labels == body).T].min()
        assert np.linalg.norm(here - there) == pytest.approx(least)


def test_known_blocks_give_the_same_mesh_after_a_change():
    field, known = blobs(6, 2, (8, 8, 110)), {}
    voxels = Voxels(field, np.zeros(3, bool), np.zeros(3), 1.0)
    for _ in range(2):
        make_well_composed(field)
        again, fresh = mesh_of(voxels, 1, known), mesh_of(voxels, 1)
        assert all(map(np.array_equal, again, fresh))
        field[4:8, 4:8, 4:12] = INSIDE
    assert len(known) == 3  # of two blocks, one was meshed twice


def test_triangles_are_scikit_images():
    field = blobs(4, 0.8)
    make_well_composed(field)
    levels = field + np.where(field < 0, -1.0, 2.0)
    their_points, their_faces, _, _ = marching_cubes(levels, 0.0, method="lorensen")
    points, faces = triangles_in(field)
    assert len(points) == len(their_points)
    assert np.allclose(points[faces], their_points[their_faces], rtol=0, atol=1e-5)


def test_regions_are_scipys():
    field = blobs(1, 0.7, level=0.8)[2:-2, 2:-2, 2:-2].copy()
    (labels, count), bodies = ndimage.label(field < 0), bodies_of(field)
    assert len(bodies.volumes) == count > 50
    assert np.array_equal(bodies.label_at(np.flatnonzero(field < 0)) + 1, labels[field < 0])


@pytest.mark.parametrize("shared", [0, 1])
def test_triangles_cross_when_the_oracle_says_so(shared):
    rng, found = np.random.default_rng(shared), []
    faces = np.int32([[0, 1, 2, -1, -1], [0 if shared else 5, 3, 4, 3, -1]])
    for _ in range(300):
        points = rng.uniform(0, 50, (6 - shared, 3))
        found.append(crossing_makers(points, faces, 1)[3])
        assert found[-1] == crosses(points, faces[:, :3])
    assert 20 < sum(found) < 280


@pytest.mark.parametrize(("blur", "level"), [(0.1, 0.8), (0.8, 0.5), (1.5, 0.0)])
def test_even_noise_is_meshed_without_a_fault(blur, level):
    """The first two make collapses that cross, which must be undone."""
    field = blobs(2, blur, (16, 16, 110), level)  # longer than a block
    make_well_composed(field)
    points, faces = mesh_of(Voxels(field, np.zeros(3, bool), np.zeros(3), 1.0), 1)
    mesh = trimesh.Trimesh(points, faces, process=False)
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.volume > 0
    assert mesh.body_count == ndimage.label(field < 0)[1]
    assert not crosses(points, faces)
