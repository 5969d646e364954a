"""Studies that each release stored open whole. The fixtures' votes are simulated."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from studies import cast_simulated, contents

from venustas import Study, VenustasError
from venustas.store.database import Database
from venustas.store.folder import Folder

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED = FIXTURES / "format-1/studies"
PATHS = {path.parent.name: path.parent for path in FIXTURES.glob("format-*/studies/*/study.toml")}
EXPECTED = {
    name: json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))[name]
    for name, path in sorted(PATHS.items())
}


@pytest.fixture
def copy(tmp_path):
    return lambda name: Path(shutil.copytree(PATHS[name], tmp_path / name))


def without_pictures(records):
    return [{key: one[key] for key in one if key != "picture"} for one in records]


def assert_whole(path):
    study, expected = Study(path), EXPECTED[path.name]
    assert [list(vote) for vote in Folder(path).votes.standing()] == expected["votes"]
    for judge, forms in expected["forms"].items():
        assert without_pictures(study.forms(judge=int(judge))) == forms
    for job, winners in expected["winners"].items():
        assert without_pictures(study.winners(job=int(job))) == winners
    status, before = study.status(), expected["status"]
    for key in ("forms", "origins", "votes", "votes_needed", "new_votes"):
        assert status[key] == before[key]
    for key in before["judge"].keys() - {"view", "note", "agreement"}:
        assert status["judge"][key] == before["judge"][key]
    assert "atlas" not in expected or without_pictures(study.atlas()) == expected["atlas"]
    assert "imports" not in expected or study.imports() == expected["imports"]
    assert "blind_tests" not in before or status["blind_tests"] == before["blind_tests"]
    assert (before["job"] or {}).items() <= (status["job"] or {}).items()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_study_has_the_same_votes_forms_judges_and_jobs(copy, name):
    assert_whole(copy(name))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_judge_gives_its_stored_scores_afresh(copy, name, request):
    if name == "colours":
        request.getfixturevalue("teacher")
    folder = Folder(copy(name))
    for number, forms in EXPECTED[name]["forms"].items():
        judge = folder.judges.load(int(number))
        judged = judge.assess(folder.forms.inputs([one["id"] for one in forms], judge.input))
        assert judged.score == pytest.approx([one["score"] for one in forms], abs=1e-3)
        assert judged.uncertainty == pytest.approx([one["uncertainty"] for one in forms], abs=1e-3)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "resumed" in EXPECTED[name]])
def test_an_unfinished_job_goes_on_with_its_steering(copy, name):
    study, expected = Study(copy(name)), EXPECTED[name]
    job = study.optimize()
    assert job["finished"] and job["winners"]
    assert (job["job"], job["evaluations"]) == tuple(
        map(expected["resumed"].get, ("job", "evaluations"))
    )
    for key in ("require", "like"):
        assert study.status()["job"][key] == expected["status"]["job"][key]


def test_the_carried_judge_still_trains_the_same_judge(copy):
    study = Study(copy("own-cage"))
    assert study.train()["taste"] == "carried"
    scores = [one["score"] for one in EXPECTED["own-cage"]["forms"]["1"]]
    assert [one["score"] for one in study.forms()] == pytest.approx(scores, abs=1e-3)


def test_new_votes_move_an_old_study_to_the_usual_input_unless_it_chose_another(copy):
    for name, kind in (("ornate-cube", "detail"), ("ornate-column", "weights")):
        study = Study(copy(name))
        cast_simulated(study, 5)
        assert study.run(evaluations=16)["winners"] and study.status()["judge"]["input"] == kind


def test_the_pages_judges_are_known_and_a_form_that_was_put_away_comes_back_as_edited(copy):
    study, expected = Study(copy("followed")), EXPECTED["followed"]
    folder, away = Folder(study.path), expected["put_away"]
    for number, followed in expected["followed"].items():
        assert folder.judges.training(int(number)).followed == followed
    for number in expected["cleared"]:
        with pytest.raises(VenustasError, match="the pages have cleared"):
            study.score(away, judge=number)
    assert folder.judges.clear_passed(1) == [5, 6]  # 1 is from `train`, and a job used 3
    assert away not in folder.forms.ids()
    study.star(away)
    assert away in folder.forms.ids("edited")


def test_ada_is_one_voter_and_each_blind_vote_counts_for_one_job(copy):
    status, before = Study(copy("cube")).status(), EXPECTED["cube"]["status"]
    voters = before["voters"]
    assert status["voters"] == {
        "": voters[""],
        "Ada": voters["Ada"] + voters["ada"],
        "Bo": voters["Bo"],
    }
    assert [(test["job"], test["count"]) for test in status["blind_tests"]] == [(2, 24), (1, 25)]
    assert sum(test["count"] for test in status["blind_tests"]) == before["blind_test"]["count"]


def test_an_old_import_is_still_known_and_can_be_taken_back(copy):
    study, votes = Study(copy("cube")), EXPECTED["cube"]["status"]["votes"]
    assert study.import_votes(STORED / "cube-sheet.csv", voter="Bo")["skipped"] == 8
    assert study.revert_import(1)["votes"] == 8 and study.status()["votes"] == votes - 8


def test_old_imports_of_every_kind_come_apart(copy):
    """Rows as format 1 stored them: with ids; without, but timed; and then both with one more."""
    path, ours = copy("column"), [f"v{k:020x}" for k in range(4)]
    left, right = (form["id"] for form in EXPECTED["column"]["forms"]["1"][:2])
    with closing(sqlite3.connect(path / "study.sqlite")) as database, database:
        for vote in ("a", "b", *ours):
            row = vote, left, right, "2026-01-02 10:00"
            database.execute(
                "INSERT INTO votes VALUES (NULL, ?, ?, ?, 'left', '', ?, 'duel', 9)", row
            )
        for held in (ours[:3], ["a", "b", *ours]):
            database.execute("INSERT INTO imports VALUES (?)", [json.dumps(held)])
    assert [one["votes"] for one in Study(path).imports()] == [2, 3, 1]
    assert Study(path).revert_import(3)["votes"] == 1


def schema(path):
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT name, sql FROM sqlite_master WHERE sql NOTNULL").fetchall()
    return {name: re.sub(r"--.*|\s", "", sql) for name, sql in rows}


def test_a_migrated_database_is_like_a_new_one_and_the_old_is_kept(copy, tmp_path):
    path = copy("column")
    Study(path), Database.create(tmp_path / "new.sqlite")
    assert schema(path / "study.sqlite") == schema(tmp_path / "new.sqlite")
    backup = path / "backups/format-1"
    assert schema(backup / "study.sqlite") == schema(STORED / "column/study.sqlite")
    for judge in (STORED / "column/judges").iterdir():
        assert (backup / "judges" / judge.name).read_bytes() == judge.read_bytes()
    migrated = contents(path)
    assert_whole(path)
    assert contents(path) == migrated


KILL = """
import os, sys
from venustas import Study
sync, left = os.fsync, int(sys.argv[2])
def dying(file):
    global left
    if (left := left - 1) < 0:
        os._exit(9)
    sync(file)
os.fsync = dying
Study(sys.argv[1])
"""


def test_a_migration_that_is_killed_at_each_write_goes_on(copy):
    path, kills = copy("column"), 0
    while subprocess.run([sys.executable, "-c", KILL, path, str(kills // 2)]).returncode:
        kills += 1
    assert kills > 3
    assert_whole(path)
    with np.load(path / "backups/format-1/judges/2.npz") as kept:
        assert "head.base.pull" in kept


def test_a_study_is_not_migrated_under_an_older_job(copy):
    path = copy("pictures")
    before = contents(path)
    with FileLock(path / "job.lock"), pytest.raises(VenustasError, match="an older Venustas is"):
        Study(path)
    assert contents(path) == before


def test_a_judge_or_a_plan_of_another_format_is_never_misread(copy):
    path = copy("column")
    folder = Folder(path)
    shutil.copy(STORED / "column/judges/2.npz", path / "judges/2.npz")
    with pytest.raises(VenustasError, match="has format 1, not 2"):
        folder.judges.load(2)
    folder._db.write("UPDATE jobs SET plan = json_set(plan, '$.format', 99)")
    with pytest.raises(VenustasError, match="upgrade Venustas"):
        folder.jobs.last()
