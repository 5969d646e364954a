"""The grid of forms, and the running job above it."""

import json
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from .. import listing
from ..folder import Folder
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.render import render
from ..models.ranking import rank
from ..tally import tally
from ..votes import vote_mark
from .site import TheSite, embedded

PAGE_SIZE = 60
_SHELVES = {"library": "1", "starred": "starred", "edited": "origin = 'edited'"}

router = APIRouter()


@router.get("/browse")
def browse_page(
    request: Request,
    site: TheSite,
    show: Literal["library", "starred", "edited"] = "library",
    job: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    order: Literal["judge", "votes"] | None = None,
    page: Annotated[int, Query(ge=1)] = 1,
) -> HTMLResponse:
    folder, judge = site.folder, site.judge()
    if not folder.db.value("SELECT 1 FROM forms LIMIT 1"):
        return site.page(request, "empty")
    if job is None:
        shelf = set(folder.ids(_SHELVES[show]))
        forms = [
            one for one in listing.form_records(folder, site.judge_number) if one["id"] in shelf
        ]
    else:
        forms = listing.winner_records(folder, job, site.judge_number)
        judge = listing.judge_summary(folder, forms[0]["judge"]) if forms else judge
    standings = None
    if order == "votes" or judge is None:
        standings = _standings(folder, *vote_mark(folder))
        forms.sort(key=lambda one: -standings[one["id"]][0] if one["id"] in standings else np.inf)
    pages = max(-(-len(forms) // PAGE_SIZE), 1)
    page = min(page, pages)
    return site.page(
        request,
        "browse",
        forms=forms[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        first=(page - 1) * PAGE_SIZE + 1,
        total=len(forms),
        show=None if job else show,
        job=job,
        jobs=folder.db.column("SELECT DISTINCT job FROM winners ORDER BY job DESC"),
        order=order,
        standings=standings,
        page=page,
        pages=pages,
        judge=judge,
    )


@lru_cache(maxsize=1)
def _standings(folder: Folder, *_mark: int) -> dict[str, tuple[float, float, int]]:
    """The score, its spread and the count of votes of each form that has votes."""
    forms, pairs, _ = tally(folder)
    voted, pairs = pairs.compacted()
    ranking, counts = rank(pairs, len(voted)), np.bincount(np.append(pairs.left, pairs.right))
    rows = zip(ranking.scores.tolist(), ranking.spreads.tolist(), counts.tolist(), strict=True)
    return dict(zip((forms[k] for k in voted), rows, strict=True))


@router.get("/parts/job")
def job_part(request: Request, site: TheSite) -> HTMLResponse:
    """The last job's progress. The page asks again every few seconds."""
    job = next(reversed(listing.job_records(site.folder)), None)
    if job is None or job["finished"]:
        return site.page(request, "job", job=job)
    best = job["best"] and _best_picture(site.folder, json.dumps(job["best"]["recipe"]))
    note = listing.required_judge(site.folder, job["judge"])["note"]
    is_running = site.folder.is_busy()
    return site.page(request, "job", job=job, best=best, is_running=is_running, note=note)


@lru_cache(maxsize=1)
def _best_picture(folder: Folder, recipe: str) -> str:
    best = Recipe.from_json(json.loads(recipe), folder.space.cage)
    return embedded(render(best, folder.settings.view.resized(320)).picture)
