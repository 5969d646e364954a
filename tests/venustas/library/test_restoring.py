import shutil

from studies import contents, printed
from web_fixtures import picture_study

from venustas import Study


def test_lost_pictures_are_noticed_and_drawn_again_as_they_were(study, capsys):
    pictures = contents(study.path / "pictures")
    for path in list(pictures)[:3]:
        path.unlink()
    assert "Lost pictures: 3" in printed(capsys, "status", study.path)
    study.forms()
    assert contents(study.path / "pictures") == pictures and not study.status()["lost_pictures"]


def test_the_users_own_pictures_are_asked_for(tmp_path_factory, capsys):
    study = Study(picture_study(tmp_path_factory).path)
    shutil.rmtree(study.path / "pictures")
    assert len(study.forms()) == study.status()["lost_pictures"] == 7
    assert "copy them back from a backup" in capsys.readouterr().err
