"""PrusaSlicer takes our solids as they are, and slices them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from venustas import export

CUBE = Path(__file__).parents[3] / "data/recipes/cube.json"


def prusa(*words):
    if not shutil.which("prusa-slicer") and not os.environ.get("CI"):
        pytest.skip("prusa-slicer is not installed")
    command = ["prusa-slicer", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def info(path):
    return dict(
        re.findall(r"(\w+) = +(\S+)", prusa("--datadir", path.parent / "settings", "--info", path))
    )


# On an icosahedron the form needs a foot, and on a cube it needs pads under its tips.
@pytest.mark.parametrize(("suffix", "cage"), [(".stl", "icosahedron"), (".3mf", "cube")])
def test_it_is_one_manifold_part_of_the_right_size_and_slices(tmp_path, suffix, cage):
    out = tmp_path / f"form{suffix}"
    (made,) = export(CUBE, out, solid=True, size="3cm", detail=0.75, levels=4, cage=cage)
    seen = info(out)
    assert (seen["manifold"], seen["number_of_parts"]) == ("yes", "1")
    assert not {"degenerate_facets", "edges_fixed", "facets_removed", "facets_reversed"} & set(seen)
    assert [float(seen[f"size_{axis}"]) for axis in "xyz"] == pytest.approx(
        made["size_mm"], abs=0.01
    )
    assert max(made["size_mm"]) == 30
    assert float(seen["volume"]) == pytest.approx(made["volume_mm3"], rel=1e-3)

    layers = "--layer-height", 0.4, "--first-layer-height", 0.4, "--perimeters", 1
    layers += "--fill-density", "0%"
    prusa(
        "--datadir",
        tmp_path / "settings",
        "--export-gcode",
        *layers,
        "-o",
        tmp_path / "a.gcode",
        out,
    )
    heights = re.findall(r"^;Z:([\d.]+)", (tmp_path / "a.gcode").read_text(), re.M)
    assert float(heights[-1]) == pytest.approx(made["size_mm"][2], abs=0.8) and len(heights) > 70


def test_it_would_notice_a_form_that_is_not_made_solid(tmp_path):
    export(CUBE, tmp_path / "raw.stl", cage="panel", size=30, levels=2)
    assert info(tmp_path / "raw.stl")["manifold"] == "no"
