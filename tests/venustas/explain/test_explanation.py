"""What `explain` says of simulated voters whose taste is known."""

import numpy as np
import pytest
from PIL import Image
from studies import cast_simulated, command, printed

from venustas import Study
from venustas.explain.measure_effects import measure_effects
from venustas.forms.measures import measure
from venustas.judging.summary import required_judge
from venustas.store.folder import Folder
from venustas.store.votes import Vote


def measured(study, name):
    forms = Folder(study.path).forms
    return {form: measure(forms.inputs([form])[0], [name])[name] for form in forms.ids()}


def test_explain_names_the_measure_behind_a_taste(study, capsys):
    folder = Folder(study.path)
    taste = {
        form: -measure(pixels)["sharpness"]
        for form, pixels in zip(
            folder.forms.ids(), folder.forms.inputs(folder.forms.ids()), strict=True
        )
    }
    cast_simulated(study, 300, taste)
    study.train()
    found = command(capsys, "explain", study.path)
    assert found["named"][0]["measure"] == "sharpness" and found["named"][0]["interval"][1] < 0
    assert "global_symmetry" in found["constant"] and found["held_out_r2"] > 0.5
    assert found["levels"][1]["effect"] > found["levels"][4]["effect"]
    assert "soft relief" in printed(capsys, "explain", study.path)
    one = command(capsys, "explain", study.path, folder.forms.ids()[0])
    assert (
        one["measures"]["sharpness"] == -taste[one["id"]]
        and Image.open(one["heat_map"]).mode == "RGB"
    )


def test_narrower_ranges_can_be_accepted(study):
    study.generate(240)
    folder, settings = Folder(study.path), study.path / "study.toml"
    settings.write_text("# my note\n" + settings.read_text())
    cast_simulated(
        study,
        1500,
        dict(
            zip(
                folder.forms.ids(),
                [one.weights[0, 1, 3] for one in folder.forms.recipes(folder.forms.ids())],
                strict=True,
            )
        ),
    )
    study.train(input="weights")
    (change,) = study.explain(accept=True)["ranges"]
    assert (change["level"], change["weight"]) == (2, "edge_blend")
    assert Folder(study.path).space.low[0, 1, 3] == change["narrower"][0] > change["range"][0]
    assert settings.read_text().startswith("# my note")


def test_a_voter_who_always_picks_the_spikier_form_is_told_that_alone(study, capsys):
    cast_simulated(study, 1000, {k: -v for k, v in measured(study, "convexity").items()})
    study.train()
    said = printed(capsys, "explain", study.path)
    assert said.count("convexity") == 1 and "(less convexity)" in said
    assert "noise" not in said.lower()


def test_a_voter_who_likes_a_middle_amount_is_told_that_alone(study, capsys):
    values = measured(study, "sharpness")
    middle = np.median(list(values.values()))
    cast_simulated(study, 1000, {form: -abs(value - middle) for form, value in values.items()})
    study.train()
    said = printed(capsys, "explain", study.path)
    assert said.count("sharpness") == 1 and "a middle amount of sharpness" in said


@pytest.mark.parametrize("share", [0.5, 1])
def test_two_forms_explain_nothing(study, capsys, share):
    folder = Folder(study.path)
    pair = folder.forms.ids()[:2]
    folder.votes.add(Vote(str(k), *pair, "left" if k < 40 * share else "right") for k in range(40))
    assert not study.train()["learnt"]
    found = study.explain()
    assert (found["named"], found["r2"], found["held_out_r2"]) == ([], None, None)
    assert "Too few forms" in printed(capsys, "explain", study.path)


def test_a_voter_who_never_errs_is_told_the_measure_that_they_follow(study):
    """With no noise to bound it, that measure's effect has the largest error of all."""
    taste = dict(list(measured(study, "white_space").items())[:40])
    cast_simulated(study, 240, taste)
    study.train()
    assert study.explain()["named"][0]["measure"] == "white_space"


def test_each_weight_is_named_with_its_zone(tmp_path, capsys):
    study = Study.create(tmp_path / "vase", cage="vase", levels=2, ornament="none")
    study.generate(8)
    study.train(input="weights")
    first = study.explain()["weights"][0]
    assert first["zone"] in ("foot", "body", "neck")
    said = printed(capsys, "explain", study.path)
    assert f"the {first['zone']}'s" in said
    assert f"({first['zone']}.{first['level']}.{first['weight']})" in said


@pytest.mark.parametrize(("enough", "measured"), [(20, range(30, 50)), (60, [60]), (99, [80])])
def test_many_votes_are_regressed_among_few_forms(study, monkeypatch, enough, measured):
    monkeypatch.setattr("venustas.explain.measure_effects._MOST_VOTES", 500)
    monkeypatch.setattr("venustas.explain.measure_effects._ENOUGH_FORMS", enough)
    cast_simulated(study, 2000)
    folder = Folder(study.path)
    (study.path / "cache/measures.npz").unlink(missing_ok=True)
    found = measure_effects(folder, required_judge(folder), np.random.default_rng(0), None)
    with np.load(study.path / "cache/measures.npz") as kept:
        assert found.votes == 500 and len(kept["keys"]) in measured
