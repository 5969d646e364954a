"""Every benchmark and script runs to its end at a tiny size, so that none rots unnoticed."""

import os
import runpy
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from venustas.models.network import Network

ROOT = Path(__file__).parents[1]
SHARED_PARTS = {"plain_stack", "scale", "voters"}
# Each benchmark's arguments, and something that it prints last.
RUNS = {
    "judge": ("", "weights, from 300"),
    "honesty": ("--runs 1", "a taste, 300 votes, 1,000 forms"),
    "people": ("ratings", "lomas: "),
    "winners": ("--evaluations 32 --voters massive", "cma_es, massive"),
    "steering": ("", "nearest library form"),
    "endurance": ("", "8 forms: "),
    "voting": ("--voters 2 --votes 10", "0 lost"),
    "everything": (
        "libraries --sizes large --padded --parts api pages --skip solid|api:.init",
        "95%",
    ),
    "speed": ("--seconds 0.1", "generate: "),
    "ornament": ("", "draft against picture"),
    "elements": ("forms commissions", "estimate is"),
    "renderers": ("", "mean difference"),
    "subdivision": (f"{ROOT}/data/cages/vase.obj 2", "with no symmetry"),
    "solids": ("forms --count 1", "cube-"),
}


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """One folder for all, since they share their caches. It has made-up ratings for people.py."""
    folder, rng = tmp_path_factory.mktemp("benchmarks"), np.random.default_rng(0)
    patterns, lomas = folder / "ratings/patterns", folder / "ratings/lomas"
    patterns.mkdir(parents=True), lomas.mkdir()
    for k in range(15):
        Image.fromarray(rng.integers(256, size=(8, 8), dtype="u1")).save(patterns / f"{k}.png")
    rows = "".join(f"{k}.png,simulated,{k}\n" for k in range(15))
    (patterns / "ratings.csv").write_text("image,rater,beauty_response\n" + rows)
    rows = "".join(f"0,0,0,{k},{rng.random()}\n" for k in range(15))
    (lomas / "LomasDataset.csv").write_text("a,b,c,score,parameter\n" + rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCHMARK_SMOKE", str(folder))
        patch.syspath_prepend(ROOT / "benchmarks")
        patch.chdir(folder)
        yield folder


def test_no_program_is_left_out():
    assert {path.stem for path in ROOT.glob("benchmarks/*.py")} == RUNS.keys() | SHARED_PARTS
    assert [path.name for path in ROOT.glob("scripts/*.py")] == ["pretrain.py"]


@pytest.mark.parametrize("name", RUNS)
def test_a_benchmark_runs(name, workplace, request, monkeypatch, capfd):
    if name in ("speed", "renderers"):
        request.getfixturevalue("opengl")
    if name == "subdivision" and not (find_library("osdCPU") or os.environ.get("CI")):
        pytest.skip("OpenSubdiv is not installed")
    (words, last), program = RUNS[name], str(ROOT / f"benchmarks/{name}.py")
    monkeypatch.setattr(sys, "argv", [program, *words.split()])
    if name == "speed":  # its own OpenGL renderer would close the one that other tests share
        subprocess.run([sys.executable, *sys.argv], check=True)
    else:
        runpy.run_path(program, run_name="__main__")
    assert last in capfd.readouterr().out


def test_pretraining_makes_a_network_that_loads(tmp_path):
    options = ["--chunks", "25", "--chunk", "2", "--steps", "10"]
    subprocess.run(
        [sys.executable, ROOT / "scripts/pretrain.py", tmp_path / "a.npz", *options], check=True
    )
    with np.load(tmp_path / "a.npz") as weights:
        features = Network(weights, "picture").features(np.zeros((1, 64, 64), np.uint8))
    assert features.shape == (1, 154)
