"""The voting page and the blind test."""

import sqlite3
import unicodedata
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import AfterValidator, Field

from .. import listing
from ..asking import Question
from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..listing import MIN_VOTES, Record
from ..phrases import blind_phrase, share_phrase
from ..votes import Vote, now, retract, vote_mark, voter_name
from .site import Site, TheSite

GOOD_VOTES = 300
BLIND_ROUND = 20  # pairs between two looks at the result, which would otherwise give each away
MAX_NAME = 60

router = APIRouter()


def _name(text: str) -> str:
    name = voter_name(text)
    if any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
        raise ValueError("a name is plain text")
    return name


Voter = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_name)]
Count = Annotated[int, Query(ge=1, le=50)]


class _Undo(Schema):
    id: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,63}$")]  # which spreadsheets leave alone
    voter: Voter = ""


class _Ballot(_Undo):
    left: Annotated[str, Field(min_length=1)]
    right: Annotated[str, Field(min_length=1)]
    winner: Literal["left", "right", "tie"]
    source: Literal["random", "informative", "duel", "blind"]
    response_ms: Annotated[int, Field(ge=0, lt=10**12)] | None = None


@router.get("/")
def vote_page(request: Request, site: TheSite) -> HTMLResponse:
    if listing.library_size(site.folder) < 2:
        return site.page(request, "empty")
    return site.page(request, "vote", round=0, max_name=MAX_NAME)


@router.get("/blind")
def blind_page(request: Request, site: TheSite) -> HTMLResponse:
    _require_winners(site)
    return site.page(request, "vote", round=BLIND_ROUND, max_name=MAX_NAME)


@router.get("/api/questions")
def questions(site: TheSite, count: Count = 4) -> list[Record]:
    return _with_pictures(site, site.follower.questions(count))


@router.get("/api/blind/questions")
def blind_questions(site: TheSite, count: Count = BLIND_ROUND) -> list[Record]:
    """Empty until the judge has loaded."""
    _require_winners(site)
    interview = site.follower.interview
    return _with_pictures(site, interview.blind_test(count, site.rng) if interview else [])


@router.get("/api/blind/result")
def blind_result(site: TheSite) -> Record:
    job = site.folder.db.value("SELECT max(job) FROM winners")
    result, judge = listing.blind_test(site.folder, job), site.judge()
    note = judge and judge["note"] and site.worded(judge["note"])
    return {"phrase": site.worded(blind_phrase(result)), "note": note}


@router.post("/api/votes")
async def cast(request: Request, site: TheSite, ballot: _Ballot) -> Record:
    _require_name(request, ballot.voter)
    if request.state.is_guest and ballot.source == "blind":
        raise HTTPException(403, "this link is for voting only")
    if ballot.left == ballot.right:
        raise VenustasError("a vote is between two different forms")
    try:
        await site.ballots.cast(Vote(time=now(), **ballot.model_dump()))
    except sqlite3.IntegrityError:
        raise VenustasError("these forms are not in this study; reload the page") from None
    return {"id": ballot.id}


@router.post("/api/undo")
def undo(request: Request, site: TheSite, vote: _Undo) -> Record:
    _require_name(request, vote.voter)
    retract(site.folder, vote.id, vote.voter)
    return {"id": vote.id}


@router.get("/api/progress")
def progress(request: Request, site: TheSite, voter: Voter = "") -> Record:
    _require_name(request, voter)
    count = listing.vote_count(site.folder, voter)
    accuracy, prediction = site.follower.accuracy(voter, count), ""
    if accuracy is not None and accuracy.count:
        prediction = (
            f"The judge predicts {share_phrase(accuracy.to_json(), things='of your votes')}"
        )
        prediction += "." if accuracy.beats_chance else ", which could still be chance."
    if request.state.is_guest:
        advice = "Each vote is saved at once, so stop whenever you like."
    else:
        advice = site.worded(_advice(site))
    return {"count": count, "prediction": prediction, "advice": advice}


def _advice(site: Site) -> str:
    folder = site.folder
    decided, judge = listing.decided_votes(folder, GOOD_VOTES), listing.judge_summary(folder)
    command = f"`venustas {'run' if folder.settings.space else 'train'} STUDY`"
    if decided < MIN_VOTES:
        return (
            f"After {MIN_VOTES - decided} more, a judge can learn your taste. "
            f"{GOOD_VOTES} is a good number."
        )
    if judge and judge["vote_mark"] == vote_mark(folder):
        return f"The judge knows all these votes. Cast more to refine it, then {command}."
    if decided < GOOD_VOTES:
        return f"Go on to about {GOOD_VOTES}, then {command}."
    return f"That is a good number of votes. Next: {command}."


def _with_pictures(site: Site, asked: list[Question]) -> list[Record]:
    return [one._asdict() | {"pictures": [*map(site.picture_link, one[:2])]} for one in asked]


def _require_name(request: Request, voter: str) -> None:
    """Votes without a name are the owner's."""
    if request.state.is_guest and not voter:
        raise VenustasError("give your name before you vote")


def _require_winners(site: Site) -> None:
    if not listing.new_winners(site.folder):
        raise VenustasError(
            "the blind test needs winners; search for some with `venustas run STUDY`"
        )
