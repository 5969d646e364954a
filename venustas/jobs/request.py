"""The options of a search, checked against a study once, before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..checks import checked_seed
from ..forms.errors import VenustasError
from ..forms.recipes.recipe import Recipe
from ..forms.solid import parse_length
from ..judging.summary import required_judge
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
from .budget import budget_of, is_long


@dataclass(frozen=True)
class SearchRequest:
    """None means: as the unfinished job has it, or else the default."""

    steering: Steering
    given: tuple[Recipe, ...]  # the forms to start from and to blend, which may be new to the study
    budget: Budget | None
    judge: int | None
    seed: int | None
    climbs: int | None
    pool: Pool
    may_continue: bool = True

    @classmethod
    def checked(cls, folder: Folder, options: SearchOptions) -> "SearchRequest":
        space = scene_of(folder).space
        if (judge := options.get("judge")) is not None:
            required_judge(folder, judge)
        given, steering = _starting(folder, options)
        size = None if (length := options.get("size")) is None else parse_length(str(length))
        hold, require = _texts(options.get("hold")), _texts(options.get("require"))
        held_values(space, hold)
        size = size_for(require, size, space.cage)
        parse_rules(require, size)
        steering = _with_likeness(
            folder, replace(steering, hold=hold, require=require, size=size), options
        )
        if (climbs := options.get("climbs")) is not None and not 1 <= climbs <= 2 * MAX_WORKERS:
            raise VenustasError(f"climbs must be 1 to {2 * MAX_WORKERS}, not {climbs}")
        budget, seed = budget_of(options), checked_seed(options.get("seed"))
        pool = pool_of(folder, options, is_long=budget is None or is_long(budget))
        pool.check()
        return cls(steering, given, budget, judge, seed, climbs, pool)

    def agrees_with(self, plan: Plan) -> bool:
        """Whether it asks for nothing that a job with this plan is not doing, limits aside."""
        given = (self.judge, plan.judge), (self.seed, plan.seed[0]), (self.climbs, plan.climbs)
        is_same = all(asked in (None, planned) for asked, planned in given)
        return self.may_continue and is_same and self.steering in (Steering(), plan.steering)


def _starting(folder: Folder, options: SearchOptions) -> tuple[tuple[Recipe, ...], Steering]:
    start, blend = options.get("start"), options.get("blend")
    if blend is not None and (start is None or "starred" in (start, blend)):
        raise VenustasError("a blend is of two forms; name one with --from and one with --blend")
    if start == "starred":
        if not (starred := folder.forms.starred()):
            raise VenustasError(
                "no form is starred; star some on the pages of `venustas serve STUDY`"
            )
        return (), Steering(around=tuple(starred))
    given = tuple(recipe_named(folder, one) for one in (start, blend) if one is not None)
    for recipe in given:
        check_fits(folder.space, recipe)
    first, second = [*(recipe.id for recipe in given), None, None][:2]
    if first is not None and first == second:
        raise VenustasError("a blend is of two different forms, and these are the same")
    return given, Steering(start=first, blend=second)


def _with_likeness(folder: Folder, steering: Steering, options: SearchOptions) -> Steering:
    like, share = options.get("like"), options.get("like_share")
    if share is not None and (like is None or not 0 < share <= 1):
        raise VenustasError(
            "the like share is above 0 and at most 1, and needs a picture to be like"
        )
    if like is None:
        return steering
    pixels = picture_input(Path(like), folder.settings.view, "detail").tobytes().hex()
    return replace(steering, like=pixels, like_share=share or steering.like_share)


def _texts(given: Sequence[str | int] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
