"""`run` and `optimize`: check every option first, then do what is missing, search and report."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import jobs
from .budget import Budget
from .folder import Folder
from .forms.errors import VenustasError
from .forms.recipes.recipe import Recipe
from .forms.solid import parse_length
from .library import add_recipe, check_count, check_fits, generate, studio_of
from .listing import (
    MIN_VOTES,
    Record,
    decided_votes,
    job_records,
    judge_summary,
    required_judge,
    winner_records,
)
from .naming import recipe_named
from .options import DEFAULT_COUNT, FEWEST_FORMS, SearchOptions, checked_seed
from .plan import Steering, held_weights
from .report import write_report
from .scoring import picture_input
from .search.rules import parse_rules
from .search.workers import MAX_WORKERS, Crew
from .study import Study
from .training import train
from .votes import vote_mark


@dataclass(frozen=True)
class _Request:
    steering: Steering
    start: Recipe | None
    budget: Budget | None
    crew: Crew
    judge: int | None
    seed: int | None
    climbs: int | None


def run(folder: Folder, count: int | None, options: SearchOptions) -> Record:
    request = _checked(folder, options)
    with folder.locked():
        # A library that the user has sized with `generate` is left as it is.
        count = folder.db.fact("library size", DEFAULT_COUNT) if count is None else count
        generate(folder, count, request.seed, request.crew)
        judge = judge_summary(folder, request.judge)
        if request.judge is None and _needs_training(folder, judge):
            last = judge or {}
            kind, voter = last.get("input", "picture"), last.get("voter")
            train(
                folder, kind, voter, folder.settings.seed if request.seed is None else request.seed
            )
        return _search(
            folder, replace(request, judge=required_judge(folder, request.judge)["judge"])
        )


def run_anew_or_again(
    path: str, creation: dict[str, Any], count: int | None, options: SearchOptions
) -> Record:
    """`run`, after `init` if need be. A mistyped option leaves no new study behind."""
    # What needs no study is checked first, to spare the wait for a preview.
    check_count(DEFAULT_COUNT if count is None else count, FEWEST_FORMS)
    Budget.of(options.get("time"), options.get("until"), options.get("evaluations"))
    is_new = not Path(path).exists()
    folder = Folder(Study.open_or_create(path, seed=options.get("seed"), **creation).path)
    try:
        return run(folder, count, options)
    except VenustasError:
        if is_new and not folder.ids():
            folder.db.close()
            shutil.rmtree(folder.path)
        raise


def optimize(folder: Folder, options: SearchOptions) -> Record:
    request = _checked(folder, options)
    required_judge(folder, request.judge)
    with folder.locked():
        return _search(folder, request)


def _needs_training(folder: Folder, judge: Record | None) -> bool:
    if judge is None:
        return True
    has_use_for_votes = judge["taste"] == "votes" or decided_votes(folder) >= MIN_VOTES
    return has_use_for_votes and judge["vote_mark"] != vote_mark(folder)


def _search(folder: Folder, request: _Request) -> Record:
    with jobs.stopping_on_signals() as stop:
        if request.start is not None:
            add_recipe(folder, request.start)
        number = jobs.optimize(
            folder,
            request.judge,
            request.steering,
            request.budget,
            request.seed,
            request.climbs,
            request.crew,
            stop,
        )
        job = job_records(folder)[-1]
        judge = required_judge(folder, job["judge"])
        return {
            **{key: job[key] for key in ("job", "judge", "finished", "evaluations", "seconds")},
            **{key: judge[key] for key in ("taste", "accuracy", "note")},
            "winners": winner_records(folder, number),
            "report": str(write_report(folder, number, stop)),
        }


def _checked(folder: Folder, options: SearchOptions) -> _Request:
    if unknown := options.keys() - SearchOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    space = studio_of(folder).space
    judge_summary(folder, options.get("judge"))
    start, size = None, None
    if (named := options.get("start")) is not None:
        start = recipe_named(folder, named)
        check_fits(space, start)
    if (length := options.get("size")) is not None:
        size = parse_length(str(length))
    steering = Steering(
        start.id if start else None,
        _texts(options.get("hold")),
        _texts(options.get("require")),
        size,
    )
    held_weights(space, steering.hold)
    parse_rules(steering.require, size)

    like, share = options.get("like"), options.get("like_share")
    if share is not None and (like is None or not 0 < share <= 1):
        raise VenustasError(
            "the like share is above 0 and at most 1, and needs a picture to be like"
        )
    if like is not None:
        pixels = picture_input(folder, Path(like)).tobytes().hex()
        steering = replace(steering, like=pixels, like_share=share or steering.like_share)
    climbs = options.get("climbs")
    if climbs is not None and not 1 <= climbs <= 2 * MAX_WORKERS:
        raise VenustasError(f"climbs must be 1 to {2 * MAX_WORKERS}, not {climbs}")
    budget = Budget.of(options.get("time"), options.get("until"), options.get("evaluations"))
    crew = Crew(options.get("workers"), options.get("scheduler"))
    crew.check_answers()
    return _Request(
        steering,
        start,
        budget,
        crew,
        options.get("judge"),
        checked_seed(options.get("seed")),
        climbs,
    )


def _texts(given: Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
