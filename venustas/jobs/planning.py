"""From a request to a plan, and from a plan to the objective that search climbs."""

from dataclasses import replace

import numpy as np

from ..forms.machine import usable_cores
from ..forms.recipes.dials import Dials
from ..forms.recipes.space import Space
from ..judging.features import form_features
from ..judging.records import form_records
from ..judging.summary import required_judge
from ..library.restoring import restore_pictures
from ..library.scene import scene_of
from ..search.choosing import far_apart
from ..search.holds import held_values
from ..search.kinship import Around, Between, crossings
from ..search.objective import CautiousScore, Likeness, Objective, Term, fresh_uncertainty
from ..search.rules import Rules, parse_rules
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
        has_atlas=not (steering.forms or steering.hold),
    )
    # Once nearly every library form has votes, none of their neighbours is as certain as they are,
    # and caution alone would hold each climb at its start.
    # A taste that was passed on through the library's scores is likewise surest of its forms.
    if judge.training.votes > len(library) or judge.training.taste != "votes":
        floor = fresh_uncertainty(scene_of(folder), folder.judges.load(judge.number))
        plan = replace(plan, uncertainty_floor=floor)
    forms = list(steering.forms) or _promising_forms(folder, plan)
    points = space.nearest(folder.forms.inputs(forms, "weights"))
    if steering.blend:
        points = np.array(crossings(points[0], points[1], space.is_dial))
        forms *= len(points) // 2
    return replace(plan, starts=tuple(map(Start, forms, points.tolist())))


def objective_of(folder: Folder, plan: Plan) -> Objective:
    scene, steering = scene_of(folder), plan.steering
    dials = Dials(*np.array(plan.dials)) if plan.dials else Dials.named(len(plan.low))
    space = replace(scene.space, low=np.array(plan.low), high=np.array(plan.high), dials=dials)
    share = 1 - steering.like_share if steering.like else 1.0
    terms: list[Term] = [CautiousScore(share, uncertainty_floor=plan.uncertainty_floor)]
    judge = folder.judges.load(plan.judge)
    if steering.require:
        pictures = folder.forms.inputs(plan.sample)
        terms.append(rules_of(steering).scaled_to(folder.forms.recipes(plan.sample), pictures))
    if steering.like:
        restore_pictures(folder, list(plan.sample))
        details = folder.forms.inputs(plan.sample, "detail")
        target = np.frombuffer(bytes.fromhex(steering.like), np.uint8).reshape(details.shape[1:])
        terms.append(Likeness.to(target, details, _LIKENESS_STRENGTH * steering.like_share))
    if steering.around or steering.blend:
        features = form_features(folder, judge.input, judge.network, list(steering.forms))
        terms.append((Between if steering.blend else Around)(judge.head.scaling.embed(features)))
    return Objective(replace(scene, space=space), judge, tuple(terms))


def rules_of(steering: Steering) -> Rules:
    return Rules(tuple(parse_rules(steering.require, steering.size)), steering.size)


def _space_for(folder: Folder, steering: Steering) -> Space:
    """The study's ranges, widened to hold any start, and closed on it where values are held."""
    space = folder.space
    if not steering.forms:
        return space
    values = np.array([space.values_of(one) for one in folder.forms.recipes(steering.forms)])
    least, most = values.min(axis=0), values.max(axis=0)
    # A value that the study fixes stays as the starts have it, like a held one.
    is_held = held_values(space, steering.hold) | ~space.free
    held = (least, most) if steering.around else (values[0], values[0])
    low = np.where(is_held, held[0], np.minimum(space.bounds[0], least))
    high = np.where(is_held, held[1], np.maximum(space.bounds[1], most))
    return space.within(low, high)


def _promising_forms(folder: Folder, plan: Plan) -> list[str]:
    """The library's best by the job's own objective, earlier winners included."""
    records = [
        one for one in form_records(folder, plan.judge) if one.origin != "atlas" or one.starred
    ]
    steering = plan.steering
    records.sort(key=lambda one: (one.uncertainty or 0) - (one.score or 0))
    # Physical rules are slow to measure, and without steering the judge's order is the right one.
    count = _STARTS if steering.size else _STEERED_CANDIDATES if steering.is_narrow else 4 * _STARTS
    forms = [one.id for one in records[:count]]
    restore_pictures(folder, forms)
    outcome = objective_of(folder, plan).assess(folder.forms.batch(forms))
    # Starts that look alike would climb the same hill, so they wait their turn.
    order = np.argsort(-outcome.values, kind="stable")
    apart = order[far_apart(outcome.embeddings[order])][: _STARTS // 3]
    return [forms[k] for k in dict.fromkeys([*apart, *order])][:_STARTS]
