"""Shells, and the solids of elements, measured on their meshes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from awkward import CAGES
from elements import forms_of
from mesh_walls import first_hits, wall_thicknesses
from revolved import DRUM, plain

from venustas import Recipe, VenustasError
from venustas.forms.geometry.cage import Cage
from venustas.forms.solid import SolidOptions, estimated_measures, make_solid
from venustas.forms.solid.sizing import rough_size


def made(recipe, **options):
    solid = make_solid(recipe, SolidOptions(**options), threads=1)
    mesh = trimesh.Trimesh(solid.vertices, solid.faces, process=False)
    assert mesh.is_watertight and mesh.body_count == 1
    return mesh, solid.report


def flat_area(mesh, height):
    return mesh.area_faces[np.abs(mesh.triangles[..., 2] - height).max(axis=1) < 0.2].sum()


def down_the_axis(mesh):
    """The height of what a ray from above meets first."""
    start = np.array([[0.3, 0.2, 1000.0]])
    return 1000 - first_hits(mesh, start, np.array([[0, 0, -1.0]]), 2000)[0][0]


def test_a_vase_is_an_even_shell_with_a_flat_floor_and_holds_water():
    (recipe,) = forms_of("vase", levels=4, wild=0.2, height=100)
    mesh, report = made(replace(recipe, ornament=None), detail=0.7)
    assert (report.shell_mm, report.warnings) == (2, ())
    assert mesh.extents[2] == pytest.approx(100, abs=0.1) and mesh.euler_number == 2
    assert np.hypot(*mesh.vertices[:, :2].T).max() < recipe.cage.element.diameter / 2
    assert down_the_axis(mesh) == pytest.approx(2, abs=0.1) and flat_area(mesh, 0) > np.pi * 13**2
    walls = wall_thicknesses(mesh, 4, 60)
    assert np.percentile(walls[np.isfinite(walls)], [5, 90]) == pytest.approx([2, 2], abs=0.2)
    assert 0.5 < report.capacity_mm3 / mesh.convex_hull.volume < 0.9
    assert report.weight_kg["plastic"] == pytest.approx(mesh.volume * 1.2e-6, rel=1e-3)
    assert rough_size(replace(recipe, ornament=None)).volume == pytest.approx(mesh.volume, rel=0.1)


def test_a_shade_is_open_at_both_ends_and_in_its_openwork():
    (recipe,) = forms_of("shade", levels=5, height=100, sides=6)
    mesh, report = made(recipe, detail=0.9)
    assert np.isinf(down_the_axis(mesh)) and mesh.euler_number < -20 and report.capacity_mm3 is None


def test_a_pierced_vase_is_known_to_leak():
    (recipe,) = forms_of("vase", levels=5, wild=0.1, height=100, sides=4)
    holes = {"openwork": 0.8, "openwork_level": 1, "openwork_calm": 0}
    mesh, report = made(replace(recipe, ornament=[{}, holes, {}]), detail=0.9)
    assert down_the_axis(mesh) < 3 and report.capacity_mm3 < 0.15 * mesh.convex_hull.volume


def test_an_open_cage_is_capped_with_a_word_and_shelled_on_request():
    block, report = made(DRUM, detail=1, min_wall=2)
    assert any("2 openings were closed" in one and "--shell" in one for one in report.warnings)
    cup, report = made(DRUM, detail=1, shell=3)
    assert down_the_axis(block) > 59 and down_the_axis(cup) == pytest.approx(3, abs=0.2)
    inner = np.hypot(
        *cup.vertices[(cup.vertices[:, 2] > 10) & (cup.vertices[:, 2] < 50), :2].T
    ).min()
    assert report.capacity_mm3 == pytest.approx(np.pi * inner**2 * 55, rel=0.06)


def test_a_bowl_gets_a_flat_bottom_and_a_dome_stays_open():
    cube = CAGES["cube"]
    faces = [face for face in cube.faces if cube.vertices[list(face), 2].min() < 1]
    bowl, report = made(plain(Cage.checked(cube.vertices, faces)), size=60, detail=1, shell=3)
    assert flat_area(bowl, 0) > 150 and down_the_axis(bowl) < 3.3 and report.capacity_mm3 > 30e3
    dome, report = made(
        plain(Cage.checked(-cube.vertices, [f[::-1] for f in faces])), size=60, detail=1, shell=3
    )
    assert report.capacity_mm3 is None and dome.volume < 0.3 * dome.convex_hull.volume


def test_a_pointed_bowl_is_pressed_until_it_stands():
    cube = CAGES["cube"]
    faces = [face for face in cube.faces if cube.vertices[list(face), 2].min() < 1]
    tapered = cube.vertices * np.where(cube.vertices[:, 2:] < 0, [0.3, 0.3, 1], 1)
    bowl, report = made(plain(Cage.checked(tapered, faces)), size=60, detail=1, shell=2)
    foot = bowl.vertices[bowl.vertices[:, 2] < 0.2]
    assert np.ptp(foot[:, 0]) > 0.3 * bowl.extents[0] and report.capacity_mm3 > 30e3


def test_a_weak_shell_is_advised_to_be_thicker():
    lamp = Recipe.load(Path(__file__).parents[3] / "data/recipes/lamp.json").with_levels(6)
    _, report = made(lamp, size=60, detail=0.7, shell=2)
    assert report.weak_necks and "ask for a thicker shell" in report.warnings[0]


def test_a_castable_tile_is_not_hollowed():
    (recipe,) = forms_of("tile", castable=True)
    with pytest.raises(VenustasError, match="no cavity; leave hollow out"):
        made(recipe, detail=1, hollow=3)


def test_a_ring_gets_no_bore_that_its_solid_could_not_have():
    ring = {"profile": [(100, 0, "body"), (100, 20, "body")], "diameter": 200}
    with pytest.raises(VenustasError, match="bore must be from 0 to 98 mm"):
        forms_of("turning", bore=140, **ring)
    for kind, bore in (("turning", 98), ("shade", 140)):
        assert rough_size(forms_of(kind, bore=bore, **ring)[0]).volume > 0


def test_a_column_is_drilled_to_its_bore_and_bears_flat():
    (recipe,) = forms_of("column", height=2700, diameter=500, bore=160)
    mesh, _ = made(recipe, size=270, detail=0.8)
    radii = np.hypot(*mesh.vertices[:, :2].T)
    assert 2 * radii.min() == pytest.approx(16, abs=0.2) and 49 < 2 * radii.max() < 50.05
    assert mesh.extents[2] == pytest.approx(270, abs=0.05)
    assert min(flat_area(mesh, 0), flat_area(mesh, 270)) > 0.9 * (2**0.5 * 2 * 25**2 - np.pi * 64)
    assert rough_size(recipe).volume / 1000 == pytest.approx(mesh.volume, rel=0.15)
    assert estimated_measures(recipe, 2700).volume_mm3 == pytest.approx(
        rough_size(recipe).volume, rel=0.15
    )


@pytest.mark.parametrize("sides", [4, 6])
def test_a_castable_tile_lies_flat_within_its_outline_and_has_no_overhang(sides):
    (recipe,) = forms_of(
        "tile", levels=6, side=60, relief=12, backing=4, sides=sides, castable=True
    )
    mesh, _ = made(recipe, detail=0.5)
    reaches = (mesh.vertices @ recipe.cage.element.edge_normals.T).max(axis=0)
    assert reaches == pytest.approx(30, abs=0.1) and mesh.extents[2] < 16.01
    assert flat_area(mesh, 0) > 0.95 * sides * 30**2 * np.tan(np.pi / sides)
    overhangs = (mesh.face_normals[:, 2] < -0.3) & (mesh.triangles_center[:, 2] > 1)
    assert mesh.area_faces[overhangs].sum() < 1e-3 * mesh.area


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("vase", {"hollow": 3}, "set its wall with --shell"),
        ("vase", {"shell": 2, "hollow": 3}, "leave one of the two out"),
        ("vase", {"shell": 2, "min_wall": 3}, "thinner than min-wall"),
        ("vase", {"detail": 2}, "2 to 40 times the detail"),
        ("vase", {"shell": 50}, "too large"),
        ("tile", {"shell": 2}, "solid backing"),
        ("cube", {"size": 50, "shell": 2}, "closed, so a shell would have no rim"),
    ],
)
def test_a_wall_that_cannot_be_made_is_refused(kind, options, message):
    cage = CAGES.get(kind) or forms_of(kind)[0].cage
    with pytest.raises(VenustasError, match=message):
        made(Recipe(cage, np.zeros((1, 2, 7))), **options)
