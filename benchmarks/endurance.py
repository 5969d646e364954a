"""Long jobs and large sizes, through the command line.

    uv run python benchmarks/endurance.py [PART...]

Parts: kills, hour, large_mesh, large_library.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from scale import LEVELS, sized
from trial import Trial
from winners import BETWEEN, judged, searched, show

from venustas import Study

KILLS = sized(50, 1)
# Saving after every step makes a kill likely to land inside a write.
EAGER = "import venustas.cli as c, venustas.jobs.runner as j; j._SAVE_SECONDS = 0; exit(c.main())"


def start(*words, launcher=("-m", "venustas")):
    command = [sys.executable, *launcher, *map(str, words)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def watch(process, every=0.05):
    """Its memory in MB until it ends."""
    sizes = []
    while process.poll() is None:
        sizes.append(process.memory_info().rss / 1e6)
        time.sleep(every)
    assert process.returncode == 0
    return sizes


def small_study(path, **options):
    study = Study.create(path, ornament="none", **options)
    study.generate(sized(200, 24))
    study.train()
    return study


def kills(scratch):
    study, rng, budget = (
        small_study(scratch / "s", levels=5),
        np.random.default_rng(),
        sized(8000, 300),
    )
    unbroken = Study(shutil.copytree(study.path, scratch / "copy")).optimize(evaluations=budget)

    def done():
        return (study.status()["job"] or {}).get("evaluations", 0)

    for _ in range(KILLS):
        before, options = done(), ("--evaluations", budget, "--workers", rng.integers(1, 5))
        process = start("optimize", study.path, *options, launcher=("-c", EAGER))
        if rng.random() < 0.2:  # while it starts up
            time.sleep(rng.uniform(0, 4))
        else:
            while done() == before and process.poll() is None:
                time.sleep(0.02)
            time.sleep(rng.uniform(0, sized(0.25, 0)))
        assert process.poll() is None
        process.kill()
        process.wait()
    reached, resumed = done(), study.optimize(evaluations=budget)
    first, second = (
        [(one["id"], one["score"]) for one in job["winners"]] for job in (unbroken, resumed)
    )
    print(
        f"{KILLS} kills in the first {reached:,} of {budget:,} evaluations of job {resumed['job']}"
    )
    print(f"  the same {len(first)} winners and scores: {first == second}")


def hour(_):
    """An hour's search for a simulated voter, after the rounds of winners.py."""
    trial = Trial(sized("beauty", "massive"), 0)
    folder, _ = trial.folder, trial.taught(BETWEEN)
    show("1,600 evaluations", [{"ours": searched(trial, folder, sized(1600, 16))}])

    def megabytes():
        return sum(file.stat().st_size for file in folder.path.rglob("*")) / 1e6

    before = megabytes()
    sizes = watch(
        start("optimize", folder.path, "--time", sized("1h", "0.2s"), "--workers", 1),
        sized(1, 0.05),
    )
    job = Study(folder.path).status()["job"]
    winners = trial.recipes([one["id"] for one in Study(folder.path).winners()])
    show(
        f"{job['evaluations']:,} evaluations",
        [{"an hour": (*judged(trial, winners), job["best_score"])}],
    )
    print("MB at each tenth of the way:", *(round(size) for size in sizes[:: len(sizes) // 10][1:]))
    print(f"  the study grew {megabytes() - before:.1f} MB")


def large_mesh(scratch):
    recipe = {"format": 1, "cage": "cube", "levels": [{"face_extrude": 0.3}] * sized(10, 2)}
    (scratch / "r.json").write_text(json.dumps(recipe))
    for suffix in (".obj", ".ply", ".stl", ".glb")[: sized(None, 1)]:
        began, sizes = (
            time.perf_counter(),
            watch(start("export", scratch / "r.json", scratch / f"a{suffix}")),
        )
        print(f"10 levels as {suffix}: {time.perf_counter() - began:.1f} s, {max(sizes):.0f} MB")


def large_library(scratch):
    for count in sized((1000, 10_000), (8,)):
        path, began = (
            Study.create(scratch / str(count), levels=LEVELS, ornament="none").path,
            time.perf_counter(),
        )
        peak = max(watch(start("generate", path, "--count", count)))
        print(f"{count:,} forms: {time.perf_counter() - began:.0f} s, {peak:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kills, hour, large_mesh, large_library)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
