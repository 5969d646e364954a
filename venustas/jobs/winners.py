"""From a search's peaks, which were judged on drafts and estimates, to winners that hold up."""

from dataclasses import astuple, replace

import numpy as np

from ..forms.recipes.recipe import Recipe
from ..forms.solid import PhysicalMeasures, solid_measures
from ..judging.records import score_new_forms
from ..progress import Progress
from ..search.choosing import WINNERS
from ..search.drawing import Batch, DrawnForm, draw_forms
from ..search.objective import Objective
from ..search.state import Peak
from ..search.tabu import TabuSearch
from ..search.workers import Pool, Workers
from ..store.cache import cached
from ..store.folder import Folder
from ..store.jobs import Placing
from ..store.plans import Plan
from .planning import rules_of

_CANDIDATES, _FEWEST = WINNERS * 3 // 2, 8


def choose_winners(
    folder: Folder, plan: Plan, objective: Objective, search: TabuSearch
) -> list[Placing]:
    """Store and return the peaks that are still best, varied and obedient when made in full."""
    # Drawing in full takes as long as ten drafts, and should not outweigh a very short search.
    count = min(_CANDIDATES, max(search.state.evaluations // 10, _FEWEST))
    scene, peaks = objective.scene, search.peaks()[:count]
    if not peaks:
        return []
    # OpenGL must stay on one thread, and both renderers draw alike.
    with Workers(draw_forms, replace(scene, renderer="numba"), Pool()) as workers:
        drawn = [form for (form,) in workers.map([peak.point] for peak in peaks)]
    real, points = objective.assess(Batch.of(drawn)), np.array([peak.point for peak in peaks])
    rescored = {Peak.among(points, real, k, peak.start): drawn[k] for k, peak in enumerate(peaks)}
    chosen = search.as_winners([peak for peak in rescored if peak.obeys])
    ranked = _obeying_as_solids(folder, plan, [(rescored[peak], peak.start) for peak in chosen])
    # A library form that no neighbour beat is no news, unless there is nothing else.
    library = set(folder.forms.library())
    winners = ([pair for pair in ranked if pair[0].id not in library] or ranked)[:WINNERS]
    folder.forms.add([form for form, _ in winners], "winner")
    for judge in {plan.judge, folder.judges.current() or plan.judge}:
        score_new_forms(folder, judge)
    return [Placing(form.id, start) for form, start in winners]


def _obeying_as_solids(
    folder: Folder, plan: Plan, ranked: list[tuple[DrawnForm, str]]
) -> list[tuple[DrawnForm, str]]:
    """Search only estimates a neck or a volume, and it seeks out where the estimate errs."""
    rules, size = rules_of(plan.steering), plan.steering.size
    if size is None or not rules.are_physical:
        return ranked
    kept: list[tuple[DrawnForm, str]] = []
    with Progress("Checking the winners as solids") as progress:
        for done, (form, start) in enumerate(ranked, 1):
            assert form.recipe is not None
            if len(kept) < WINNERS and rules.allow(_measures(folder, form.recipe, size)):
                kept.append((form, start))
            progress.update(done / len(ranked))
    return kept


def _measures(folder: Folder, recipe: Recipe, size: float) -> PhysicalMeasures:
    """Kept, since a solid takes seconds, and a job that is continued has many of the same peaks."""
    (row,) = cached(
        folder, "solids", [recipe.id], lambda _: [astuple(solid_measures(recipe, size))], size
    )
    return PhysicalMeasures(*row)
