"""Work that is kept is not done again, and changes no answer."""

import shutil

import pytest
from studies import cast_simulated

from venustas.explain import weight_effects
from venustas.forms import measures
from venustas.models.network import Network
from venustas.store.cache import cached
from venustas.store.folder import Folder


def test_only_missing_rows_are_made_until_the_stamp_or_the_file_changes(study):
    folder, made = Folder(study.path), []

    def make(keys):
        for key in keys:
            if key == "!":
                raise KeyboardInterrupt
            made.append(key)
            yield [ord(key)]

    with pytest.raises(KeyboardInterrupt):
        cached(folder, "codes", "ab!", make)
    assert cached(folder, "codes", "cba", make).tolist() == [[99], [98], [97]]
    cached(folder, "codes", "a", make, stamp=2)
    path = study.path / "cache/codes.npz"
    path.write_bytes(path.read_bytes()[:200])
    assert cached(folder, "codes", "a", make, stamp=2).tolist() == [[97]]
    assert made == list("abcaa")


def test_a_later_judge_is_explained_without_drawing_or_measuring(study, monkeypatch):
    study.explain()
    cast_simulated(study, 100)
    with monkeypatch.context() as patch:
        patch.delattr(Network, "features")
        study.train()
    with monkeypatch.context() as patch:
        patch.delattr(measures, "measure_all")
        patch.delattr(weight_effects, "draw_drafts")
        found = study.explain()
    shutil.rmtree(study.path / "cache")
    study.train()
    assert study.explain() == found | {"judge": 3}


def test_generate_leaves_no_scoring_to_list(study, monkeypatch):
    study.generate(82)
    monkeypatch.delattr(Network, "features")
    assert len([form for form in study.forms() if form["score"] is not None]) == 82
