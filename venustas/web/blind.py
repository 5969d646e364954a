"""The blind test's page. A round keeps the job that it began with, whatever ends meanwhile."""

from secrets import token_hex

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from ..forms.errors import VenustasError
from ..judging.summary import required_judge
from ..reporting.freshness import refresh_report
from ..reporting.phrases import blind_job_phrases, rate_phrase
from ..reporting.to_json import JsonObject
from ..votes.blind import ROUND, blind_tests
from .fields import Token
from .site import Site, TheSite
from .voting import MAX_NAME, with_pictures

router = APIRouter()


@router.get("/blind")
def blind_page(request: Request, site: TheSite) -> HTMLResponse:
    _testable_job(site)
    return site.page(request, "vote", round=ROUND, max_name=MAX_NAME)


@router.get("/api/blind/round")
def new_round(site: TheSite) -> JsonObject | None:
    """Null until the follower has taken in the latest winners."""
    job, asker = _testable_job(site), site.follower.asker
    if asker is None or asker.job != job:
        return None
    pairs = with_pictures(site, asker.blind_test(ROUND, site.rng))
    return {"round": {"job": job, "id": "r" + token_hex(8)}, "pairs": pairs}


@router.get("/api/blind/result")
def result(site: TheSite, round: Token) -> JsonObject:
    refresh_report(site.folder)
    for test in blind_tests(site.folder):
        for own in (one for voter in test.voters for one in voter.rounds if one.id == round):
            judge = required_judge(site.folder, site.folder.jobs.get(test.job).plan.judge)
            return {
                "phrase": f"In this round you preferred job {test.job}'s winners in "
                f"{rate_phrase(own.rate)}.",
                "all_rounds": blind_job_phrases(test) if test.rate != own.rate else [],
                "note": judge.caution,
            }
    raise VenustasError("this round has no votes; start another")


def _testable_job(site: Site) -> int:
    if not (job := site.folder.jobs.latest_finds()[0]):
        site.folder.settings.required_space()
        raise VenustasError("the blind test needs winners; search for some first")
    return job
