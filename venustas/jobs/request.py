"""The options of a search, checked against a study once, before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..checks import checked_seed
from ..forms.errors import VenustasError
from ..forms.recipes.recipe import Recipe
from ..forms.solid import parse_length
from ..library.generation import check_fits
from ..library.naming import recipe_named
from ..library.own_pictures import picture_input
from ..library.scene import pool_of, scene_of
from ..options import SearchOptions
from ..search.holds import held_values
from ..search.rules import parse_rules, size_for
from ..search.workers import MAX_WORKERS, Pool
from ..store.folder import Folder
from ..store.plans import Budget, Plan, Steering
from .budget import budget_of


@dataclass(frozen=True)
class SearchRequest:
    """None means: as the unfinished job has it, or else the default."""

    steering: Steering
    start: Recipe | None  # the form that `steering.start` names, which may be new to the study
    budget: Budget | None
    judge: int | None
    seed: int | None
    climbs: int | None
    pool: Pool

    @classmethod
    def checked(cls, folder: Folder, options: SearchOptions) -> "SearchRequest":
        space, start = scene_of(folder).space, None
        if (judge := options.get("judge")) is not None:
            folder.judges.training(judge)
        if (named := options.get("start")) is not None:
            start = recipe_named(folder, named)
            check_fits(space, start)
        size = None if (length := options.get("size")) is None else parse_length(str(length))
        hold, require = _texts(options.get("hold")), _texts(options.get("require"))
        held_values(space, hold)
        size = size_for(require, size, space.cage)
        parse_rules(require, size)
        steering = _with_likeness(
            folder, Steering(start.id if start else None, hold, require, size), options
        )
        if (climbs := options.get("climbs")) is not None and not 1 <= climbs <= 2 * MAX_WORKERS:
            raise VenustasError(f"climbs must be 1 to {2 * MAX_WORKERS}, not {climbs}")
        budget, seed = budget_of(options), checked_seed(options.get("seed"))
        pool = pool_of(folder, options)
        pool.check()
        return cls(steering, start, budget, judge, seed, climbs, pool)

    def agrees_with(self, plan: Plan) -> bool:
        """Whether it asks for nothing that a job with this plan is not doing, limits aside."""
        given = (self.judge, plan.judge), (self.seed, plan.seed[0]), (self.climbs, plan.climbs)
        is_same = all(asked in (None, planned) for asked, planned in given)
        return is_same and self.steering in (Steering(), plan.steering)


def _with_likeness(folder: Folder, steering: Steering, options: SearchOptions) -> Steering:
    like, share = options.get("like"), options.get("like_share")
    if share is not None and (like is None or not 0 < share <= 1):
        raise VenustasError(
            "the like share is above 0 and at most 1, and needs a picture to be like"
        )
    if like is None:
        return steering
    pixels = picture_input(Path(like), folder.settings.view).tobytes().hex()
    return replace(steering, like=pixels, like_share=share or steering.like_share)


def _texts(given: Sequence[str | int] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
