"""The voting page, and storing what is cast on it."""

import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import AfterValidator, Field

from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..judging.summary import GOOD_VOTES, MIN_VOTES
from ..reporting.phrases import accuracy_phrase, judge_phrase
from ..reporting.to_json import JsonObject
from ..store.votes import Question, Round, Vote, Winner, now, voter_name
from .enlarging import Enlargement
from .fields import Token
from .site import Site, TheSite

MAX_NAME = 60
_LOVED = 6

router = APIRouter()


def _name(text: str) -> str:
    name = voter_name(text)
    if any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
        raise ValueError("a name is plain text")
    return name


Voter = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_name)]


class _Undo(Schema):
    id: Token
    voter: Voter = ""


class _Round(Schema):
    job: Annotated[int, Field(ge=1, lt=2**31)]
    id: Token


class _Ballot(_Undo):
    left: Annotated[str, Field(min_length=1)]
    right: Annotated[str, Field(min_length=1)]
    winner: Winner
    source: Literal["random", "informative", "duel", "blind"]
    response_ms: Annotated[int, Field(ge=0, lt=10**12)] | None = None
    round: _Round | None = None  # in the blind test


@router.get("/")
def vote_page(request: Request, site: TheSite) -> HTMLResponse:
    if site.folder.forms.library_size() < 2:
        return site.page(request, "empty")
    return site.page(request, "vote", round=0, max_name=MAX_NAME)


@router.get("/api/questions")
def questions(site: TheSite, count: Annotated[int, Query(ge=1, le=50)] = 4) -> list[JsonObject]:
    return with_pictures(site, site.follower.questions(count))


@router.post("/api/votes")
async def cast(request: Request, site: TheSite, ballot: _Ballot) -> JsonObject:
    _require_name(request, ballot.voter)
    if request.state.is_guest and ballot.source == "blind":
        raise HTTPException(403, "this link is for voting only")
    if ballot.left == ballot.right:
        raise VenustasError("a vote is between two different forms")
    vote = Vote(time=now(), **ballot.model_dump(exclude={"round"}))
    await site.ballots.cast(
        vote, Round(ballot.round.job, ballot.round.id) if ballot.round else None
    )
    return {"id": ballot.id}


@router.post("/api/undo")
def undo(request: Request, site: TheSite, vote: _Undo) -> JsonObject:
    _require_name(request, vote.voter)
    site.folder.votes.retract(vote.id, vote.voter)
    return {"id": vote.id}


@router.get("/api/progress")
def progress(request: Request, site: TheSite, voter: Voter = "") -> JsonObject:
    """The accuracy is that of the judge which scores the pages, in the words of `status`."""
    _require_name(request, voter)
    folder, judge = site.folder, site.judge()
    found: JsonObject = {"count": folder.votes.count(voter), "prediction": "", "loved": []}
    if request.state.is_guest:
        return found | {"advice": "Each vote is saved at once, so stop whenever you like."}
    if judge is not None and judge.training.taste == "votes":
        phrases = judge_phrase(judge), accuracy_phrase(judge), judge.caution
        found["prediction"] = " ".join(filter(None, phrases))
    if judge is not None and judge.training.votes:
        found["loved"] = [
            {"id": form, "picture": site.picture_link(form), "page": site.link("/form", id=form)}
            for form in folder.judges.best(judge.number, _LOVED)
        ]
        found["is_guess"] = judge.training.taste != "votes" or not judge.training.learnt
    return found | {"total": folder.votes.total(), "advice": _advice(site)}


def with_pictures(site: Site, asked: list[Question]) -> list[JsonObject]:
    """Forms also get a large picture and a close-up, which the user's own pictures cannot."""
    links: dict[str, Callable[[str], str]] = {"pictures": site.picture_link}
    if site.folder.settings.space is not None:
        links |= {kind: partial(site.enlarged_link, kind=kind) for kind in get_args(Enlargement)}
    return [
        one._asdict() | {key: [*map(of, one[:2])] for key, of in links.items()} for one in asked
    ]


def _advice(site: Site) -> str:
    decided = site.folder.votes.decided(GOOD_VOTES)
    if site.learner.trouble:
        return f"Your votes are saved, but the judge cannot learn from them. {site.learner.trouble}"
    if site.judge_number is not None:
        return f"Your votes are saved, but these pages keep to judge {site.judge_number}."
    if decided < MIN_VOTES:
        return (
            f"After {MIN_VOTES - decided} more, the judge can learn your taste. "
            f"{GOOD_VOTES} is a good number."
        )
    then = "see Taste" if site.folder.settings.space is None else "search"
    if decided < GOOD_VOTES:
        return f"The judge learns as you vote. Go on to about {GOOD_VOTES}, then {then}."
    return f"That is a good number of votes. Now {then}, or go on to refine the judge."


def _require_name(request: Request, voter: str) -> None:
    """Votes without a name are the owner's."""
    if request.state.is_guest and not voter:
        raise VenustasError("give your name before you vote")
