"""What the votes favour, and what raises one form's score."""

import threading

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from .. import operations
from ..explain.contrasts import weight_contrasts
from ..explain.explanation import explanation
from ..explain.heatmap import heat_picture
from ..forms.errors import VenustasError
from ..forms.io.picturefile import png_bytes
from ..forms.io.schema import Schema
from ..judging.records import form_records
from ..judging.summary import missing_votes, required_judge
from ..reporting.to_json import JsonObject
from ..store.explanations import kept_explanation
from ..store.forms import LIBRARY_ORIGINS
from .site import TheSite, embedded
from .viewing import Form, known

_EXTREMES = 4  # forms at each end of the judge's order
_ONE_AT_A_TIME = threading.Lock()  # a second request then finds the first one's result

router = APIRouter()


class _Shown(Schema):
    judge: int


@router.get("/explain")
def explain_page(request: Request, site: TheSite) -> HTMLResponse:
    judge = site.judge()
    forms = (
        [
            one.id
            for one in form_records(site.folder, site.judge_number)
            if one.origin in LIBRARY_ORIGINS
        ]
        if judge
        else []
    )
    count = min(_EXTREMES, len(forms) // 2)
    return site.page(
        request,
        "explain",
        judge=judge,
        most=forms[:count],
        least=forms[len(forms) - count :],
        missing=missing_votes(site.folder),
    )


@router.get("/explanation.css")
def explanation_style(request: Request, site: TheSite) -> Response:
    """The report's own, which it has to carry inside."""
    return Response(site.rendered(request, "explanation.css"), media_type="text/css")


@router.get("/parts/explanation")
def explanation_part(request: Request, site: TheSite) -> HTMLResponse:
    site.reload_settings()
    with _ONE_AT_A_TIME:
        judge = required_judge(site.folder, site.judge_number)
        found = explanation(site.folder, judge, site.follower.stopping)
    contrasts = [
        (one, embedded(one.less), embedded(one.more))
        for one in weight_contrasts(site.folder, found)
    ]
    return site.page(request, "taste", found=found, contrasts=contrasts)


@router.post("/api/ranges/narrow")
def narrow(site: TheSite, shown: _Shown) -> JsonObject:
    """As the page's own judge found, whatever has been learnt since."""
    if (kept := kept_explanation(site.folder.path, shown.judge)) is None:
        raise VenustasError("the judge has moved on; reload the page to see what it now finds")
    operations.accept_ranges(site.folder, kept.found)
    return {"next": site.link("/settings")}


@router.get("/heat")
def heat(site: TheSite, form: Form) -> Response:
    picture, _ = heat_picture(site.folder, known(site, form), site.judge_number)
    return Response(png_bytes(picture), media_type="image/png")
