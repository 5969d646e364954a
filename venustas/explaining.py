"""`explain`: which measures predict the votes, and which weights matter to the judge."""

import threading

import numpy as np

from .folder import IS_REFERENCE, Folder
from .forms.measures import MEASURES, measure
from .forms.space import Space
from .forms.weights import NAMES
from .judges import load_judge
from .listing import MIN_VOTES, Record, form_records, required_judge
from .models.pairs import Pairs
from .models.regression import Effect, explained_share, regress, standardised
from .progress import Progress
from .search.evaluation import Studio
from .search.objective import Objective, evaluate
from .search.sensitivity import losing_ends, redraw_effects
from .search.workers import Crew, Workers
from .starter import starter_votes
from .votes import as_pairs, standing_votes, vote_mark

_MOST_VOTES = 20_000  # the latest; more would only make a slow regression name trifles
_CONSTANT = 0.005  # a measure that varies less is set by the camera, not by the form


def explanation(
    folder: Folder, judge: int | None = None, stop: threading.Event | None = None
) -> Record:
    """Kept in the study until the judge, the votes, the library or the ranges change."""
    summary = required_judge(folder, judge)
    if (kept := kept_explanation(folder, summary["judge"])) is not None:
        return kept
    mark, rng = _mark(folder, summary["judge"]), np.random.default_rng(folder.settings.seed)
    with Progress("Explaining") as progress:
        found = {key: summary[key] for key in ("judge", "taste")}
        found |= {"levels": [], "weights": [], "ranges": []}
        if folder.settings.space is not None:
            found |= _weights(folder, summary["judge"], rng, stop)
            # A judge that has learnt nothing has no losers to speak of.
            if summary["learnt"]:
                found["ranges"] = _narrower_ranges(folder, summary["judge"])
        progress.update(0.6)
        found |= _measures(folder, summary, rng)
        progress.update(1)
    folder.db.set_fact("explanation", [mark, found])
    return found


def kept_explanation(folder: Folder, judge: int) -> Record | None:
    mark, found = folder.db.fact("explanation", [None, None])
    return found if mark == _mark(folder, judge) else None


def _mark(folder: Folder, judge: int) -> list[object]:
    space = folder.settings.space
    ranges = None if space is None else [space.low.tolist(), space.high.tolist()]
    return [judge, vote_mark(folder), len(folder.ids(IS_REFERENCE)), ranges]


def _measures(folder: Folder, summary: Record, rng: np.random.Generator) -> Record:
    votes = [vote for vote in standing_votes(folder) if summary["voter"] in (None, vote.voter)]
    is_real = (
        summary["taste"] == "votes" or sum(vote.winner != "tie" for vote in votes) >= MIN_VOTES
    )
    forms = folder.ids("1" if is_real else IS_REFERENCE)
    if is_real:
        pairs: Pairs = as_pairs(votes[-_MOST_VOTES:], forms)
    elif summary["taste"] == "starter":
        pairs = starter_votes(folder.inputs(forms), rng)
    if not (is_real or summary["taste"] == "starter") or not len(pairs):
        return {
            "votes": 0,
            "simulated": False,
            "named": [],
            "others": [],
            "constant": [],
        } | dict.fromkeys(("r2", "held_out_r2"))

    voted, pairs = pairs.compacted()
    values = np.array(
        [list(measure(one).values()) for one in folder.inputs([forms[k] for k in voted])]
    )
    varies = values.std(axis=0) > _CONSTANT
    names = [name for name, kept in zip(MEASURES, varies, strict=True) if kept]
    terms = standardised(values[:, varies])
    found = regress(terms, pairs)

    def record(effect: Effect) -> Record:
        described = {"measure": names[effect.measure], "curved": effect.is_curved}
        return described | {"effect": effect.size, "interval": list(effect.interval)}

    return {
        "votes": len(pairs),
        "simulated": not is_real,
        "named": list(map(record, found.named)),
        "others": list(map(record, found.others)),
        "constant": [name for name in MEASURES if name not in names],
        **dict(zip(("r2", "held_out_r2"), explained_share(terms, pairs, rng), strict=True)),
    }


def _slots(space: Space) -> list[tuple[int, int]]:
    """The level and the weight of each range. All sets share one."""
    return [(level, weight) for level, weight in np.argwhere(space.free[0]).tolist()]


def _weights(
    folder: Folder, judge: int, rng: np.random.Generator, stop: threading.Event | None
) -> Record:
    # Both engines draw alike, and this one needs no OpenGL.
    studio = Studio(folder.space, folder.settings.view, "numba")
    space, slots = studio.space, _slots(studio.space)
    _, level_of, weight_of = np.nonzero(space.free)
    levels = sorted({level for level, _ in slots})
    groups = [level_of == level for level in levels]
    groups += [(level_of == level) & (weight_of == weight) for level, weight in slots]
    objective = Objective(studio, load_judge(folder, judge))
    with Workers(evaluate, objective, Crew(), processes=False) as workers:
        effects = redraw_effects(
            space, np.array(groups), rng, lambda all: workers.map(all, stop)
        ).tolist()
    weights = [
        {"level": level + 1, "weight": NAMES[weight], "effect": effect}
        for (level, weight), effect in zip(slots, effects[len(levels) :], strict=True)
    ]
    return {
        "levels": [{"level": level + 1, "effect": effects[k]} for k, level in enumerate(levels)],
        "weights": sorted(weights, key=lambda one: -one["effect"]),
    }


def _narrower_ranges(folder: Folder, judge: int) -> list[Record]:
    space = folder.space
    library = [one for one in form_records(folder, judge) if one["origin"] == "generated"]
    weights = folder.inputs([one["id"] for one in library], "weights")[..., space.free[0]]
    low, high = space.low[0][space.free[0]], space.high[0][space.free[0]]
    scores = np.repeat([one["score"] for one in library], len(space.stops))
    from_low, from_high = losing_ends(
        ((weights - low) / (high - low)).reshape(len(scores), -1), scores
    )
    narrower = np.column_stack(
        [low + from_low * (high - low), high - from_high * (high - low)]
    ).round(3)
    return [
        {
            "level": level + 1,
            "weight": NAMES[weight],
            "range": [low[k], high[k]],
            "narrower": narrower[k].tolist(),
        }
        for k, (level, weight) in enumerate(_slots(space))
        if from_low[k] or from_high[k]
    ]
