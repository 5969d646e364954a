"""The report describes the finished object. Walls are checked by casting rays at its STL file."""

import io
from dataclasses import asdict, astuple
from pathlib import Path

import numpy as np
import pytest
import trimesh
from mesh_walls import wall_thicknesses, walls_around_core
from revolved import DRUM, dumbbell, turned
from scipy import ndimage
from skimage.measure import points_in_poly

from venustas import Recipe, VenustasError
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.rendering.view import View
from venustas.forms.solid import (
    SolidOptions,
    make_solid,
    solid_files,
    solid_measures,
    solid_picture,
)

SPIRE = turned([(15, 0), (15, 30), (15, 33), (0.6, 40), (0.6, 44), (0.6, 60)])


def fault(name):
    return Recipe.load(Path(__file__).parents[2] / f"fixtures/faults/{name}.json")


def written(recipe, **options):
    """The report, and the mesh that is read back from the file."""
    solid = make_solid(recipe, SolidOptions(**options))
    ((_, write),) = solid_files(solid, "a.stl")
    write(file := io.BytesIO())
    mesh = trimesh.load_mesh(io.BytesIO(file.getvalue()), "stl")
    assert mesh.is_watertight and mesh.body_count == 1
    return solid.report, mesh


def says(report, words):
    return any(words in line for line in report.warnings)


def test_a_column_that_is_only_a_sleeve_reports_the_sleeve():
    report, mesh = written(fault("plain-column"), size=100, core=14.7)
    walls = walls_around_core(mesh, 14.7, 100)
    assert 0.97 < walls.min() < np.median(walls) < 1.1
    assert report.thinnest_neck_mm == pytest.approx(1, abs=0.1)
    assert report.thinnest_wall_mm == pytest.approx(walls.min(), abs=0.05)
    assert says(report, "a sleeve was added") and not says(report, "struts")


@pytest.mark.parametrize("hollow", [None, 20])
def test_a_core_never_breaks_through_the_side(hollow):
    report, mesh = written(fault("burst-column"), size=2700, core=150, detail=6, hollow=hollow)
    assert walls_around_core(mesh, 150, 150).min() > report.min_wall_mm
    assert report.min_wall_mm - 3 < report.thinnest_wall_mm < 12.1
    assert report.thinnest_neck_mm < 12.1
    assert says(report, "a sleeve was added") and mesh.extents[2] == pytest.approx(2700)


def test_a_core_with_room_around_it_adds_nothing():
    report, mesh = written(DRUM, detail=0.5, core=30)
    assert [one.partition(";")[0] for one in report.warnings] == [
        "the cage's 2 openings were closed"
    ]
    wall = walls_around_core(mesh, 30, 50).min()
    assert report.thinnest_wall_mm == pytest.approx(wall, abs=0.15)
    assert report.thinnest_neck_mm == pytest.approx(wall, abs=0.7)


def test_a_core_that_meets_nothing_or_takes_everything_is_explained():
    report, _ = written(
        Recipe(builtin_cage("torus"), np.zeros((1, 3, 7))), size=40, detail=1, core=5
    )
    assert says(report, "passes through no material")
    with pytest.raises(VenustasError, match="wider than the form"):
        written(fault("plain-column"), size=100, detail=1, core=40)


def test_a_hollow_wall_under_the_default_minimum_is_refused():
    with pytest.raises(VenustasError, match=r"0.4 mm\) is thinner than min-wall \(1 mm, the def"):
        written(fault("ball"), size=60, hollow=0.4)


def test_a_hollow_wall_at_the_minimum_is_kept_and_reported():
    report, mesh = written(fault("ball"), size=60, detail=0.4, hollow=1)
    walls = wall_thicknesses(mesh, 2, 100)
    assert 0.98 < walls.min() < np.median(walls) < 1.3
    assert report.thinnest_wall_mm == pytest.approx(walls.min(), abs=0.15)
    assert report.thinnest_neck_mm <= 1 and not report.warnings


