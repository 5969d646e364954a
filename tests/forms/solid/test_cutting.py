"""Slices for a laser cutter, from outlines whose parts are known, read back from their files."""

import csv
import io
import xml.etree.ElementTree as ET
from functools import cache
from itertools import combinations

import ezdxf
import numpy as np
import pytest
import shapely
from shapely import Point, affinity, box

from venustas import VenustasError
from venustas.forms.solid import SolidOptions
from venustas.forms.solid.cutting.drawings import layers_of, write_dxf, write_svg
from venustas.forms.solid.cutting.lists import write_parts
from venustas.forms.solid.cutting.planning import plan_cutting

KERF = 0.4


def ring(outer, inner):
    return Point(0, 0).buffer(outer).difference(Point(0, 0).buffer(inner))


def planned(sections, wall=1.0, **options):
    rings = (shapely.get_rings(shapely.get_parts(shapely.orient_polygons(s))) for s in sections)
    outlines = [[shapely.get_coordinates(one) for one in some] for some in rings]
    return plan_cutting(outlines, SolidOptions(**{"sheet": 6} | options), wall, lambda _: None)


@cache
def tower():
    """With no mirror plane, so that a part that was flipped would show."""
    lobe = Point(55, 20).buffer(14)
    sections = [ring(62 - k % 5, 25).union(lobe) for k in range(12)]
    return sections, planned(sections, bed=(300, 200), kerf=KERF, segments=3)


def written(write, *args):
    write(file := io.BytesIO(), *args)
    return file.getvalue()


def on_sheet(placed):
    return affinity.translate(
        affinity.rotate(placed.part.shape, placed.turn, (0, 0)), *placed.shift
    )


def check_layout(plan, kerf=0):
    for sheet in plan.sheets:
        shapes = [on_sheet(one) for one in sheet.placements]
        assert box(1, 1, *np.subtract(sheet.sides, 1)).contains(shapely.union_all(shapes))
        assert all(a.distance(b) > kerf + 0.7 for a, b in combinations(shapes, 2))
    for part in plan.parts:
        assert all(shapely.contains_xy(part.shape, stroke).all() for stroke in part.engraving)


def test_parts_keep_apart_on_their_sheets_and_stack_up_to_the_slices():
    sections, plan = tower()
    check_layout(plan, KERF)
    assert len({part.name for part in plan.parts}) == len(plan.parts) == 36
    for number, section in enumerate(sections, 1):
        built = shapely.union_all([part.shape for part in plan.parts if part.slice == number])
        holes = [d for d in plan.dowels if d.first <= number <= d.last]
        drilled = sum(np.pi * one.diameter**2 / 4 for one in holes)
        assert built.difference(section).area < 0.01
        assert section.difference(built).area == pytest.approx(drilled, rel=0.02)


def test_two_dowels_hold_each_part_and_seams_are_staggered():
    _, plan = tower()
    for part in (one for one in plan.parts if one.slice > 1):
        whole = shapely.Polygon(part.shape.exterior)
        held = [d for d in plan.dowels if d.first < part.slice <= d.last]
        assert (
            part.placed_by == "dowels" and sum(whole.contains(Point(d.x, d.y)) for d in held) >= 2
        )
        below = [one.shape for one in plan.parts if one.slice == part.slice - 1]
        assert (shapely.area(shapely.intersection(whole, below)) > whole.area / 4).sum() == 2


def test_svg_and_dxf_have_the_same_hairlines_half_a_kerf_outside_each_part():
    sheet = tower()[1].sheets[0]
    svg = ET.fromstring(written(write_svg, sheet, KERF))
    assert (svg.get("width"), svg.get("viewBox")) == ("300.000mm", "0 0 300.000 200.000")
    assert [(g.get("id"), float(g.get("stroke-width")) <= 0.025) for g in svg] == [
        (name, True) for name in ("engrave", "score", "cut")
    ]
    drawing = ezdxf.read(io.StringIO(written(write_dxf, sheet, KERF).decode()))
    assert drawing.units == ezdxf.units.MM and not drawing.audit().has_errors
    cuts = drawing.modelspace().query('LWPOLYLINE[layer=="CUT"]')
    assert all(line.closed for line in cuts) and drawing.layers.get("CUT").dxf.lineweight == 0
    true = shapely.union_all([on_sheet(one) for one in sheet.placements])
    for line, drawn in zip(cuts, svg[2], strict=True):
        points = np.array(line.get_points("xy"))
        flipped = np.array(drawn.get("points").replace(",", " ").split(), float).reshape(-1, 2)
        assert flipped * [1, -1] + [0, 200] == pytest.approx(points, abs=0.002)
        assert shapely.distance(shapely.points(points), true) == pytest.approx(KERF / 2, abs=0.01)


