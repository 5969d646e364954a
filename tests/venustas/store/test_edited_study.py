"""A study from a newer release, or with settings unlike its pictures, is refused untouched."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from studies import contents

from venustas.cli import main
from venustas.store.database import Database
from venustas.store.folder import Folder

STORED = Path(__file__).parents[2] / "fixtures/format-1/study"
DRAWING = ["generate . --count 99", "train .", "run . --evaluations 9"]
OTHERS = ["status .", "list .", "score . ID", "votes export . a.csv", "votes import . votes.csv"]


@pytest.fixture
def assert_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "étude one"))
    Folder(".").close()  # which brings it up to date
    left, right, *_ = (picture.stem for picture in STORED.glob("pictures/*.png"))
    Path("votes.csv").write_text(f"left,right,winner,voter\n{left},{right},tie,Ada\n")

    def check(message, commands=DRAWING):
        before = contents(Path())
        for command in commands:
            assert main(command.replace("ID", left).split()) == 1
            assert message in capsys.readouterr().err
        assert contents(Path()) == before

    return check


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('cage = "cage.json"', 'cage = "cube"', "cage was 'cage.json'"),
        ('cage = "cage.json"', "", "'cage' is missing"),
        ('= "free"', '= "fixed"', "boundary was 'free'"),
        ("seed = 0", 'axis = "z"\nsets = [0, 1]', "axis was"),
        ("azimuth = 45", "azimuth = 46", "azimuth was 45"),
        ("elevation = 0", "elevation = 1", "elevation was 0"),
        ("width = 128", "width = 136", "width was 128"),
        ("height = 128", "height = 136", "height was 128"),
        ("[[level]]", "[[level]]\n[[level]]", "levels was 3"),
    ],
)
def test_an_edit_of_a_lasting_key(assert_refused, old, new, message):
    settings = Path("study.toml")
    settings.write_text(settings.read_text().replace(old, new, 1))
    assert_refused(message)


def test_an_edit_of_the_cage(assert_refused):
    cage = Path("cage.json")
    cage.write_text(cage.read_text().replace(".", ".1", 1))
    assert_refused("cage.json has been edited")


def test_a_newer_database(assert_refused):
    with closing(sqlite3.connect("study.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert_refused("newer Venustas", DRAWING + OTHERS)


def test_newer_settings(assert_refused):
    Path("study.toml").write_text("format = 99\nnew = 1")
    assert_refused("newer Venustas", DRAWING + OTHERS)


def test_votes_can_be_exported_whatever_befell_the_settings(assert_refused):
    Path("study.toml").write_text("[")
    assert_refused("not valid TOML")
    assert main(["votes", "export", ".", "a.csv"]) == 0


def test_the_view_can_change_after_generating_found_no_form(tmp_path):
    shutil.copy(STORED / "study.toml", tmp_path)
    shutil.copy(STORED / "cage.json", tmp_path)
    Database.create(tmp_path / "study.sqlite")
    Folder(tmp_path).forms.add([], "generated")
    settings = tmp_path / "study.toml"
    settings.write_text(settings.read_text().replace("azimuth = 45", "azimuth = 46"))
    assert Folder(tmp_path).settings.view.azimuth == 46
