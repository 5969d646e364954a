"""A job's plan: what the user asked for, and all that the job pins so that it can be resumed."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .folder import IS_REFERENCE, Folder
from .forms.errors import VenustasError
from .forms.recipes.space import Bytes, Space
from .forms.recipes.weights import NAMES
from .judges import load_judge
from .library import studio_of
from .listing import form_records, required_judge
from .search.objective import CautiousScore, Likeness, Objective, Term, fresh_doubt
from .search.rules import Rules, parse_rules
from .search.tabu import far_apart

_STARTS = 96
_STEERED_CANDIDATES = 2000
_SAMPLE = 48  # library forms that give rules and likeness their scale
_STYLE_STRENGTH = 4.0


@dataclass(frozen=True)
class Steering:
    """The choices that make one job differ from another."""

    start: str | None = None  # a form's id
    hold: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    size: float | None = None  # millimetres, for physical rules
    like: str | None = None  # the picture at the judge's size, in hexadecimal
    like_share: float = 0.8

    def __str__(self) -> str:
        """A clause to end a sentence with; empty where nothing steers."""
        parts = [f"--from {self.start}"] * bool(self.start) + ["--like"] * bool(self.like)
        parts += [f"--hold {one}" for one in self.hold] + [
            f"--require {one}" for one in self.require
        ]
        return f", with its {' '.join(parts)}" if parts else ""


@dataclass(frozen=True)
class Plan:
    judge: int
    steering: Steering
    budget: Budget
    seed: tuple[int, ...]
    climbs: int
    low: list[Any]
    high: list[Any]
    starts: list[tuple[str, list[int]]]
    sample: list[str]
    least_doubt: float = 0.0
    effects: list[float] | None = None  # measured when the job first runs

    def to_text(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_text(cls, text: str) -> "Plan":
        data = json.loads(text)
        chosen: Any = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data["steering"].items()
        }
        parts = {"steering": Steering(**chosen), "budget": Budget(**data["budget"])}
        return cls(**data | parts | {"seed": tuple(data["seed"])})

    def start_points(self) -> list[tuple[str, Bytes]]:
        return [(form, np.array(point, np.uint8)) for form, point in self.starts]


def new_plan(
    folder: Folder,
    judge: int,
    steering: Steering,
    budget: Budget,
    seed: tuple[int, ...],
    climbs: int,
) -> Plan:
    space = folder.space
    if steering.start is not None:
        forms, weights = [steering.start], folder.recipe(steering.start).weights
        is_held = held_weights(space, steering.hold)
        low, high = np.minimum(space.low, weights), np.maximum(space.high, weights)
        # A weight that the study fixes stays as the start has it, like a held one.
        is_held |= ~space.free
        space = replace(
            space, low=np.where(is_held, weights, low), high=np.where(is_held, weights, high)
        )
    sample = folder.ids(IS_REFERENCE)[:_SAMPLE]
    plan = Plan(
        judge, steering, budget, seed, climbs, space.low.tolist(), space.high.tolist(), [], sample
    )
    # Once nearly every library form has votes, none of their neighbours is as certain as they are,
    # and caution alone would hold each climb at its start.
    summary = required_judge(folder, judge)
    if summary["votes"] + summary["simulated_votes"] > len(folder.ids(IS_REFERENCE)):
        plan = replace(plan, least_doubt=fresh_doubt(studio_of(folder), load_judge(folder, judge)))
    if steering.start is None:
        forms = _promising_forms(folder, plan)
    points = space.nearest(np.array([recipe.weights for recipe in folder.recipes(forms)]))
    return replace(plan, starts=list(zip(forms, points.tolist(), strict=True)))


def _promising_forms(folder: Folder, plan: Plan) -> list[str]:
    """The library's best by the job's own objective, earlier winners included."""
    records = form_records(folder, plan.judge)
    forms = [
        one["id"] for one in sorted(records, key=lambda one: one["uncertainty"] - one["score"])
    ]
    steering = plan.steering
    is_steered = steering.require or steering.like
    # Physical rules are slow to measure, and without steering the judge's order is the right one.
    forms = forms[
        : _STARTS if steering.size else _STEERED_CANDIDATES if is_steered else 4 * _STARTS
    ]
    seen = folder.recipes(forms), folder.inputs(forms), lambda: folder.inputs(forms, "maps")
    outcome = objective_of(folder, plan).of(*seen)
    # Starts that look alike would climb the same hill, so they wait their turn.
    order = np.argsort(-outcome.values, kind="stable")
    apart = order[far_apart(outcome.places[order])][: _STARTS // 3]
    return [forms[k] for k in dict.fromkeys([*apart, *order])][:_STARTS]


def held_weights(space: Space, hold: tuple[str, ...]) -> NDArray[np.bool_]:
    """Which weights "2", "1-3", "edge_blend" or "2.edge_blend" name. Commas separate several."""
    held, levels = np.zeros(space.low.shape, bool), space.low.shape[1]
    for text in (part.strip().lower() for given in hold for part in given.split(",")):
        match = re.fullmatch(r"(?:(\d{1,2})(?:-(\d{1,2}))?)?[.:]?([a-z_]+)?", text)
        first, last = (int(match[1] or 1), int(match[2] or match[1] or levels)) if match else (0, 0)
        if not (text and match and 1 <= first <= last <= levels and match[3] in (None, *NAMES)):
            raise VenustasError(
                f"cannot hold {text!r}; name levels from 1 to {levels} (2, or 1-3), a weight "
                f"({', '.join(NAMES)}), or both (2.edge_blend)"
            )
        held[:, first - 1 : last, NAMES.index(match[3]) if match[3] else slice(None)] = True
    if held[space.free].all():
        raise VenustasError("every weight is held, which leaves nothing to search")
    return held


def objective_of(folder: Folder, plan: Plan) -> Objective:
    studio, steering = studio_of(folder), plan.steering
    space = replace(studio.space, low=np.array(plan.low), high=np.array(plan.high))
    share = 1 - steering.like_share if steering.like else 1.0
    terms: list[Term] = [CautiousScore(share, least_doubt=plan.least_doubt)]
    pictures = folder.inputs(plan.sample)
    if steering.require:
        rules = Rules(tuple(parse_rules(steering.require, steering.size)), steering.size)
        terms.append(rules.scaled_to(folder.recipes(plan.sample), pictures))
    if steering.like:
        target = np.frombuffer(bytes.fromhex(steering.like), np.uint8).reshape(pictures.shape[1:])
        terms.append(Likeness.to(target, pictures, _STYLE_STRENGTH * steering.like_share))
    return Objective(replace(studio, space=space), load_judge(folder, plan.judge), tuple(terms))