def test_the_parts_list_finds_each_part_by_its_label():
    _, plan = tower()
    rows = list(csv.DictReader(io.StringIO(written(write_parts, plan).decode())))
    assert [(row["slice"], row["part"]) for row in rows[2:4]] == [("1", "3"), ("2", "1")]
    for row in rows:
        label = Point(float(row["label_x_mm"]), float(row["label_y_mm"]))
        placed = plan.sheets[int(row["sheet"]) - 1].placements
        (found,) = [one.part for one in placed if on_sheet(one).contains(label)]
        assert found.name == f"{row['slice']}-{row['part']}"


def test_a_hanging_or_tiny_island_stays_on_a_bridge_and_a_standing_one_is_scored():
    trunk, pendant, crumb = box(-30, -30, 30, 30), box(40, -10, 60, 10), box(-36, 0, -33, 3)
    sections = [
        trunk,
        shapely.union_all([trunk, pendant, crumb]),
        box(-40, -30, 60, 30),
        box(-30, -10, -10, 10).union(box(10, -10, 30, 10)),
    ]
    plan = planned(sections, bed=(300, 200), dowel=0)
    check_layout(plan)
    parts = {part.name: part for part in plan.parts}
    assert parts.keys() == {"1", "2", "3", "4-1", "4-2"} and plan.bridges == 2
    assert parts["2"].shape.contains(sections[1]) and parts["4-2"].placed_by == "outline"
    assert shapely.MultiLineString(parts["3"].scores).length == pytest.approx(160, abs=1)
    ends = shapely.MultiLineString(parts["2"].scores)
    assert ends.distance(Point(40, 0)) < 11 and ends.intersects(crumb.buffer(0.1))


def test_a_part_that_covers_a_thin_neck_gets_pins_and_a_thin_one_a_tag():
    plan = planned([box(-4, -2, 4, 2), box(-4, -2, 4, 2), box(-40, -40, 40, 40)], bed=(200, 100))
    check_layout(plan)
    assert {part.name: part.placed_by for part in plan.parts}["3"] == "dowels"
    assert [one.diameter for one in plan.dowels if one.last == 3] == [1.5, 1.5]
    (tagged,) = [part for part in plan.parts if part.name == "2"]
    assert plan.bridges == 1 and not box(-4, -2, 4, 2).intersects(Point(tagged.engraving[0][0]))


def test_a_slice_larger_than_the_sheet_is_cut_to_fit():
    slab = box(-250, -90, 250, 90)
    plan = planned([slab, slab], bed=(200, 120), segments=1, dowel=0)
    check_layout(plan)
    assert sum(part.shape.area for part in plan.parts) == pytest.approx(2 * slab.area)


def test_small_parts_nest_in_the_holes_of_large_ones():
    plan = planned([ring(45, 35), ring(28, 1)], bed=(105, 100), dowel=0)
    check_layout(plan)
    assert len(plan.sheets) == 1


def test_a_columns_rings_are_segmented_until_they_use_the_sheets_well():
    sections = [ring(75 - k, 40) for k in range(12)]
    whole, best = (planned(sections, sheet=40, bed=(240, 170), segments=n) for n in (1, None))
    assert np.mean([one.used for one in whole.sheets]) < 0.4 and best.segments > 1
    assert np.mean(sorted(one.used for one in best.sheets)[1:]) > 0.58
    check_layout(best)


def test_a_pin_fits_the_neck_that_the_warning_advises():
    neck = Point(0, 0).buffer(2.5)
    plan = planned([neck, neck, box(-40, -40, 40, 40)], wall=5)
    assert plan.parts[-1].placed_by == "dowels"


def test_a_flaring_ring_is_placed_by_the_scored_edge_of_its_hole():
    below, above = planned([ring(30, 27), ring(32, 29)], dowel=0).parts
    assert above.placed_by == "outline"
    assert shapely.MultiLineString(below.scores).length == pytest.approx(2 * np.pi * 29, rel=0.01)


@pytest.mark.parametrize("bed", [None, (300, 200)])
def test_a_routers_wide_cut_keeps_every_hole_and_stays_on_the_sheet(bed):
    neck, plate = box(-25, -16, 25, 16), box(-40, -40, 40, 40)
    plan = planned([neck, neck, plate, plate], sheet=3, kerf=4.5, bed=bed)
    assert bed is None or plan.dowels
    for sheet in plan.sheets:
        cuts = layers_of(sheet, plan.kerf)["cut"]
        assert len(cuts) == sum(1 + one.part.dowels for one in sheet.placements)
        assert np.vstack(cuts).min() > 1 and (np.vstack(cuts) < sheet.sides).all()


def test_segments_need_a_sheet_to_lie_apart_on():
    with pytest.raises(VenustasError, match="add --bed"):
        SolidOptions(sheet=3, segments=4)
