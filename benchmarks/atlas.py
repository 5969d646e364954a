"""The atlas against pyribs' CMA-MAE (Fontaine and Nikolaidis), with one judge and the same niches.

    uv run python benchmarks/atlas.py [--evaluations 16000] [--seeds N ...]

The judge has the starter taste, on ornate cubes. Quality is the sum, over the niches, of how far
each one's best objective lies above the library's median. Both start with the library's best form
in each niche. CMA-MAE may keep look-alikes in neighbouring niches, which our atlas refuses, so the
forms of both are counted under both rules.
"""

import argparse
from copy import deepcopy

import numpy as np
from ribs.archives import CVTArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler
from scale import sized
from trial import copy_of, library
from winners import as_bytes, evaluating

from venustas.jobs.mapping import first_atlas
from venustas.jobs.planning import new_plan, objective_of
from venustas.jobs.request import SearchRequest
from venustas.judging.records import form_records
from venustas.search.effects import byte_effects
from venustas.search.tabu import TabuSearch, first_state

EMITTERS, BATCH, SIGMA, LEARNING_RATE = 5, 16, 25, 0.1


def quality(values, floor):
    return np.maximum(values - floor, 0).sum()


class Tally:
    """Evaluates for a search, and notes the quality of all that it has tried, by both rules."""

    def __init__(self, atlas, outcome_of, floor):
        self._spaced, self._best = deepcopy(atlas), atlas.values.copy()
        self._outcome_of, self._floor = outcome_of, floor
        self.qualities = []  # after each evaluation

    def __call__(self, points):
        outcome = self._outcome_of(points)
        np.maximum.at(self._best, self._spaced.niches(outcome.embeddings), outcome.values)
        self._spaced.offer(as_bytes(points), outcome, [""] * len(points))
        now = quality(self._best, self._floor), quality(self._spaced.values, self._floor)
        self.qualities += [now] * len(points)
        return outcome


def ours(plan, atlas, effects, outcome_of, evaluations, seed):
    state = first_state([seed])
    state.atlas = deepcopy(atlas)
    starts = [(one.form, as_bytes(one.point)) for one in plan.starts]
    search = TabuSearch(starts, effects, plan.climbs, state)
    while state.evaluations < evaluations:
        while search.ask() is not None:
            pass
        search.tell(outcome_of(search.waiting()[0]))


def cma_mae(atlas, outcome_of, floor, evaluations, seed, sigma=SIGMA, rate=LEARNING_RATE):
    filled = atlas.filled()
    archive = CVTArchive(
        solution_dim=atlas.points.shape[1],
        centroids=atlas.centres,
        ranges=[(-9, 9)] * atlas.centres.shape[1],
        learning_rate=rate,
        threshold_min=floor,
        nearest_neighbors="brute_force",
        seed=seed,
    )
    archive.add(atlas.points[filled], atlas.values[filled], atlas.embeddings[filled])
    emitters = [
        EvolutionStrategyEmitter(
            archive,
            x0=atlas.points[niche],
            sigma0=sigma,
            ranker="imp",
            selection_rule="mu",
            restart_rule="basic",
            batch_size=BATCH,
            seed=100 * seed + k,
        )
        for k, niche in enumerate(filled[:EMITTERS])
    ]
    scheduler = Scheduler(archive, emitters)
    for _ in range(max(evaluations // (EMITTERS * BATCH), 1)):
        outcome = outcome_of(scheduler.ask())
        scheduler.tell(outcome.values, outcome.embeddings)


def prepared(folder, outcome_of):
    plan = new_plan(folder, SearchRequest.checked(folder, {"climbs": 4}))
    objective, points = objective_of(folder, plan), [as_bytes(one.point) for one in plan.starts]

    def all_of(batches):
        return [outcome_of(np.concatenate(batches))]

    floor = np.median([one.score - one.uncertainty for one in form_records(folder)])
    effects = byte_effects(points, folder.space.is_dial, all_of)
    return plan, first_atlas(folder, plan, objective, all_of), effects, floor


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=sized(16000, 80))
    parser.add_argument("--seeds", nargs="+", type=int, default=sized([0, 1, 2], [0]))
    args, folder = parser.parse_args(), copy_of(library("default"))
    with evaluating(folder) as outcome_of:
        plan, atlas, effects, floor = prepared(folder, outcome_of)
        print(f"{len(atlas.centres)} niches, with a quality of {quality(atlas.values, floor):.0f}")
        for seed in args.seeds:
            theirs, own = Tally(atlas, outcome_of, floor), Tally(atlas, outcome_of, floor)
            cma_mae(atlas, theirs, floor, args.evaluations, seed)
            ours(plan, atlas, effects, own, args.evaluations // 2, seed)
            for count in (args.evaluations // 4, args.evaluations // 2, args.evaluations):
                print(
                    f"seed {seed}, without and with spacing: CMA-MAE after {count:,}",
                    *np.rint(theirs.qualities[count - 1]).astype(int),
                    "and ours after half",
                    *np.rint(own.qualities[count // 2 - 1]).astype(int),
                    flush=True,
                )


if __name__ == "__main__":
    main()
