"""The grid of forms."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from ..judging.records import FormRecord, form_records, winner_records
from ..judging.summary import judge_summary
from ..models.ranking import rank
from ..store.folder import Folder
from ..votes.tally import tally
from .site import TheSite

PAGE_SIZE = 60
_SHELVES: dict[str, Callable[[FormRecord], bool]] = {
    "library": lambda form: True,
    "starred": lambda form: form.starred,
    "edited": lambda form: form.origin == "edited",
}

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
    if not folder.forms.origins():
        return site.page(request, "empty")
    forms: list[FormRecord]
    # Starred forms are numbered as their exports are, which no new judge or vote changes.
    is_as_exported = job is None and show == "starred" and order is None
    if is_as_exported:
        forms = form_records(folder, site.judge_number, folder.forms.starred())
    elif job is None:
        forms = list(filter(_SHELVES[show], form_records(folder, site.judge_number)))
    else:
        forms = [*winner_records(folder, job, site.judge_number)]
        judge = judge_summary(folder, forms[0].judge) if forms else judge
    standings = None
    if order == "votes" or (judge is None and not is_as_exported):
        standings = _standings(folder, *folder.votes.mark())
        forms.sort(key=lambda one: -standings[one.id][0] if one.id in standings else np.inf)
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
        jobs=folder.jobs.with_winners(),
        order=order,
        is_numbered=order is None or (job is None and show != "starred"),
        standings=standings,
        page=page,
        pages=pages,
        judge=judge,
        library_best=judge and job and folder.judges.library_best(judge.number),
    )


@lru_cache(maxsize=1)
def _standings(folder: Folder, *_mark: int) -> dict[str, tuple[float, float, int]]:
    """The score, its uncertainty and the count of votes of each form that has votes."""
    forms, pairs, _ = tally(folder)
    voted, pairs = pairs.compacted()
    ranking, counts = rank(pairs, len(voted)), pairs.counts(len(voted))
    rows = zip(
        ranking.scores.tolist(), ranking.uncertainties.tolist(), counts.tolist(), strict=True
    )
    return dict(zip((forms[k] for k in voted), rows, strict=True))
