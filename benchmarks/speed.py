"""Search and `generate` through the command line, beside the plain stack, in one run.

    uv run python benchmarks/speed.py [smooth cube column] [--seconds 30]

`smooth` is the experiment's cube, with no ornament and the 64 × 64 picture. Any other word is a
cage, with every default. The plain stack gets as many quads, but carves no ornament and fits no
zones. It needs OpenGL and an otherwise idle machine. Each run draws a new seed.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from plain_stack import PlainStack
from scale import LIBRARY, sized
from scipy.stats import spearmanr

from venustas import Study, cli
from venustas.forms.rendering.render import draft_with_detail
from venustas.store.folder import Folder


def venustas(*words):
    """A command's JSON value, and its seconds from start to exit."""
    start = time.perf_counter()
    out = sized(in_a_new_process, in_this_process)([*map(str, words), "--json"])
    return json.loads(out), time.perf_counter() - start


def in_a_new_process(words):
    command = [sys.executable, "-m", "venustas", *words]
    return subprocess.run(command, capture_output=True, check=True).stdout


def in_this_process(words):
    with redirect_stdout(io.StringIO()) as out:
        assert cli.main(words) == 0
    return out.getvalue()


def plain_rate(space, size, work, seed):
    stack, points = PlainStack(space, size), space.draw(np.random.default_rng(seed), sized(32, 3))
    for point in points[:2]:
        work(stack, point)
    start = time.perf_counter()
    for point in points[2:]:
        work(stack, point)
    rate = len(points[2:]) / (time.perf_counter() - start)
    stack.renderer.delete()
    return rate


def fidelity(study):
    """The scores that search sees, beside those of the voters' pictures."""
    folder = Folder(study.path)
    judge = folder.judges.load(1)

    def both(records):
        drafts = [
            draft_with_detail(one, folder.settings.view)[judge.input == "detail"]
            for one in folder.forms.recipes([r["id"] for r in records])
        ]
        return judge.assess(np.array(drafts)).score, np.array([r["score"] for r in records])

    seen, real = both([record for record in study.forms() if record["origin"] == "generated"])
    gaps = np.abs(np.subtract(*both(study.winners()))) / real.std()
    print(f"  fidelity: Spearman {spearmanr(seen, real)[0]:.4f} over {len(real):,} forms")
    print(
        f"  on {len(gaps)} winners, in library deviations: "
        f"mean gap {gaps.mean():.3f}, largest {gaps.max():.3f}"
    )


def compare(case, path, seconds):
    seed, is_smooth = int(np.random.default_rng().integers(10**9)), case == "smooth"
    words = ["--ornament", "none"] if is_smooth else ["--cage", case]
    venustas("init", path, "--seed", seed, *words, *sized([], ["--levels", 4]))
    generating = LIBRARY / venustas("generate", path, "--count", LIBRARY)[1]
    venustas("train", path, *["--input", "picture"] * is_smooth)

    def search(*options):
        job, wall = venustas("optimize", path, "--time", f"{seconds}s", *options)
        return job["evaluations"] / job["seconds"], wall - job["seconds"]

    searching, overhead = search()
    space = Folder(path).space
    plain = plain_rate(space, 256, PlainStack.score, seed)
    print(f"{case}: {searching:.0f} forms/s, plain {plain:.2f}, ratio {searching / plain:.0f}")
    print(f"  and {overhead:.1f} s for a first job to load, store winners, explain and report")
    fidelity(Study(path))
    if is_smooth and sized(True, False):
        alone, _ = search("--workers", 1)
        print(f"  one worker: {alone:.0f} forms/s, ratio {searching / alone:.2f}")
        settings = path / "study.toml"
        settings.write_text(settings.read_text().replace('= "numba"', '= "pyrender"'))
        on_opengl, _ = search()
        print(f"  on pyrender: {on_opengl:.1f} forms/s, ratio {on_opengl / plain:.0f}")
    plain = plain_rate(space, 512, lambda s, p: s.picture(p).save(path.with_suffix(".png")), seed)
    print(
        f"  generate: {generating:.1f} forms/s, plain {plain:.2f}, ratio {generating / plain:.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["smooth", "cube", "column"])
    parser.add_argument("--seconds", type=float, default=30, help="of each search")
    options = parser.parse_args()
    for case in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            compare(case, Path(scratch) / "study", options.seconds)


if __name__ == "__main__":
    main()
