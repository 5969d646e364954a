"""Whether the simulated voters of voters.py really prefer the winners, by their hidden tastes.

    uv run python benchmarks/winners.py [--evaluations 2000] [--methods ...]

Each voter casts 300 votes in a real study. Three times a search runs and the voter casts 100 more,
and then the last search is measured. Every method shares the judge and the choice of pairs. Ours
climbs the cautious score; the other three take the judge's plain score, as the original did.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from uuid import uuid4

import cma
import numpy as np
from scale import CACHE, LEVELS, LIBRARY, sized
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit
from voters import REPORTING, geometries, voter

from venustas import Study
from venustas.judging.asking import Asker
from venustas.judging.records import form_records, winner_records
from venustas.judging.training import train
from venustas.library.scene import scene_of
from venustas.search.drawing import draw_forms
from venustas.search.objective import CautiousScore, Objective, evaluate
from venustas.search.tabu import first_state
from venustas.search.workers import Pool, Workers
from venustas.store.folder import Folder
from venustas.store.jobs import Placing
from venustas.store.plans import Budget, Plan, Steering
from venustas.store.votes import Vote

PLAIN = CautiousScore(caution=0, novelty_penalty=0)
SCRATCH = tempfile.TemporaryDirectory()


def copy_of(path):
    return Folder(shutil.copytree(path, Path(SCRATCH.name) / uuid4().hex))


def fresh_study():
    library = Study.open_or_create(CACHE / "library", seed=1901, levels=LEVELS, ornament="none")
    if library.status()["forms"] < LIBRARY:
        library.generate(LIBRARY)
    return copy_of(library.path)


class SimulatedVoter:
    shapes = {}  # noqa: RUF012 - shared, as the library is

    def __init__(self, name, folder):
        self.voter, self.folder, self.rng = voter(name), folder, np.random.default_rng(5)
        self.asker = Asker(folder)

    def tastes(self, forms):
        for form in set(forms) - self.shapes.keys():
            self.shapes[form] = geometries(self.folder.forms.recipes([form]))
        keys = self.shapes[forms[0]]
        return self.voter.taste(
            {k: np.concatenate([self.shapes[f][k] for f in forms]) for k in keys}
        )

    def vote(self, count):
        for _ in range(count // 10):
            self.asker = self.asker.refreshed()
            votes = []
            for left, right, source in self.asker.ask(10, self.rng):
                wins = self.rng.random() < expit(np.subtract(*self.tastes([left, right])))
                votes.append(
                    Vote(
                        uuid4().hex,
                        left,
                        right,
                        "left" if wins else "right",
                        "simulated",
                        "",
                        source,
                    )
                )
            self.folder.votes.add(votes)
        return train(self.folder, "picture", None, 0).number

    def taught(self, search, evaluations):
        """The judge after 300 votes, and three searches with 100 more votes after each."""
        judge = self.vote(sized(300, 40))
        for _ in range(sized(3, 1)):
            search(self.folder, judge, evaluations)
            judge = self.vote(sized(100, 10))
        return judge


def ours(folder, judge, evaluations, seed=0, climbs=None):
    return Study(folder.path).optimize(
        judge=judge, evaluations=evaluations, seed=seed, climbs=climbs
    )["job"]


def random_sampling(values_of, start, rng, spent):
    while not spent():
        values_of(rng.integers(256, size=(200, len(start))))


def plain_tabu(values_of, start, rng, spent):
    """One byte at a time, to the best neighbour whose byte has not just been moved."""
    point, free_at, best, step = start, np.zeros(len(start)), -np.inf, 0
    while not spent():
        byte, candidates = rng.integers(len(point), size=16), np.tile(point, (16, 1))
        candidates[range(16), byte] += rng.choice([-64, -16, -4, 4, 16, 64], 16)
        values, step = values_of(candidates := candidates.clip(0, 255)), step + 1
        k = np.where((free_at[byte] <= step) | (values > best), values, -np.inf).argmax()
        point, best, free_at[byte[k]] = candidates[k], max(best, values[k]), step + 7


def cma_es(values_of, start, rng, spent):
    options = {
        "bounds": [0, 255],
        "popsize": 16,
        "seed": int(rng.integers(1, 2**31)),
        "verbose": -9,
    }
    strategy = cma.CMAEvolutionStrategy(start.clip(1, 254), 30, options)
    while not spent():
        asked = strategy.ask()
        strategy.tell(asked, (-values_of(np.array(asked))).tolist())


def tried_by(method, folder, judge, evaluations, term, seed=0):
    """Every candidate that a rival tries, and its value. It starts from the library's best."""
    objective = Objective(scene_of(folder), folder.judges.load(judge), (term,))
    best = max(
        form_records(folder, judge),
        key=lambda one: one.score - term.caution * one.uncertainty,
    )
    start, points, values = folder.space.nearest(folder.forms.recipe(best.id).values), [], []
    with Workers(evaluate, objective, Pool()) as workers:

        def values_of(candidates):
            candidates = np.rint(candidates).astype(np.uint8)
            found = np.concatenate(
                [one.values for one in workers.map(np.split(candidates, len(candidates) // 8))]
            )
            points.extend(candidates)
            values.extend(found)
            return found

        method(
            values_of,
            start.astype(int),
            np.random.default_rng([seed, judge]),
            lambda: len(values) >= evaluations,
        )
    return np.array(points), np.array(values)


def rival(method):
    def search(folder, judge, evaluations):
        points, values = tried_by(method, folder, judge, evaluations, PLAIN)
        best = list({points[k].tobytes(): points[k] for k in np.argsort(-values)}.values())[:24]
        folder.forms.add(taken := draw_forms(scene_of(folder), best), "winner")
        plan = Plan(judge, Steering(), Budget(), (0,), 1, [], [], (), ())
        job = folder.jobs.add(plan, first_state(plan.seed))
        folder.jobs.set_winners(job, [Placing(one.id, None) for one in taken], finished=True)
        return job

    return search


METHODS = {"ours": ours} | {
    one.__name__: rival(one) for one in (plain_tabu, random_sampling, cma_es)
}


def nearest_gap(folder, forms):
    """The median, over forms, of the root mean square grey difference to the nearest other."""
    gaps = squareform(pdist(folder.forms.inputs(forms).reshape(len(forms), -1).astype(float))) / 64
    return np.median(np.sort(gaps, axis=1)[:, min(1, len(forms) - 1)])


def report(title, person, job):
    folder = person.folder
    winners, forms = [one.id for one in winner_records(folder, job)], folder.forms.library()
    library, top = person.tastes(forms), person.tastes(winners[:10])
    print(
        f"{title:38} median percentile {100 * (library < np.median(top)).mean():5.1f}, "
        f"median {(np.median(top) - library.max()) / library.std():+.2f} and best "
        f"{(top.max() - library.max()) / library.std():+.2f} deviations over the library's best; "
        f"{len(winners)} winners, {nearest_gap(folder, winners):.0f} greys apart "
        f"(random forms {nearest_gap(folder, forms[: len(winners)]):.0f})",
        flush=True,
    )


def race(folder, judge, evaluations):
    """The best cautious score of one climb, beside CMA-ES's from the same start."""
    _, values = tried_by(cma_es, folder, judge, 2 * evaluations, CautiousScore())
    found = []
    for climbs in (1, None):
        with_state = copy_of(folder.path)
        winners = winner_records(with_state, ours(with_state, judge, evaluations, climbs=climbs))
        found.append(max(one.score - one.uncertainty for one in winners))
    print(
        f"  at {evaluations:,} evaluations, one climb at a time {found[0]:.2f}, "
        f"the default job {found[1]:.2f}, "
        f"CMA-ES {values[:evaluations].max():.2f}; "
        f"CMA-ES at {2 * evaluations:,}: {values.max():.2f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=2000, help="of each search")
    parser.add_argument("--methods", nargs="+", default=[*METHODS, "race", "longer"])
    parser.add_argument("--voters", nargs="+", default=REPORTING)
    args = parser.parse_args()
    for method in (name for name in args.methods if name in METHODS):
        for name in args.voters:
            folder = fresh_study()
            person = SimulatedVoter(name, folder)
            judge = person.taught(METHODS[method], args.evaluations)
            if method == "ours" and "race" in args.methods:
                race(folder, judge, args.evaluations // 2)
            if method == "ours" and "longer" in args.methods:
                before = copy_of(folder.path)
            report(f"{method}, {name}", person, METHODS[method](folder, judge, args.evaluations))
            if method == "ours" and "longer" in args.methods:
                person.folder = before
                report(
                    f"ten times as long, {name}",
                    person,
                    ours(person.folder, judge, 10 * args.evaluations),
                )


if __name__ == "__main__":
    main()
