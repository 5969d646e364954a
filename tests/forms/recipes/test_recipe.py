import json
from pathlib import Path

import numpy as np
import pytest
from awkward import CAGES, assert_kept, random_recipe

from venustas import Recipe, VenustasError, subdivide

PLAIN = '{"format": 1, "cage": "cube", "levels": [{"face_extrude": 0.4, "edge_blend": -1}, {}, {}]}'


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "récipe one.json"
    path.write_bytes(text.encode(encoding))
    return Recipe.load(path)


def test_a_recipe_gives_its_weights(tmp_path):
    recipe = load(tmp_path, PLAIN)
    assert recipe.weights.tolist() == [[[0.4, 0, 0, -1, 0, 0, 0], [0] * 7, [0] * 7]]
    assert np.abs(recipe.cage.vertices).tolist() == [[1, 1, 1]] * 8


def test_spelling_and_defaults_do_not_change_the_id(tmp_path):
    spelt = """{"levels": [{"edge_blend": -1.0, "face_extrude": 4e-1, "face_slide": 3},\r
        {"edge_extrude": -0.0}, {"face_blend": 0}],
        "boundary": "free", "cage": "cube", "format": 1}"""
    assert load(tmp_path, spelt, "utf-8-sig").id == load(tmp_path, PLAIN).id
    assert load(tmp_path, PLAIN.replace("0.4", "0.41")).id != load(tmp_path, PLAIN).id


@pytest.mark.parametrize("name", ["cube", "column", "mixed sheet"])
@pytest.mark.parametrize("sets", [1, 3])
def test_a_saved_recipe_gives_the_same_form(tmp_path, name, sets):
    recipe = random_recipe(CAGES[name], 3, boundary="fixed", sets=sets)
    again = load(tmp_path, recipe.to_text())
    assert again.id == recipe.id
    assert np.array_equal(subdivide(again).vertices, subdivide(recipe).vertices)


def inline(faces, count=4):
    vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]][:count]
    return PLAIN.replace('"cube"', json.dumps({"vertices": vertices, "faces": faces}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        (PLAIN[:-5], "line 1"),
        ("[]", "expected keys"),
        ("[" * 100_000, "too deep"),
        (PLAIN.replace("0.4", "NaN"), "levels > 1 > face_extrude: it should be a finite number"),
        (PLAIN.replace("0.4", "1e999"), "finite"),
        (PLAIN.replace("0.4", '"0,4"'), "valid number"),
        (PLAIN.replace("0.4", "true"), "valid number"),
        (PLAIN.replace("0.4", "400"), "100"),
        (PLAIN.replace("face_extrude", "face_extrud"), "did you mean 'face_extrude'"),
        (PLAIN.replace("levels", "level"), "did you mean 'levels'"),
        (PLAIN.replace("edge_blend", "face_extrude"), "twice"),
        (PLAIN.replace("cube", "cub"), "unknown cage 'cub'"),
        (PLAIN.replace('"format": 1', '"format": 4, "new": 1'), "newer Venustas"),
        (PLAIN.replace('"format": 1,', ""), "'format' is missing"),
        (PLAIN.replace("{}, {}", ", ".join(["{}"] * 40)), "at most 12"),
        (PLAIN.replace('"cage"', '"axis": "z", "cage"'), "either"),
        (inline([[0, 1, 9]]), "outside 0 to 3"),
        (inline([[0, 1, 2], [0, 1, 3]]), "unify the normals"),
        (inline([[0, 1, 2]], 3).replace("[1, 0", "[1e300, 0"), "vertex 2 at"),
        (inline([[0, 1, 2]]), "no face uses"),
        (inline([[0, 1, 2], [0, 3, 4]], 5), "sheets touch"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_recipe_gets_one_line_that_names_the_fault(tmp_path, text, message):
    with pytest.raises(VenustasError, match=message) as caught:
        load(tmp_path, text)
    assert "récipe one.json" in str(caught.value) and "\n" not in str(caught.value)


def test_utf16_is_named_as_the_cause(tmp_path):
    with pytest.raises(VenustasError, match="save it as UTF-8"):
        load(tmp_path, PLAIN, "utf-16")


def ornate(ornament):
    return PLAIN.replace('"format": 1', f'"format": 2, "ornament": {ornament}')


def test_ornament_is_read_by_name_and_written_as_format_2(tmp_path):
    recipe = load(tmp_path, ornate('{"fine_depth": 1, "fine_motif": "reeds", "fine_count": 3}'))
    written = json.loads(recipe.to_text())
    assert written["format"] == 2
    assert (written["ornament"]["fine_motif"], written["ornament"]["fine_count"]) == ("reeds", 3)
    assert load(tmp_path, recipe.to_text()).id == recipe.id != load(tmp_path, PLAIN).id
    respelt = '{"fine_count": 3.0, "fine_motif": 1, "fine_depth": 1, "fine_width": 0.5, "echo": 0}'
    assert load(tmp_path, ornate(respelt)).id == recipe.id


def test_ornament_that_is_off_leaves_a_released_recipe_as_it_was(tmp_path):
    idle = load(tmp_path, ornate('{"bold_motif": "fans", "bold_depth": 0, "lock_level": 3}'))
    assert idle.to_text() == load(tmp_path, PLAIN).to_text()
    assert idle.to_json()["format"] == 1 and not idle.has_ornament


def test_each_set_may_add_to_the_ornament_that_all_share():
    sets = [{"at": 0, "levels": [{}]}, {"at": 1, "levels": [{}], "ornament": {"twist": 2}}]
    file = {"format": 2, "cage": "column", "axis": "z", "sets": sets}
    recipe = Recipe.from_json(file | {"ornament": {"twist": 1, "lock": 3}})
    assert [(one["twist"], one["lock"]) for one in recipe.ornaments] == [(1, 3), (2, 3)]
    assert Recipe.from_json(json.loads(recipe.to_text())).id == recipe.id


@pytest.mark.parametrize(
    ("ornament", "message"),
    [
        ('{"fine_dept": 1}', "did you mean 'fine_depth'"),
        ('{"fine_motif": "roses"}', "one of beads, reeds"),
        ('{"openwork": 1}', "openwork must be a number from 0 to 0.9"),
        ('{"twist": NaN}', "twist must be"),
        ('{"twist": true}', "twist must be"),
        ('{"twist": "1"}', "twist must be"),
        ('{"twist": 1' + "0" * 400 + "}", "twist must be"),
        ("[]", "dictionary"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_ornament_gets_one_line_that_names_the_fault(tmp_path, ornament, message):
    with pytest.raises(VenustasError, match=message):
        load(tmp_path, ornate(ornament))


STORED = Path(__file__).parents[2] / "fixtures/ornament/recipes.jsonl"


@pytest.mark.parametrize("line", STORED.read_text().splitlines(), ids=lambda line: line[8:21])
def test_a_stored_recipe_with_ornament_keeps_its_id_and_its_form(line):
    assert_kept(line)
