"""From a request to a plan, and from a plan to the objective that search climbs."""

from dataclasses import replace

import numpy as np

from ..forms.machine import usable_cores
from ..forms.recipes.dials import Dials
from ..forms.recipes.space import Space
from ..judging.records import form_records
from ..judging.summary import required_judge
from ..library.scene import scene_of
from ..search.holds import held_values
from ..search.objective import CautiousScore, Likeness, Objective, Term, fresh_uncertainty
from ..search.rules import Rules, parse_rules
from ..search.tabu import far_apart
from ..store.folder import Folder
from ..store.plans import Budget, Plan, Start, Steering
from .budget import DEFAULT_SECONDS
from .request import SearchRequest

_STARTS = 96
_STEERED_CANDIDATES = 2000
_SAMPLE = 48
_LIKENESS_STRENGTH = 4.0  # log odds for one library deviation of likeness, at a share of 1


def new_plan(folder: Folder, request: SearchRequest) -> Plan:
    steering, judge = request.steering, required_judge(folder, request.judge)
    space, library = _space_for(folder, steering), folder.forms.library()
    seed = folder.settings.seed if request.seed is None else request.seed
    plan = Plan(
        judge=judge.number,
        steering=steering,
        budget=request.budget or Budget(DEFAULT_SECONDS),
        seed=(seed, folder.jobs.last_number() + 1),
        climbs=request.climbs or max(4, 2 * usable_cores()),
        low=space.low.tolist(),
        high=space.high.tolist(),
        dials=np.stack([space.dials.low, space.dials.high, space.dials.absent]).tolist(),
        starts=(),
        sample=tuple(library[:_SAMPLE]),
    )
    # Once nearly every library form has votes, none of their neighbours is as certain as they are,
    # and caution alone would hold each climb at its start.
    if judge.training.votes + judge.training.simulated_votes > len(library):
        floor = fresh_uncertainty(scene_of(folder), folder.judges.load(judge.number))
        plan = replace(plan, uncertainty_floor=floor)
    forms = _promising_forms(folder, plan) if steering.start is None else [steering.start]
    points = space.nearest(folder.forms.inputs(forms, "weights"))
    return replace(plan, starts=tuple(map(Start, forms, points.tolist())))


def objective_of(folder: Folder, plan: Plan) -> Objective:
    scene, steering = scene_of(folder), plan.steering
    dials = Dials(*np.array(plan.dials)) if plan.dials else Dials.named(len(plan.low))
    space = replace(scene.space, low=np.array(plan.low), high=np.array(plan.high), dials=dials)
    share = 1 - steering.like_share if steering.like else 1.0
    terms: list[Term] = [CautiousScore(share, uncertainty_floor=plan.uncertainty_floor)]
    pictures = folder.forms.inputs(plan.sample)
    if steering.require:
        terms.append(rules_of(steering).scaled_to(folder.forms.recipes(plan.sample), pictures))
    if steering.like:
        target = np.frombuffer(bytes.fromhex(steering.like), np.uint8).reshape(pictures.shape[1:])
        terms.append(Likeness.to(target, pictures, _LIKENESS_STRENGTH * steering.like_share))
    return Objective(replace(scene, space=space), folder.judges.load(plan.judge), tuple(terms))


def rules_of(steering: Steering) -> Rules:
    return Rules(tuple(parse_rules(steering.require, steering.size)), steering.size)


def _space_for(folder: Folder, steering: Steering) -> Space:
    """The study's ranges, widened to hold any start, and closed on it where values are held."""
    space = folder.space
    if steering.start is None:
        return space
    values = space.values_of(folder.forms.recipe(steering.start))
    # A value that the study fixes stays as the start has it, like a held one.
    is_held = held_values(space, steering.hold) | ~space.free
    low = np.where(is_held, values, np.minimum(space.bounds[0], values))
    high = np.where(is_held, values, np.maximum(space.bounds[1], values))
    return space.within(low, high)


def _promising_forms(folder: Folder, plan: Plan) -> list[str]:
    """The library's best by the job's own objective, earlier winners included."""
    records, steering = form_records(folder, plan.judge), plan.steering
    records.sort(key=lambda one: (one.uncertainty or 0) - (one.score or 0))
    # Physical rules are slow to measure, and without steering the judge's order is the right one.
    is_steered = steering.require or steering.like
    count = _STARTS if steering.size else _STEERED_CANDIDATES if is_steered else 4 * _STARTS
    forms = [one.id for one in records[:count]]
    outcome = objective_of(folder, plan).assess(folder.forms.batch(forms))
    # Starts that look alike would climb the same hill, so they wait their turn.
    order = np.argsort(-outcome.values, kind="stable")
    apart = order[far_apart(outcome.embeddings[order])][: _STARTS // 3]
    return [forms[k] for k in dict.fromkeys([*apart, *order])][:_STARTS]
