"""What a printer needs: pins, the turn of each piece, overhang and a foot."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from elements import forms_of
from revolved import DRUM, plain, turned

from venustas import VenustasError
from venustas.forms.elements.kinds import element_cage
from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.solid import PhysicalMeasures, SolidOptions, estimated_measures, make_solid
from venustas.forms.solid.suiting import surface_for
from venustas.search.rules import Rules, parse_rules, size_for

CUBE = Path(__file__).parents[3] / "data/recipes/cube.json"
BALL = plain(builtin_cage("icosahedron"))
FUNNEL = turned([(5, 0), (20, 7.5), (35, 15), (35, 16), (35, 30)])  # 63° from upright


def made(recipe, **options):
    return make_solid(recipe, SolidOptions(**options), threads=1)


def mesh_of(part):
    mesh = trimesh.Trimesh(part.vertices, part.faces, process=False)
    assert mesh.is_watertight and mesh.volume > 0
    return mesh


def holes_near(solid, axis, at, radius):
    """The middles of the round holes of that radius, in a plane through all pieces."""
    import shapely

    normal, found = np.eye(3)[axis], []
    for piece in solid.pieces:
        lines = trimesh.intersections.mesh_plane(mesh_of(piece), normal, normal * at)
        flat = shapely.linestrings(np.delete(lines, axis, axis=2).reshape(-1, 2, 2))
        area = shapely.build_area(shapely.union_all(flat, grid_size=1e-4))
        rings = [ring for one in shapely.get_parts(area) for ring in shapely.get_rings(one)]
        found += [r.centroid.coords[0] for r in rings if abs(r.length / 2 / np.pi - radius) < 0.2]
    return np.array(sorted(np.round(found, 1).tolist()))


@pytest.mark.parametrize("options", [{}, {"hollow": 1.5}, {"core": 16}])
def test_pin_holes_match_across_each_cut_and_are_blind(options):
    solid = made(DRUM, size=60, detail=0.6, bed=(25, 45, 35), pins=True, dowel=2, **options)
    (pins,) = solid.report.pins
    assert (pins.diameter_mm, pins.length_mm, len(solid.pieces)) == (2, 8, 4)
    count = 0
    for axis, cut in ((0, 0), (2, 30)):
        before, after = (holes_near(solid, axis, cut + way * 3.5, 1.1) for way in (-1, 1))
        assert len(before) >= 4 and before == pytest.approx(after, abs=0.11)
        assert not len(holes_near(solid, axis, cut + 5.2, 1.1))
        count += len(before)
    assert count == pins.count and not any("too thin for a pin" in w for w in solid.report.warnings)
    assert all(mesh_of(piece).body_count == 1 for piece in solid.pieces)


def test_joints_with_no_room_for_a_pin_are_reported():
    solid = made(DRUM, size=60, detail=0.6, shell=2, bed=(50, 50, 35), pins=True)
    assert solid.report.pins == () and "1 joint is too thin" in " ".join(solid.report.warnings)


def test_each_piece_lies_on_its_cut_and_its_report_puts_it_back():
    solid = made(BALL, size=40, detail=1, bed=(45, 45, 25))
    assert [one.lies_on for one in solid.report.piece_list] == ["top", "bottom"]
    assert max(one.overhang for one in solid.report.piece_list) == 0 < solid.report.overhang
    for piece, said in zip(solid.pieces, solid.report.piece_list, strict=True):
        printed, matrix = piece.on_the_bed(), np.array(said.to_whole)
        assert printed.min(axis=0) == pytest.approx(0) and np.linalg.det(matrix[:, :3]) == 1
        assert printed @ matrix[:, :3].T + matrix[:, 3] == pytest.approx(piece.vertices, abs=1e-3)


def test_overhang_is_the_share_that_hangs_and_the_estimate_is_near_it():
    cap = (1 - np.sin(np.radians(46))) / 2  # of a sphere
    resting = 0.5 / 60
    assert made(BALL, size=60, detail=0.5).report.overhang == pytest.approx(
        cap - resting, abs=0.015
    )
    assert made(DRUM, size=60, detail=1).report.overhang < 0.005
    true = made(FUNNEL, size=70, detail=0.7).report.overhang
    assert true > 0.25 and estimated_measures(FUNNEL, 70).overhang == pytest.approx(true, abs=0.04)


def test_a_rule_bounds_overhang_as_a_share_and_needs_no_size():
    size = size_for(["overhang<10%"], None, BALL.cage)
    rules = Rules(tuple(parse_rules(["overhang<10%"], size)), size)
    assert [rules.allow(PhysicalMeasures(1, 1, 1, 1, 1, one)) for one in (0.09, 0.11)] == [
        True,
        False,
    ]
    blank = np.zeros((2, 8, 8), np.uint8)
    drum, funnel = rules.measured([DRUM, FUNNEL], blank)[:, 0]
    assert drum < 0.1 < funnel
    with pytest.raises(VenustasError, match="write overhang<10% if"):
        parse_rules(["overhang<10"], size)
    assert size_for(["overhang<0.1", "neck>2"], None, BALL.cage) is None


def test_only_a_form_on_a_point_gets_a_foot_and_it_keeps_its_size():
    spindle = turned([(0.2, 0), (8, 15), (15, 30), (8, 45), (0.2, 60)])
    for recipe in (BALL, spindle):
        bare, footed = (made(recipe, size=60, detail=0.8, stands=one) for one in (False, True))
        assert footed.report.has_foot and mesh_of(footed).body_count == 1
        assert footed.report.size_mm == pytest.approx(bare.report.size_mm, abs=0.3)
        on_the_floor = footed.vertices[footed.vertices[:, 2] < 0.1, :2]
        assert np.ptp(on_the_floor, axis=0).min() > 0.35 * footed.report.size_mm[0]
    assert not made(DRUM, size=60, detail=1.5, stands=True).report.has_foot


def test_a_form_on_several_fine_tips_gets_a_pad_under_each():
    cube = Recipe.load(CUBE).with_levels(4)
    bare, padded = (made(cube, size=30, detail=0.5, stands=one) for one in (False, True))
    areas = [
        mesh.area_faces[mesh.triangles[..., 2].max(axis=1) < 0.1].sum()
        for mesh in (mesh_of(bare), mesh_of(padded))
    ]
    assert areas[0] < 4 and areas[1] > 20 and mesh_of(padded).body_count == 1
    assert padded.report.size_mm == pytest.approx(bare.report.size_mm, abs=0.2)
    assert padded.report.has_foot and padded.report.volume_mm3 < 1.05 * bare.report.volume_mm3


@pytest.mark.parametrize("shell", [None, 2])
def test_a_relief_gets_pads_only_if_it_does_not_stand_on_its_rim(shell):
    panel = builtin_cage("panel")
    wild = Recipe.load(CUBE).with_levels(3).on(panel)
    tame = replace(plain(panel, 3), boundary=Boundary.FIXED)
    options = SolidOptions(size=60, shell=shell, stands=True)
    assert surface_for(wild, options).has_foot and not surface_for(tame, options).has_foot


def test_a_pierced_vessel_of_ones_own_gets_a_floor_under_a_shell():
    holes = {"openwork": 0.6, "openwork_level": 1, "openwork_calm": 0}
    pierced = replace(DRUM.with_levels(5), ornament=holes)
    mesh = mesh_of(made(pierced, size=120, detail=1, shell=2))
    at_bottom = mesh.triangles[..., 2].max(axis=1) < 0.2
    assert mesh.euler_number < -10 and mesh.area_faces[at_bottom].sum() > 0.8 * np.pi * 38**2


def test_the_usual_shade_takes_a_lamp_holder():
    from venustas import subdivide

    (usual,) = forms_of("shade", levels=3)
    cage = element_cage("shade", bore=42)
    points = subdivide(Recipe(cage, usual.weights, stops=usual.stops)).vertices
    assert np.hypot(*points[:, :2].T).min() > 21
