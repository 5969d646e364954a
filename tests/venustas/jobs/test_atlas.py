"""The atlas from job to job, and searches for more like given forms. Votes are simulated."""

import shutil

import numpy as np
import pytest
from studies import cast_simulated, command, coverage

from venustas import Study, VenustasError
from venustas.judging.features import form_features
from venustas.models.kernel import distances
from venustas.store.folder import Folder
from venustas.store.votes import Vote


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    made = Study.create(tmp_path_factory.mktemp("atlas") / "s", levels=5, seed=2)
    path = made.path / "study.toml"
    path.write_text(path.read_text("utf-8").replace("= 512", "= 256"), "utf-8")
    made.run(count=40, evaluations=600)
    return made


@pytest.fixture
def study(master, tmp_path):
    return Study(shutil.copytree(master.path, tmp_path / "s"))


def ids(forms):
    return [form["id"] for form in forms]


def apart(study, some, others):
    folder = Folder(study.path)
    judge = folder.judges.load(1)
    features = (form_features(folder, judge.input, judge.network, one) for one in (some, others))
    return distances(*map(judge.head.scaling.embed, features))


def test_the_atlas_is_listed_like_any_forms_and_drawn_only_then(study, capsys):
    assert "atlas" not in study.status()["origins"]
    atlas, winners = command(capsys, "list", study.path, "--atlas"), study.winners()
    assert atlas == study.atlas(job=1) and atlas[0].keys() == study.forms()[0].keys()
    assert set(ids(winners)) < set(ids(atlas)) and len(set(ids(atlas))) == len(atlas) > 35
    assert [form["score"] for form in atlas] == sorted((f["score"] for f in atlas), reverse=True)
    assert np.median([form["percentile"] for form in atlas]) > 80
    assert study.status()["origins"]["generated"] == 40 and not study.status()["lost_pictures"]


def test_the_next_job_builds_on_it(study):
    before = study.atlas()
    study.optimize(evaluations=8)
    assert len(set(ids(before)) & set(ids(study.atlas()))) > 0.75 * len(before)
    with pytest.raises(VenustasError, match="a later job has built on it; the last is job 2's"):
        study.atlas(job=1)


def test_jobs_that_see_part_of_the_space_leave_the_whole_atlas_alone(study):
    before = study.atlas()
    study.optimize(evaluations=16, start=before[0]["id"])
    assert ids(study.atlas()) == ids(before)
    study.optimize(evaluations=16, require=["convexity>0.85"])
    ruled = study.atlas()
    assert 0 < len(ruled) < len(before) and ids(study.atlas(job=1)) == ids(before)
    assert min(study.explain_form(ruled[k]["id"])["measures"]["convexity"] for k in (0, -1)) > 0.84


def test_bettered_forms_retire_unless_wanted_and_a_late_vote_on_one_is_kept(study, tmp_path):
    mapped = [form["id"] for form in study.atlas() if form["origin"] == "atlas"]
    folder, library = Folder(study.path), Folder(study.path).forms.library()
    pictures = {form: folder.forms.picture(form).read_bytes() for form in mapped}
    study.star(mapped[0])
    folder.votes.add([Vote("early", mapped[1], library[0], "left")])
    cast_simulated(study, 150, {f: -c for f, c in coverage(study).items() if f in library})
    study.run(evaluations=600)
    retired = folder.forms.ids("retired")
    assert len(retired) >= 4 and not {*mapped[:2]} & {*retired}
    assert not {*retired} & {*ids(study.forms())}
    assert not any(folder.forms.picture(form).exists() for form in retired)

    folder.votes.add([Vote("from an open page", retired[0], library[0], "left")])
    (tmp_path / "a.csv").write_text(f"left,right,winner\n{retired[1]},{library[0]},left\n")
    assert study.import_votes(tmp_path / "a.csv")["imported"] == 1
    study.star(retired[2])
    assert study.score(retired[3])[0]["score"] is not None
    assert study.train()["votes"] == 153 and {*retired[:3]} < {*ids(study.forms())}
    assert all(folder.forms.picture(form).read_bytes() == pictures[form] for form in retired[:3])


def test_more_like_the_starred_serves_each_of_them(study):
    with pytest.raises(VenustasError, match="no form is starred"):
        study.optimize(start="starred")
    library = [form for form in study.forms() if form["origin"] == "generated"]
    starred = ids(library[k] for k in (0, 15, 30))
    for form in starred:
        study.star(form)
    winners = study.optimize(start="starred", evaluations=400)["winners"]
    assert {form["start"] for form in winners[:3]} == set(starred)
    gaps = apart(study, ids(winners[:6]), starred)
    assert [starred[k] for k in gaps.argmin(axis=1)] == [form["start"] for form in winners[:6]]
    assert gaps.min(axis=1).max() < 0.8
    assert (
        max(form["score"] for form in winners if form["start"] == starred[2]) > library[30]["score"]
    )


def test_a_blend_lies_between_its_parents(study):
    library = Folder(study.path).forms.library()
    gaps = apart(study, library[:1], library)[0]
    parents = library[0], library[np.argsort(gaps)[30]]
    winners = study.optimize(start=parents[0], blend=parents[1], evaluations=400)["winners"]
    found = apart(study, ids(winners[:3]), list(parents)) / np.sort(gaps)[30]
    assert found.min() > 0.3 and found.max() < 1
    for options in ({}, {"start": parents[1]}, {"start": "starred"}):
        with pytest.raises(VenustasError, match="a blend is of two"):
            study.optimize(blend=parents[1], **options)
