"""Whether simulated voters really prefer the winners, by their hidden tastes.

    uv run python benchmarks/winners.py [--voters NAME ...] [--seeds N ...] [--longer]

A voter casts 300 votes in a real study, with two short searches between them, and a third search
is measured. CMA-ES then gets the same judge, objective and evaluations, and starts from the best
form that the study had. The voters of strangers.py need more libraries: see there.
"""

import argparse
from contextlib import contextmanager

import cma
import numpy as np
import strangers
from scale import sized
from trial import Trial, copy_of
from voters import REPORTING

from venustas.judging.records import form_records
from venustas.library.scene import scene_of
from venustas.search.objective import Objective, evaluate
from venustas.search.outcome import Outcome
from venustas.search.workers import Pool, Workers

BETWEEN = sized(800, 16)  # evaluations of each short search


@contextmanager
def evaluating(folder):
    """A function from (n, size) numbers to the outcome under the current judge."""
    objective = Objective(scene_of(folder), folder.judges.load(folder.judges.current()))
    with Workers(evaluate, objective, Pool()) as workers:
        yield lambda points: Outcome.joined(
            workers.map(as_bytes(points[k : k + 8]) for k in range(0, len(points), 8))
        )


def as_bytes(points):
    return np.rint(np.clip(points, 0, 255)).astype(np.uint8)


def cma_es(folder, evaluations, seed):
    """The ten best recipes that it tried, best first, and the best one's objective."""
    best = max(form_records(folder), key=lambda one: one.score - one.uncertainty)
    start = folder.space.nearest(folder.forms.recipe(best.id).values).clip(1, 254)
    options = {"bounds": [0, 255], "popsize": 16, "seed": seed + 1, "verbose": -9}
    strategy, tried = cma.CMAEvolutionStrategy(start.astype(float), 30, options), {}
    with evaluating(folder) as outcome_of:
        for _ in range(evaluations // 16):
            values = outcome_of(asked := strategy.ask()).values
            strategy.tell(asked, (-values).tolist())
            tried |= dict(zip(map(bytes, as_bytes(asked)), values, strict=True))
    top = sorted(tried, key=tried.get, reverse=True)[:10]
    return [folder.space.recipe(np.frombuffer(one, np.uint8)) for one in top], tried[top[0]]


def judged(trial, recipes):
    """The top ten's median percentile, and the first's and the best's lead over the library."""
    tastes = trial.tastes(recipes[:10])
    return trial.percentile(np.median(tastes)), *trial.over_the_best(
        np.array([tastes[0], max(tastes)])
    )


def searched(trial, folder, evaluations):
    winners = trial.search(evaluations, folder)["winners"]
    value = max(one["score"] - one["uncertainty"] for one in winners)
    return *judged(trial, folder.forms.recipes([one["id"] for one in winners])), value


def loved(trial, folder):
    """How many forms of the atlas lie above the library's true 99th percentile."""
    entries = folder.atlases.entries(folder.atlases.jobs()[0])
    tastes = trial.tastes([folder.forms.parse_recipe(one.recipe) for one in entries])
    return (tastes > np.quantile(trial.library, 0.99)).sum()


def run(name, seed, evaluations, is_longer):
    trial = Trial(name, seed)
    trial.taught(BETWEEN)
    rival, value = cma_es(trial.folder, evaluations, seed)
    rows, before = {"CMA-ES": (*judged(trial, rival), value)}, copy_of(trial.folder.path)
    rows["ours"] = searched(trial, trial.folder, evaluations)
    if is_longer:
        rows["ten times"] = searched(trial, before, 10 * evaluations)
        print(
            f"{name} {seed}: {loved(trial, trial.folder)} loved forms, then {loved(trial, before)}"
        )
    return rows


def show(title, rows):
    for method in rows[0]:
        median, first, best, value = np.mean([row[method] for row in rows], axis=0)
        print(
            f"{title:24} {method:9} median percentile {median:5.1f}; first {first:+.2f} and best "
            f"{best:+.2f} deviations over the library's best; objective {value:.2f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=1600, help="of the last search")
    parser.add_argument("--voters", nargs="+", default=REPORTING + strangers.REPORTING)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--longer", action="store_true", help="also search ten times as long")
    args, everyone = parser.parse_args(), []
    for name in args.voters:
        rows = [run(name, seed, args.evaluations, args.longer) for seed in args.seeds]
        show(name, rows)
        everyone += rows
    show("all", everyone)


if __name__ == "__main__":
    main()
