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
    assert (judge["taste"], judge["votes"]) == ("starter", 12) and "18 more votes" in judge["note"]
    assert "model-labelled ratings and 12 votes" in printed(capsys, "status", study.path)


def test_the_first_votes_overrule_the_starter_taste(study):
    opposite = {form["id"]: -form["score"] for form in study.forms()}
    cast_simulated(study, 15, opposite)
    assert study.train()["taste"] == "starter" and agreement(study, opposite) > 0.7


def test_run_keeps_an_input_that_was_chosen(study):
    assert study.status()["judge"]["input"] == "detail"
    study.train(input="picture")
    cast_simulated(study, 40)
    assert study.run(evaluations=8)["judge"] == 3 and study.status()["judge"]["input"] == "picture"
    with pytest.raises(VenustasError, match="forms have no colour"):
        study.train(input="colour")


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


def test_all_inputs_train_and_search(study, capsys):
    cast_simulated(study, 200)
    rows = command(capsys, "train", study.path, "--compare")
    assert [row["input"] for row in rows] == ["picture", "maps", "weights", "detail"]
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


def test_own_pictures_can_be_judged_but_not_searched(tmp_path, capsys, teacher):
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


@pytest.fixture
def tinted(tmp_path):
    """Pictures that differ in their warmth, and in greys that have nothing to do with it."""
    source, rng = tmp_path / "tinted", np.random.default_rng(0)
    source.mkdir()
    warmth = {f"p{k}": k - 10 for k in range(20)}
    for name, warm in warmth.items():
        greys = rng.integers(70, 180, size=(6, 6, 1)).repeat(16, axis=0).repeat(16, axis=1)
        tint = warm * np.array([3, -0.95, -3])  # which leaves the grey as it is
        Image.fromarray((greys + tint).astype(np.uint8)).save(source / f"{name}.png")
    return Study.create(tmp_path / "s", pictures=source), warmth


def test_a_taste_for_warm_pictures_is_learnt_and_can_be_carried_to_forms(tinted, teacher, tmp_path):
    study, warmth = tinted
    voted = {name: warm for name, warm in warmth.items() if warm % 2}
    unseen = {name: warm for name, warm in warmth.items() if name not in voted}
    cast_simulated(study, 60, voted)
    study.train(input="detail")
    assert agreement(study, unseen) < 0.7
    assert study.train()["input"] == "colour" and agreement(study, unseen) > 0.9
    forms = Study.create(tmp_path / "forms", levels=3, taste_from=study.path)
    forms.generate(6)
    assert [forms.train()[key] for key in ("input", "taste")] == ["detail", "carried"]


def test_without_the_teacher_own_pictures_say_what_to_do(tinted, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("no route to the host")

    study, warmth = tinted
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    cast_simulated(study, 40, warmth)
    with pytest.raises(
        VenustasError, match=r"dinov2-small could not be downloaded.*--input detail"
    ):
        study.train()
    assert study.train(input="detail")["taste"] == "votes" and len(study.ask(5)) == 5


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
    monkeypatch.setattr("venustas.judging.training.get_args", lambda _: ["detail"])  # to compare
    for call in (study.train, study.compare, study.ask):
        seen = set()
        with threadpool_limits(2):
            call()
            assert (seen, threads()) == ({1}, {2})


def test_the_number_of_cores_changes_no_judge(study, monkeypatch):
    def trained(cores):
        monkeypatch.setattr("venustas.judging.training.usable_cores", lambda: cores)
        return study.train() | {"judge": 0}, [form["score"] for form in study.forms()]

    cast_simulated(study, 60)
    assert trained(1) == trained(4)
