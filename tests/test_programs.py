"""Every benchmark and script runs to its end at a tiny size, so that none rots unnoticed."""

import os
import runpy
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from web_fixtures import program as program_path

from venustas.judging.starter import RATINGS
from venustas.models.network import Network

ROOT = Path(__file__).parents[1]
SHARED_PARTS = {"idling", "plain_stack", "rated", "scale", "strangers", "trial", "voters"}
# Each benchmark's arguments, and something that it prints last.
RUNS = {
    "judge": ("", "votes on the best"),
    "honesty": ("--runs 1", "a taste, 300 votes, 1,000 forms"),
    "people": ("ratings", "lomas: "),
    "winners": ("--evaluations 32 --voters massive --seeds 0", "all "),
    "atlas": ("", "and ours after half"),
    "looks": (f"{ROOT}/data/ratings/cube.jsonl", "the teacher"),
    "steering": ("", "nearest library form"),
    "endurance": ("", "8 forms: "),
    "voting": ("--voters 2 --votes 10", "0 lost"),
    "everything": (
        "libraries --sizes large --padded --parts api pages --skip solid|api:.init",
        "95%",
    ),
    "speed": ("smooth --seconds 0.1", "generate: "),
    "scaling": ("study", "simulated cores"),
    "waits": ("", "Ctrl-C to exit"),
    "ornament": ("", "draft against picture"),
    "elements": ("forms commissions", "estimate is"),
    "renderers": ("", "mean difference"),
    "subdivision": (f"{ROOT}/data/cages/vase.obj 2", "with no symmetry"),
    "reading": ("", "3mf: 512 triangles"),
    "workshop": ("slices", "faults: none"),
    "photos": ("--only wall.png grey-film.webp vase.glb", "vase.glb: "),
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
    assert {path.stem for path in ROOT.glob("scripts/*.py")} == {"examples", "pretrain", "starter"}


@pytest.mark.parametrize("name", RUNS)
def test_a_benchmark_runs(name, workplace, request, monkeypatch, capfd):
    if name in ("speed", "renderers"):
        request.getfixturevalue("opengl")
    if name == "waits":
        program_path("chromium-headless-shell", "chromium")
    if name == "scaling":
        shutil.copytree(request.getfixturevalue("master_study").path, "study")
    if name in ("people", "looks"):
        request.getfixturevalue("teacher")
    if name == "subdivision" and not (find_library("osdCPU") or os.environ.get("CI")):
        pytest.skip("OpenSubdiv is not installed")
    (words, last), program = RUNS[name], str(ROOT / f"benchmarks/{name}.py")
    monkeypatch.setattr(sys, "argv", [program, *words.split()])
    if name in ("speed", "waits"):  # whose OpenGL and browser would clash with other tests' own
        subprocess.run([sys.executable, *sys.argv], check=True)
    else:
        runpy.run_path(program, run_name="__main__")
    assert last in capfd.readouterr().out


def run_script(monkeypatch, name, *words):
    monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
    runpy.run_path(str(ROOT / f"scripts/{name}.py"), run_name="__main__")


def test_pretraining_makes_a_network_that_loads(tmp_path, monkeypatch, teacher):
    few = "--kinds", "cube", "--most", 1, "--chunk", 4, "--precision", "float32"
    run_script(monkeypatch, "examples", tmp_path / "forms", *few)
    brief = "--steps", 1, "--precision", "float32"
    run_script(monkeypatch, "pretrain", tmp_path / "forms", "picture", tmp_path / "a.npz", *brief)
    with np.load(tmp_path / "a.npz") as weights:
        features = Network(weights, "picture").features(np.zeros((1, 64, 64), np.uint8))
    assert features.shape == (1, 248) and np.isfinite(features).all()


def test_the_starter_taste_was_embedded_by_todays_network(tmp_path, monkeypatch):
    path = min(ROOT.glob("data/ratings/*.jsonl"))
    (tmp_path / path.name).write_bytes(b"\n".join(path.read_bytes().splitlines()[:6]))
    run_script(monkeypatch, "starter", tmp_path, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as fresh, np.load(RATINGS) as shipped:
        ours, theirs = (np.diff(one["embeddings"][:6], axis=0).ravel() for one in (fresh, shipped))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.999
