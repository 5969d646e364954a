"""Search and `generate` through the command line, beside the plain stack, in one run.

    uv run python benchmarks/speed.py [--seconds 30]

It needs OpenGL and an otherwise idle machine. Each run draws a new seed.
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


def once(search):
    """For the smoke test, in which one search stands for all."""
    result = search()
    return lambda *_: result


def plain_rate(space, size, work, seed):
    stack, points = PlainStack(space, size), space.draw(np.random.default_rng(seed), sized(14, 3))
    for point in points[:2]:
        work(stack, point)
    start = time.perf_counter()
    for point in points[2:]:
        work(stack, point)
    return len(points[2:]) / (time.perf_counter() - start)


def fidelity(study):
    """The scores that search sees, beside those of the voters' pictures."""
    folder = Folder(study.path)
    judge = folder.judges.load(1)

    def both(records):
        drafts = [
            draft_with_detail(one, folder.settings.view)[1]
            for one in folder.forms.recipes([r["id"] for r in records])
        ]
        return judge.assess(np.array(drafts)).score, np.array([r["score"] for r in records])

    seen, real = both([record for record in study.forms() if record["origin"] == "generated"])
    gaps = np.abs(np.subtract(*both(study.winners()))) / real.std()
    print(f"fidelity: Spearman {spearmanr(seen, real)[0]:.4f} over {len(real):,} forms")
    print(
        f"  on {len(gaps)} winners, in library deviations: "
        f"mean gap {gaps.mean():.3f}, largest {gaps.max():.3f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of each search")
    parser.add_argument("--ornament", default="none", help="or default; the plain stack has none")
    options = parser.parse_args()
    seconds, ornament = options.seconds, options.ornament
    seed = int(np.random.default_rng().integers(10**9))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "study"
        venustas("init", path, "--seed", seed, "--ornament", ornament, *sized([], ["--levels", 4]))
        generating = LIBRARY / venustas("generate", path, "--count", LIBRARY)[1]
        venustas("train", path)

        @sized(lambda search: search, once)
        def search(*options):
            job, wall = venustas("optimize", path, "--time", f"{seconds}s", *options)
            return job["evaluations"] / job["seconds"], wall - job["seconds"]

        (alone, _), (searching, overhead) = search("--workers", 1), search()
        study = Study(path)
        fidelity(study)
        form = study.winners()[0]["id"]
        for words in (
            ["status", path],
            ["list", path],
            ["export", form, path.with_suffix(".obj"), "--study", path],
        ):
            print(f"{words[0]}: {min(venustas(*words)[1] for _ in range(sized(3, 1))):.2f} s")
        settings = path / "study.toml"
        settings.write_text(
            settings.read_text().replace('renderer = "numba"', 'renderer = "pyrender"')
        )
        on_opengl, _ = search()

        space = Folder(path).space
        plain_search = plain_rate(space, 256, PlainStack.score, seed)
        plain_generate = plain_rate(
            space, 512, lambda s, p: s.picture(p).save(path.with_suffix(".png")), seed
        )
    print(
        f"search: {searching:.0f} forms/s, plain {plain_search:.2f}, "
        f"ratio {searching / plain_search:.0f}"
    )
    print(f"  and {overhead:.1f} s a job to load, store winners and report")
    print(f"  one worker: {alone:.0f} forms/s, ratio {searching / alone:.2f}")
    print(f"  on pyrender: {on_opengl:.1f} forms/s, ratio {on_opengl / plain_search:.0f}")
    print(
        f"generate: {generating:.1f} forms/s, plain {plain_generate:.2f}, "
        f"ratio {generating / plain_generate:.0f}"
    )


if __name__ == "__main__":
    main()
