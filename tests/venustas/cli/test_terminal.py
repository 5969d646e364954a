"""What the commands print, wherever it goes."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from venustas.cli import main, text
from venustas.exports.exporting import Exported
from venustas.progress import Progress
from venustas.store.files import write_file


def test_redirected_output_is_utf8_whatever_the_code_page(study):
    """cp1251 is what Windows redirects in for a Russian user, and it has no é."""
    words = [sys.executable, "-m", "venustas", "status", study.path]
    out = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1251"})
    assert "étude one" in out.decode("utf-8")


def test_a_slow_first_step_does_not_count_toward_the_time_left(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with Progress("Drawing") as progress:
        for clock[0], done in ((600, 0.25), (660, 0.5)):
            progress.update(done)
    lines = [line.split(": ")[1] for line in capsys.readouterr().err.splitlines()]
    assert lines == ["started", "25%", "50%, 02:00 left", "ended"]


def test_a_file_that_another_program_holds_is_named_and_kept(tmp_path, monkeypatch):
    def refuse(source, target):  # as Windows does
        raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))

    path = tmp_path / "votes.csv"
    write_file(path, "old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError) as caught:
        write_file(path, "new")
    assert caught.value.filename == str(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_each_solid_has_its_warnings_beside_its_files():
    def solid(*warnings):
        figures = {"size_mm": [9, 9, 9], "volume_mm3": 1, "triangles": 4, "thinnest_neck_mm": 1}
        return SimpleNamespace(
            **figures,
            thinnest_wall_mm=1,
            weight_kg={"PLA": 1},
            capacity_mm3=None,
            warnings=warnings,
            has_foot=False,
            cutting=None,
            piece_list=(),
            overhang=0.1,
        )

    written = [
        Exported("a", ["weak.stl"], solid("it may snap")),
        Exported("b", ["sound.stl"], solid()),
    ]
    weak, sound = text.exported(written).split("\n\n")
    support = "As it stands, 10% of its surface needs support."
    assert weak.endswith(f"it may snap\n{support}\nweak.stl")
    assert sound.endswith(f"PLA.\n{support}\nsound.stl")


def test_the_bare_command_lists_the_commands(capsys):
    with pytest.raises(SystemExit, match="0"):
        main([])
    assert "example: venustas run my-study" in capsys.readouterr().out
