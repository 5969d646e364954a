import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from studies import command, contents, printed

from venustas import Recipe, Study, VenustasError
from venustas.cli import main
from venustas.store.folder import Folder


def test_run_goes_from_nothing_to_a_report_and_repeats_no_work(tmp_path, capsys):
    path = tmp_path / "new <study>"
    out = printed(capsys, "run", path, "--levels", 5, "--count", 40, "--evaluations", 400)
    assert "not learnt from people" in out and "venustas serve" in out
    page = Path(out.splitlines()[-1]).read_text(encoding="utf-8")
    winners = command(capsys, "list", path, "--winners")
    library = [form for form in command(capsys, "list", path) if form["origin"] == "generated"]

    assert len(library) == 40 and len(winners) >= 3
    assert winners[0]["score"] > library[0]["score"] and winners[0]["percentile"] == 100
    assert [form["percentile"] for form in library] == [2.5 * k for k in range(39, -1, -1)]
    for winner in winners:
        assert winner["id"] in page and winner["start"] in page
        assert Recipe.load(winner["picture"]).id == winner["id"]
        assert Image.open(winner["picture"]).size == (512, 512)
    assert "starter taste" in page and "No blind test" in page and "<polyline" in page
    assert "<study>" not in page and not re.search(r'(src|href)="(?!data:)', page)
    assert command(capsys, "status", path)["votes"] == 0

    changed = {file: file.stat().st_mtime_ns for file in path.glob("pictures/*")}
    again = command(capsys, "run", path, "--evaluations", 100)
    assert (again["job"], again["judge"], again["evaluations"]) == (2, 1, 100)
    assert command(capsys, "status", path)["origins"]["generated"] == 40
    assert all(file.stat().st_mtime_ns == when for file, when in changed.items())


def test_a_whole_study_runs_on_pyrender(opengl, tmp_path, capsys):
    path = tmp_path / "gl"
    job = command(
        capsys,
        "run",
        path,
        "--renderer",
        "pyrender",
        "--levels",
        4,
        "--count",
        12,
        "--evaluations",
        64,
        "--workers",
        1,
    )
    assert job["evaluations"] == 64 and job["winners"][0]["percentile"] > 80


@pytest.mark.parametrize("cage", ["column", "panel", "data/cages/obelisk.obj"])
def test_a_whole_study_runs_on_other_cages(cage, tmp_path, capsys):
    if "/" in cage:
        cage = Path(shutil.copy(Path(__file__).parents[3] / cage, tmp_path))
    Study.create(tmp_path / "first", cage=cage, levels=4)
    if isinstance(cage, Path):
        cage.unlink()  # the study has its own copy, and can be moved
    path = (tmp_path / "first").rename(tmp_path / "moved")
    best = command(capsys, "run", path, "--count", 24, "--evaluations", 300)["winners"][0]
    recipe, start = Recipe.load(best["picture"]), Study(path).recipe(best["start"])
    assert cage != "column" or Image.open(best["picture"]).size == (256, 1024)
    assert best["percentile"] > 90 and recipe.id == best["id"]
    assert len(recipe.weights) == (3 if cage == "column" else 1)
    assert (recipe.weights != start.weights).any(axis=(1, 2)).all()


def test_the_library_depends_on_the_seed_alone(tmp_path):
    def ids(name, seed, *steps):
        made = Study.create(tmp_path / name, levels=3, seed=seed)
        for count, workers in steps:
            made.generate(count, workers=workers)
        return [form["id"] for form in made.forms()]

    assert ids("a", 1, (10, 1)) == ids("b", 1, (3, 2), (10, 3)) != ids("c", 2, (10, 1))


def test_forms_have_nulls_before_there_is_a_judge_and_scores_after(tmp_path):
    made = Study.create(tmp_path / "s", levels=3)
    made.generate(6)
    assert {(form["score"], form["percentile"]) for form in made.forms()} == {(None, None)}
    made.train()
    first = made.forms()[0]["id"]
    made.generate(8)
    assert made.score(first)[0] in made.forms()
    assert [form["percentile"] for form in made.forms()] == [12.5 * k for k in range(7, -1, -1)]


def test_near_duplicates_stay_out(tmp_path, monkeypatch):
    monkeypatch.setattr("venustas.library.generation._MAX_REJECTED", 60)
    made = Study.create(tmp_path / "s", levels=2)
    text = (made.path / "study.toml").read_text().split("[[level]]")[0]
    (made.path / "study.toml").write_text(
        text + "[[level]]\nface_extrude = [0, 0.001]\n[[level]]\n"
    )
    with pytest.raises(VenustasError, match="widen the ranges"):
        made.generate(50)
    assert 1 <= len(made.forms()) < 5


def test_a_form_scores_the_same_by_id_recipe_and_picture(study, tmp_path, capsys):
    form, other = study.forms()[10], study.forms()[0]
    study.export(form["id"], tmp_path / "r.json")
    study.export(form["id"], tmp_path / "large.png", size=1024)
    data = json.loads((tmp_path / "r.json").read_text())
    data["levels"][0]["face_extrude"] += 1e-4
    (tmp_path / "near.json").write_text(json.dumps(data))
    named = [
        form["id"],
        tmp_path / "r.json",
        form["picture"],
        other["id"],
        tmp_path / "near.json",
        tmp_path / "large.png",
    ]
    scored = command(capsys, "score", study.path, *named)
    assert scored[:4] == [form, form, form, other]
    assert [one["score"] for one in scored[4:]] == pytest.approx([form["score"]] * 2, abs=0.15)
    assert not scored[4]["outside"] and scored[4]["uncertainty"] > 0


