"""What the votes favour, and what raises one form's score."""

import threading

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from ..explain.explanation import explanation
from ..explain.heatmap import heat_picture
from ..forms.io.picturefile import png_bytes
from ..judging.summary import required_judge
from .site import TheSite
from .viewing import Form, known

_ONE_AT_A_TIME = threading.Lock()  # a second request then finds the first one's result

router = APIRouter()


@router.get("/explain")
def explain_page(request: Request, site: TheSite) -> HTMLResponse:
    return site.page(request, "explain", judge=site.judge())


@router.get("/parts/explanation")
def explanation_part(request: Request, site: TheSite) -> HTMLResponse:
    site.reload_settings()
    with _ONE_AT_A_TIME:
        found = explanation(site.folder, required_judge(site.folder, site.judge_number))
    return site.page(request, "explanation", found=found)


@router.get("/heat")
def heat(site: TheSite, form: Form) -> Response:
    picture, _ = heat_picture(site.folder, known(site, form), site.judge_number)
    return Response(png_bytes(picture), media_type="image/png")
