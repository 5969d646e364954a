"""Training, asking and explaining, with simulated votes."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.linalg import cholesky
from scipy.stats import spearmanr
from studies import cast_simulated, command, coverage, printed
from threadpoolctl import threadpool_info, threadpool_limits

from venustas import Study, VenustasError
from venustas.judging.asking import Asker
from venustas.store.folder import Folder
from venustas.store.votes import Vote


def agreement(study, taste, judge=None):
    forms = [form for form in study.forms(judge=judge) if form["id"] in taste]
    return spearmanr([form["score"] for form in forms], [taste[form["id"]] for form in forms])[0]


def test_too_few_votes_say_how_many_more(study, capsys):
    cast_simulated(study, 12)
    judge = command(capsys, "train", study.path)
    assert (judge["taste"], judge["votes"]) == ("starter", 0) and "18 more votes" in judge["note"]


def test_votes_replace_the_starter_taste_and_judges_are_kept(study, capsys):
    starter, taste = study.forms(), coverage(study)
    cast_simulated(study, 200)
    job = command(capsys, "run", study.path, "--evaluations", 200)
    judge = study.status()["judge"]
    assert (job["judge"], judge["taste"], judge["votes"], judge["simulated_votes"]) == (
        2,
        "votes",
        200,
        0,
    )
    assert (
        judge["interval"][0] < judge["accuracy"] < judge["interval"][1] and judge["accuracy"] > 0.8
    )
    assert judge["learnt"] and job["note"] is None
    assert agreement(study, taste) > 0.9 > agreement(study, taste, judge=1)
    assert [form for form in study.forms(judge=1) if form["id"] in taste] == starter
    assert "starter" not in Path(job["report"]).read_text("utf-8").replace(str(study.path), "")
    assert command(capsys, "run", study.path, "--evaluations", 8)["judge"] == 2


def test_all_three_inputs_train_and_search(study, capsys):
    cast_simulated(study, 200)
    rows = command(capsys, "train", study.path, "--compare")
    assert [row["input"] for row in rows] == ["picture", "maps", "weights"]
    assert len({row["count"] for row in rows}) == 1 and rows[1]["accuracy"] > 0.75
    for kind in ("maps", "weights"):
        assert study.train(input=kind)["input"] == kind
        assert agreement(study, coverage(study)) > 0.6
        assert study.optimize(evaluations=80)["winners"][0]["percentile"] > 95


def test_a_voters_judge_follows_that_voter_against_the_group(study, capsys):
    taste = coverage(study)
    cast_simulated(study, 250, voter="a")  # either alone clearly outvotes c
    cast_simulated(study, 250, voter="b", seed=1)
    cast_simulated(study, 100, {form: -value for form, value in taste.items()}, "c", seed=2)
    rows = {row["voter"]: row["accuracy"] for row in study.train()["agreement"]}
    assert rows["c"] < 0.3 and rows["a"] > 0.6 and agreement(study, taste) > 0.6
    assert "by c" in printed(capsys, "train", study.path, "--voter", "c")
    assert agreement(study, taste) < -0.6


def test_a_taste_carries_to_another_cage(study, tmp_path):
    with pytest.raises(VenustasError, match="only the starter taste"):
        Study.create(tmp_path / "new", levels=3, taste_from=study.path)
    cast_simulated(study, 200)
    study.train()
    new = Study.create(tmp_path / "new", cage="icosahedron", levels=4, taste_from=study.path)
    shutil.rmtree(study.path)
    new.generate(30)
    assert new.train()["taste"] == "carried"
    assert agreement(new, coverage(new)) > 0.7
    cast_simulated(new, 40)
    assert new.train()["taste"] == "votes" and agreement(new, coverage(new)) > 0.7


def test_own_pictures_can_be_judged_but_not_searched(tmp_path, capsys):
    source, radii = tmp_path / "my pictures", {f"disc é{k}": 8 + k for k in range(24)}
    source.mkdir()
    for k, (name, radius) in enumerate(radii.items()):
        disc = np.hypot(*np.mgrid[-40:40, -50:50]) < radius
        Image.fromarray(disc * np.uint8(220)).save(
            source / f"{name}{('.png', '.JPG')[k % 2]}", None
        )
    made = Study(command(capsys, "init", tmp_path / "s", "--pictures", source)["study"])
    assert {form["id"] for form in made.forms()} == set(radii)
    with pytest.raises(VenustasError, match="30 more votes"):
        made.train()
    cast_simulated(made, 100, radii)
    made.train()
    assert agreement(made, radii) > 0.9
    assert made.score(source / "disc é22.png")[0]["percentile"] > 75
    with pytest.raises(VenustasError, match="no weights to vary"):
        made.optimize()

    shutil.copy(source / "disc é0.png", source / "Disc é0.jpeg")
    with pytest.raises(VenustasError, match="both have the id"):
        Study.create(tmp_path / "t", pictures=source)


def test_winners_are_put_before_the_voter_and_blind_votes_are_reported(study, capsys):
    winners = {
        form["id"]
        for form in study.optimize(evaluations=500)["winners"]
        if form["origin"] == "winner"
    }
    pairs = command(capsys, "votes", "ask", study.path, "--count", 60)
    assert len(pairs) == 60 and all(pair["left"] != pair["right"] for pair in pairs)
    assert winners <= {form for pair in pairs for form in pair.values()}

    folder = Folder(study.path)
    asked = Asker(folder).blind_test(40, np.random.default_rng(0))
    asked = [one for one in asked if (one.left in winners) != (one.right in winners)][:10]
    sides = ["left" if (one.left in winners) == (k < 8) else "right" for k, one in enumerate(asked)]
    folder.votes.add(
        [
            Vote(str(k), one.left, one.right, sides[k], source="blind")
            for k, one in enumerate(asked)
        ],
    )
    assert "80.0% of 10 votes (95% interval 49% to 94%)" in study.report().read_text(
        encoding="utf-8"
    )


def test_fits_keep_blas_on_one_thread_and_give_it_back(study, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def spy(*args, **options):
        seen.update(threads())
        return cholesky(*args, **options)

    cast_simulated(study, 40)
    monkeypatch.setattr("venustas.models.laplace.cholesky", spy)
    for call in (study.train, study.compare, study.ask):
        seen = set()
        with threadpool_limits(2):
            call()
            assert (seen, threads()) == ({1}, {2})