def test_a_hollow_solid_keeps_a_wall_around_its_core_and_still_drains():
    report, mesh = written(DRUM, detail=0.5, hollow=2, core=10)
    assert np.median(walls_around_core(mesh, 10, 60)) == pytest.approx(2, abs=0.25)
    assert wall_thicknesses(mesh, 3, 200).min() > 0.9
    assert len(report.drain_holes_mm) >= 2
    assert mesh.volume < 0.35 * np.pi * 20**2 * 60


@pytest.mark.parametrize("hole", [{"core": 6}, {"hollow": 2}])
def test_a_hole_through_the_tip_keeps_the_size_that_was_asked_for(hole):
    report, mesh = written(SPIRE, size=60, detail=0.5, **hole)
    assert mesh.extents[2] == pytest.approx(60) and mesh.extents[0] == pytest.approx(30, abs=1.5)
    assert report.thinnest_wall_mm > 0.9 and not says(report, "lower")


def test_a_tip_that_a_hole_takes_off_is_reported():
    report, mesh = written(SPIRE, detail=0.5, core=6)
    assert mesh.extents[2] < 45
    assert says(report, f"{60 - mesh.extents[2]:.0f} mm lower")


def test_a_tube_is_judged_as_a_tube():
    """A bar as thin as the sleeve's wall would snap. So does a tube that carries 1,000 tons."""
    assert not written(dumbbell(2), detail=0.5, core=8)[0].weak_necks
    report, _ = written(dumbbell(2), size=30_000, detail=150, core=1500)
    assert report.weak_necks[0].thickness_mm == pytest.approx(300, rel=0.3)
    assert says(report, "a hollow neck")


def test_walls_that_face_a_crevice_reach_the_minimum_too():
    report, _ = written(fault("thin-neck"), size=200, detail=0.6, min_wall=2)
    assert report.thinnest_wall_mm > 1.8 and not says(report, "under the minimum")


def test_slices_hold_together_where_a_neck_falls_between_two_sheets():
    """A cup upside down, whose rim hangs on a lid that no sheet's middle meets."""
    lid = [(4, 0), (4, 24), (4, 29), (4.5, 29.5), (14, 29.5), (15, 29), (15, 10), (15, 9)]
    cup = turned([*lid, (20, 9), (20, 10), (20, 29), (20, 30)])
    solid = make_solid(cup, SolidOptions(detail=0.25, sheet=6, min_wall=2))
    angles = np.radians(np.arange(0, 360, 2))
    ring = 9.5 * np.column_stack([np.cos(angles), np.sin(angles)])
    is_bridged = [sum(points_in_poly(ring, curve) for curve in sheet) % 2 for sheet in solid.slices]
    assert 0 < np.mean(is_bridged) < 0.1
    assert says(solid.report, "struts")
    assert solid.report.thinnest_neck_mm == pytest.approx(2, abs=0.5)
    assert solid.report.thinnest_wall_mm == pytest.approx(2, abs=0.25)


def test_the_exact_measures_are_the_reports():
    recipe = dumbbell(1)
    report = make_solid(recipe, SolidOptions(size=150)).report
    expected = (*report.size_mm, report.volume_mm3, report.thinnest_neck_mm, report.overhang)
    assert astuple(solid_measures(recipe, 150)) == expected
    assert asdict(report)["weak_necks"][0].keys() == {"thickness_mm", "place_mm"}


def test_the_exact_measures_find_a_neck_that_the_estimate_misses():
    assert solid_measures(fault("thin-neck"), 200).thinnest_neck_mm == pytest.approx(2.16, abs=0.01)


@pytest.mark.parametrize("view", [View(0, 0), View(45, 0), View(0, 90)])
def test_a_solids_picture_has_no_gaps(view):
    solid = make_solid(fault("ball"), SolidOptions(size=40, detail=1))
    middle = solid_picture(solid, view.resized(256)).astype(int)[64:-64, 64:-64]
    assert (ndimage.median_filter(middle, 3) - middle).max() < 6
