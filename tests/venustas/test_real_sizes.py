"""Elements and zones, as users meet them."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import trimesh
from elements import grouped_tube
from studies import command
from web_fixtures import serve  # noqa: F401

from venustas import Recipe, Study, VenustasError, export
from venustas.forms.geometry.builtin import builtin_cage
from venustas.library.cages import cage_from, differing_options
from venustas.library.profiles import read_profile
from venustas.search.holds import held_values
from venustas.search.rules import size_for
from venustas.store.folder import Folder
from venustas.store.settings import Settings, narrow_ranges

# ruff: noqa: F811

STORED = Path(__file__).parents[1] / "fixtures/elements"
SIZES = {"height": "3m", "diameter": "50cm", "bore": 160}


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    path = tmp_path_factory.mktemp("elements") / "hall"
    study = Study.create(path, cage="column", levels=3, plain=["base"], **SIZES)
    study.generate(12)
    return study


def two_forms(study):
    return [study.recipe(one["id"]) for one in study.forms()[:2]]


@pytest.mark.parametrize(("suffix", "up", "unit"), [("obj", 2, 1), ("stl", 2, 1), ("glb", 1, 1000)])
def test_meshes_come_out_at_real_size_on_the_axis(hall, tmp_path, suffix, up, unit):
    hall.export(two_forms(hall)[0].id, tmp_path / f"a.{suffix}")
    low, high = trimesh.load_mesh(tmp_path / f"a.{suffix}").bounds * unit
    assert (low[up], high[up]) == pytest.approx((0, 3000), abs=0.01)
    assert 450 < high[0] - low[0] <= 500.01 and high[0] == pytest.approx(-low[0])


def test_a_plain_zone_takes_no_bytes(hall):
    space = Folder(hall.path).space
    assert {slot.zone for slot, free in zip(space.slots, space.free, strict=True) if free} == {
        "shaft",
        "capital",
    }
    assert not two_forms(hall)[0].weights[0].any()


def test_search_holds_a_zone_and_the_report_gives_sizes(hall, tmp_path, capsys):
    path, (start, _) = shutil.copytree(hall.path, tmp_path / "hall"), two_forms(hall)
    Study(path).train(input="weights")
    job = command(
        capsys,
        "optimize",
        path,
        "--from",
        start.id,
        "--hold",
        "shaft",
        "--evaluations",
        60,
        "--workers",
        1,
    )
    winner = Study(path).recipe(job["winners"][0]["id"])
    assert winner.id != start.id and winner.with_zone("capital", start).id == start.id
    report = Path(job["report"]).read_text("utf-8")
    assert "a column 3,000 mm high and at most 500 mm across, around a bore of 160 mm" in report
    assert re.search(r"500 × 3,000 mm\. About \d+ kg in plastic or \d+ kg in concrete", report)


def test_a_hold_can_be_limited_to_a_zone(hall):
    space = Folder(hall.path).space
    held = held_values(space, ("capital.2.edge_blend",))
    assert [space.slots[k] for k in np.flatnonzero(held)] == [(2, "edge_blend", "capital")]
    with pytest.raises(VenustasError, match=r"or a zone \(base, shaft, capital\)"):
        held_values(space, ("neck",))


def test_physical_rules_hold_at_an_elements_own_size(hall):
    cage = Folder(hall.path).space.cage
    assert [size_for([rule], None, cage) for rule in ("volume<200", "convexity<0.9")] == [
        3000,
        None,
    ]


def test_one_forms_capital_goes_on_anothers_shaft(hall, tmp_path, serve):
    first, second = two_forms(hall)
    hall.export(first.id, tmp_path / "both.json", take=[f"capital={second.id}"])
    both = Recipe.load(tmp_path / "both.json")
    assert (both.weights[1:] == [first.weights[1], second.weights[2]]).all()
    with pytest.raises(VenustasError, match=r"as in capital=other\.json"):
        export(first, tmp_path / "none.json", take=["capital"])

    pair = Study.create(tmp_path / "pair", cage="column", levels=3, **SIZES)  # too few to train on
    assert [pair.add(first), pair.add(second)] == [first.id, second.id]
    client = serve(Folder(pair.path)).client
    page = client.get("/edit", params={"id": first.id}).text
    assert (
        "<h2>Capital</h2>" in page
        and "Openwork" not in page
        and f'data-source="{second.id}"' in page
    )
    assert re.findall("<h2>(\\w+)</h2>", page) == ["Capital", "Shaft", "Base"]
    edit = json.loads(re.search("data-form='(.*?)'", page)[1])
    taken = client.post("/api/edit/zone", json=edit | {"zone": "capital", "source": second.id})
    assert client.post("/api/edit/draw", json=taken.json()).json()["id"] == both.id
    page = client.get("/form", params={"id": first.id}).text
    assert "500 × 3,000 mm. About" in page
    assert 'value="3000mm"' in client.get("/make", params={"id": first.id}).text


def test_a_stored_study_of_zones_keeps_its_ranges_and_can_be_narrowed(tmp_path):
    for name in ("study.toml", "cage.json"):
        shutil.copy(STORED / name, tmp_path)
    settings = Settings.load(tmp_path)
    point = np.full(settings.space.size, 200, np.uint8)
    assert settings.space.recipe(point).id == "f9196f28450a0"
    assert tomllib.loads(settings.to_text()) == tomllib.loads((STORED / "study.toml").read_text())
    narrow_ranges(tmp_path, {(2, "face_extrude", "capital"): (0, 0.5)})
    assert Settings.load(tmp_path).space.high[:, 1, 0].tolist() == [0, 1.2, 0.5]
    (tmp_path / "study.toml").write_text(settings.to_text().replace("zone.base", "zone.foot"))
    with pytest.raises(VenustasError, match="no zone 'foot'; it has base, shaft, capital"):
        Settings.load(tmp_path)


def test_options_that_a_study_would_ignore_are_refused(hall):
    Study.open_or_create(hall.path, cage="column", plain=["base"], boundary="fixed", **SIZES)
    for option in (
        {"height": "2m"},
        {"cage": "vase"},
        {"silhouette": "strict"},
        {"plain": ["shaft"]},
        {"sets": 3},
    ):
        with pytest.raises(VenustasError, match="was started with another"):
            Study.open_or_create(hall.path, **option)


def test_the_released_column_is_the_baluster_and_its_studies_still_agree():
    released = builtin_cage("column")
    assert cage_from({"cage": "baluster"}) == released
    assert differing_options(released, {"cage": "column"}) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"height": "3m"}, "height is for the cages with real sizes"),
        ({"cage": "column", "height": "tall"}, "height: 'tall' is not a length"),
        ({"cage": "column", "undercuts": "none"}, "no choice of undercuts"),
        ({"cage": "tile", "height": 100}, "a tile has no height; it has side, relief"),
        ({"cage": "tile", "sets": 2}, "cannot have sets along z"),
        ({"cage": "column", "plain": ["roof"]}, "choose from base, shaft, capital"),
        ({"cage": "shade", "plain": ["skirt,crown"]}, "nothing to vary"),
        ({"joins": "soft"}, "no zones to join"),
        ({"cage": "colum"}, "column, tile, vase"),
    ],
)
def test_bad_options_get_one_line(tmp_path, options, message):
    with pytest.raises(VenustasError, match=message):
        Study.create(tmp_path / "new", **options)


def test_an_objs_groups_become_zones_unless_that_is_declined(tmp_path):
    path = grouped_tube(tmp_path / "tube.obj", ("Fût", "Upper Part"))
    space = Folder(
        Study.create(tmp_path / "s", cage=path, levels=3, joins="soft", silhouette=0.8).path
    ).space
    assert space.zone_names == ("fût", "upper_part") and space.cage.zones.joins == "soft"
    heights = [space.cage.vertices[list(face), 1].mean() for face in space.cage.faces]
    assert space.cage.zones.faces == tuple(int(height > 2) for height in heights)
    assert differing_options(space.cage, {"cage": path}) == []
    assert (
        cage_from({"cage": path, "zones": "none"}).zones
        is cage_from({"cage": path, "sets": 2}).zones
        is None
    )
    with pytest.raises(VenustasError, match="2 to 8 named groups"):
        cage_from({"cage": grouped_tube(path, ("a", "a")), "zones": "groups"})


@pytest.mark.parametrize(
    "text",
    [
        "40,0,foot\n62.5,80,body\n30,200\n",
        "# a vase\n0 0 foot\n20 0\n40 0\n62.5 80 body\n30 200\n0 200",
        "My vase;;\r\nHeight (cm);Diameter (cm);Zone\r\n0;8;Foot\r\n;;\r\n8;12,5;Body\r\n20;6;\r\n",
        '"30"\t"200"\tbody\n62.5mm\t8cm\tfoot\n40\t0',
        'radius,height,zone\n40,0,foot\n"62,5",80,body\n30,200,\n',
        "40.000;0.000;foot\n62.500;80.000;body\n30.000;200.000",
    ],
)
def test_a_profile_is_read_however_it_is_written(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    assert read_profile(tmp_path / "p.csv") == (
        (40, 0, "foot"),
        (62.5, 80, "body"),
        (30, 200, "body"),
    )
    vase = cage_from({"cage": "vase", "profile": tmp_path / "p.csv"})
    assert vase.zones.names == ("foot", "body") and vase.element.height == 200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("40,0\n50,x\n", "line 2: cannot read the height 'x'"),
        ("40,5,0\n50,5,9\n", "decimals with a point"),
        ("radius,height\n45,0\n38,5,20\n80,110", "line 3: .* decimals with a point"),
        ("140;0\n180;1.200\n100;2.600", "line 2: 1.200 may have thousands or decimals"),
        ("900,5\t0\n1.100\t500", "line 2: 1.100 may have thousands or decimals"),
        ("#REF!,0\n50,5\n40,9", "line 1: cannot read the radius"),
        ("", "2 to 500"),
        ("40,0\n", "2 to 500"),
    ],
)
def test_a_bad_profile_names_its_line(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(VenustasError, match=message):
        read_profile(tmp_path / "p.csv")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Outer diameter (cm),Height (cm)\n8,0\n6,10", 40),
        ("# diameter (cm), height (cm)\n8,0\n6,10", 40),
        ("Radius (inches);Height (inches)\n2;0\n1;4", 50.8),
        ("Radius (cm) Height (cm)\n4 0\n3 10", 40),
        ("height,dia\n0,80\n100,60", 40),
        ("Ø;h\n80;0\n60;100", 40),
        ("# height radius\n0 40\n100 30", 40),
        ('radius ("),height (")\n2,0\n1,4', 50.8),
        ('2",0"\n1",4"', 50.8),
        ("radius (m);height (m)\n1;0\n1;1,250", 1000),
        ("Durchmesser;Höhe\n80;0\n60;100", None),
        ("Breite (cm),Hoehe (cm)\n8,0\n6,10", None),
    ],
)
def test_a_profiles_headings_are_understood_or_refused(tmp_path, text, first):
    (path := tmp_path / "p.csv").write_text(text, "utf-8")
    if first is None:
        with pytest.raises(VenustasError, match="line 1: cannot tell which columns"):
            read_profile(path)
    else:
        assert read_profile(path)[0][0] == pytest.approx(first)
