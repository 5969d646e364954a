"""Ornament through the whole product: settings, search, explanations and exports."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from studies import cast_simulated, command

from venustas import Recipe, Study, VenustasError, export
from venustas.forms.geometry.builtin import builtin_cage
from venustas.store.folder import Folder

LAMP = Recipe(
    builtin_cage("cube"),
    np.zeros((1, 5, 7)),
    ornament={"openwork": 0.6, "openwork_level": 1, "openwork_calm": 0},
)


@pytest.fixture(scope="module")
def ornate(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("ornate") / "study", levels=6)
    study.generate(40)
    study.train()
    return study


def test_a_new_study_has_ornament_unless_it_is_asked_for_none(tmp_path, capsys):
    for words, format in (((), 2), (("--ornament", "none"), 1)):
        path = tmp_path / str(format)
        command(capsys, "init", path, "--levels", 3, *words)
        settings = tomllib.loads((path / "study.toml").read_text())
        assert (settings["format"], "ornament" in settings) == (format, format == 2)
    with pytest.raises(VenustasError, match="another ornament"):
        Study.open_or_create(tmp_path / "2", ornament="none")


@pytest.mark.parametrize("hold", ["shape", "ornament", "fine"])
def test_search_tunes_what_is_not_held(ornate, hold):
    forms = (ornate.recipe(one["id"]) for one in ornate.forms())
    start = next(one for one in forms if one.uses("fine_depth"))
    job = ornate.optimize(start=start, hold=[hold], evaluations=48)
    found = [ornate.recipe(one["id"]) for one in job["winners"]]

    def is_kept(part):
        return all(np.array_equal(part(one), part(start)) for one in found)

    assert found and is_kept(lambda one: one.weights) == (hold == "shape")
    assert is_kept(lambda one: one.ornament) == (hold == "ornament")
    fine = [name for name in start.ornaments[0] if name.startswith("fine")]
    assert is_kept(lambda one: [one.ornaments[0][name] for name in fine]) == (hold != "shape")


def test_a_judge_of_weights_learns_a_taste_for_a_motif_and_explain_narrows_its_range(tmp_path):
    study = Study.create(tmp_path / "study", levels=4)
    settings = study.path / "study.toml"
    head, _ = settings.read_text().split("[[level]]", 1)
    levels = "[[level]]\nface_extrude = [0, 1.5]\nvertex_extrude = [0, 1.5]\n"
    levels += "[[level]]\nface_extrude = [-1, 1]\n" + "[[level]]\n" * 2
    ranges = '[ornament]\nbold_depth = 1\nbold_level = 1\nbold_motif = ["flutes", "coffers"]\n'
    settings.write_text(head + levels + ranges)
    study = Study(study.path)
    study.generate(90)
    forms = Folder(study.path).forms.ids()
    cast_simulated(study, 500, {f: study.recipe(f).ornaments[0]["bold_motif"] for f in forms})
    study.train(input="weights")
    found = study.explain(accept=True)
    assert (found["weights"][0]["level"], found["weights"][0]["weight"]) == (None, "bold_motif")
    assert [one["ornament"] for one in found["ornaments"]] == ["bold"]
    assert tomllib.loads(settings.read_text())["ornament"]["bold_motif"] == ["ribs", "coffers"]


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl", "glb"])
def test_every_mesh_file_has_the_openings_and_takes_more_levels(tmp_path, suffix):
    export(LAMP, tmp_path / f"lamp.{suffix}", levels=6)
    mesh = trimesh.load_mesh(tmp_path / f"lamp.{suffix}")
    assert mesh.euler_number == 2 - 24
    assert len(mesh.faces) == 2 * 24 * (32 * 32 - 16 * 16)
    with pytest.raises(VenustasError, match="levels must be a whole number from 1 to 12"):
        export(LAMP, tmp_path / f"other.{suffix}", levels=13)


@pytest.mark.parametrize(("cage", "euler"), [("cube", 4 - 2 * 24), ("panel", 2 - 2 * 20)])
def test_a_solid_with_openwork_is_a_pierced_shell(tmp_path, cage, euler):
    recipe = replace(LAMP, cage=builtin_cage(cage))
    (report,) = export(recipe, tmp_path / "lamp.stl", solid=True, size="60mm", detail="0.6mm")
    mesh = trimesh.load_mesh(tmp_path / "lamp.stl")
    assert mesh.is_watertight and mesh.euler_number == euler
    assert any("pierced shell" in warning for warning in report["warnings"])