def test_a_strange_picture_is_outside_what_the_judge_has_seen(study, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.jpg")
    (scored,) = study.score(tmp_path / "noise.jpg")
    assert scored["outside"] and scored["uncertainty"] > max(
        f["uncertainty"] for f in study.forms()
    )


def test_editing_ranges_changes_no_stored_form(study):
    form = study.forms()[0]["id"]
    before, settings = study.recipe(form), study.path / "study.toml"
    settings.write_text(
        re.sub(r"face_extrude = .*", "face_extrude = 0.25", settings.read_text()),
        "utf-8-sig",
        newline="\r\n",
    )
    study.generate(82)
    assert np.array_equal(study.recipe(form).weights, before.weights)
    assert (study.recipe(Folder(study.path).forms.ids()[-1]).weights[0, :, 0] == 0.25).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("azimuth = 45", "azimuth = 30", "view.azimuth was 45"),
        ('cage = "cube"', 'cage = "torus"', "cage was 'cube'"),
        ("face_extrude", "face_extrud", "did you mean 'face_extrude'"),
        ("face_extrude = [", "face_extrude = [nan, 1]#", "finite"),
        ("face_extrude = [", "face_extrude = [1, -1]#", r"\[low, high\]"),
        ("face_extrude = [", "face_extrude = [-0,5, 0,5]#", r"\[low, high\]"),
        ("seed = 0", "seed = ", "line 2"),
        ("format = 1", "format = 99", "newer Venustas"),
    ],
)
def test_a_bad_edit_of_the_settings_is_named(study, old, new, message):
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace(old, new, 1))
    with pytest.raises(VenustasError, match=message):
        study.generate(81)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score S fnothing", "nor the id"),
        ("score S nan.json", "finite"),
        ("score S broken.json", "not valid JSON"),
        ("score S broken.png", "cannot be read"),
        ("score S nan.json --judge 9", "no judge 9"),
        ("status .", "not a study"),
        ("run .", "not empty"),
        ("run S --cage torus", "another cage"),
        ("run new --time soon", "8h"),
        ("run new --count 3", "4 to"),
        ("init S", "already a study"),
        ("init new --levels 30", "1 to 12"),
        ("init new --cage dodecahedron --levels 0", "levels"),
        ("init new --cage cubes", "unknown cage"),
        ("init new --cage missing.obj", "missing.obj"),
        ("generate S --count 0", "1 to"),
        ("generate S --count 90 --workers 0", "workers"),
        ("optimize S --until 25:00", "07:00"),
        ("optimize S --hold 9", "cannot hold"),
        ("optimize S --hold 1-5", "nothing to search"),
        ("optimize S --require convexity>1.2", "no form can obey"),
        ("optimize S --require convexity<0.5 --require convexity>0.6", "no form can obey"),
        ("optimize S --require __import__('os')", "cannot read the rule"),
        ("optimize S --require convexty<0.5", "try convexity"),
        ("optimize S --require volume<1", "--size"),
        ("optimize S --seed -1", "seed"),
        ("train S --voter Ada", "has not voted"),
        ("export fnothing out.obj --study S", "nor the id"),
        ("export winners out --study S", "no winners"),
        ("report S --job 4", "no job 4"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    study, tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    Path("nan.json").write_text('{"format": 1, "cage": "cube", "levels": [{"edge_blend": NaN}]}')
    Path("broken.json").write_text("{")
    Path("broken.png").write_text("{")
    before = contents(tmp_path)
    capsys.readouterr()
    assert main([str(study.path) if word == "S" else word for word in words.split()]) == 1
    out, error = capsys.readouterr()
    assert not out and error.count("\n") == 1 and message in error
    assert contents(tmp_path) == before and not Path("new").exists()


def test_a_newer_database_is_refused_untouched(study):
    Folder(study.path)._db.rows("PRAGMA user_version = 99")
    before = contents(study.path)
    with pytest.raises(VenustasError, match="newer Venustas"):
        Study(study.path)
    assert contents(study.path) == before


COMMANDS = "run init preview generate serve train score optimize export list status report explain"
COMMANDS += " start watch stop"


@pytest.mark.parametrize(
    "name",
    [
        *COMMANDS.split(),
        *(f"votes {one}" for one in ("import", "imports", "revert", "export", "ask")),
    ],
)
def test_every_command_has_help_with_an_example_that_parses(name, capsys):
    import shlex

    from venustas.cli.arguments import build_parser

    with pytest.raises(SystemExit, match="0"):
        main([*name.split(), "--help"])
    example = " ".join(capsys.readouterr().out.split("example: venustas")[1].split())
    assert (
        build_parser().parse_args(shlex.split(example)).command
        == name.replace(" ", "_") + "_command"
    )


def test_a_run_with_a_mistyped_rule_leaves_no_study(tmp_path):
    assert main(["run", str(tmp_path / "new"), "--levels", "2", "--require", "convexty<1"]) == 1
    assert not list(tmp_path.iterdir())
