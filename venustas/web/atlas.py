"""The atlas as a map of thumbnails, on which forms that look alike lie near each other."""

import threading
from functools import lru_cache
from io import BytesIO
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, Response
from PIL import Image

from ..forms.errors import VenustasError
from ..forms.io.picturefile import stored_picture
from ..judging.atlas import atlas_job, atlas_records
from ..judging.features import form_features
from ..judging.summary import judge_summary
from ..library.restoring import restore_pictures
from ..models.judge import network_for
from ..models.layout import grid_places
from ..store.folder import Folder
from ..votes.tally import tally
from .site import TheSite
from .viewing import KEPT, Form, known

_SHAPE = 1.8  # of the whole map: its width over its height
_THUMBNAIL = 4  # times smaller than the picture
_DRAWING = threading.Lock()  # so that a reload waits for the atlas, and does not draw it again

JobNumber = Annotated[int | None, Query(ge=1, lt=2**31)]

router = APIRouter()


@router.get("/atlas")
def atlas_page(request: Request, site: TheSite, job: JobNumber = None) -> HTMLResponse:
    number = _job(site.folder, job)
    return site.page(request, "atlas", job=number, jobs=site.folder.atlases.jobs())


@router.get("/parts/atlas")
def atlas_part(request: Request, site: TheSite, job: JobNumber = None) -> HTMLResponse:
    folder, view = site.folder, site.folder.settings.view
    number = _job(folder, job)
    with _DRAWING:
        forms = atlas_records(folder, number, site.judge_number, site.follower.stopping)
    if not forms:
        raise VenustasError("a job has just replaced this atlas; reload the page")
    columns = max(round(np.sqrt(len(forms) * _SHAPE * view.height / view.width)), 1)
    columns = min(columns, len(forms))
    everything, pairs, _ = tally(folder)
    return site.page(
        request,
        "map",
        forms=forms,
        places=_places(folder, tuple(sorted(form.id for form in forms)), columns),
        columns=columns,
        votes=dict(zip(everything, pairs.counts(len(everything)).tolist(), strict=True)),
        winners={placing.form for placing in folder.jobs.winners(number)},
        judge=judge_summary(folder, forms[0].judge),
    )


@router.get("/thumbnail")
def thumbnail(site: TheSite, form: Form) -> Response:
    if not site.folder.forms.picture(known(site, form)).exists():
        restore_pictures(site.folder, [form])
    small, out = Image.fromarray(stored_picture(site.folder.forms.picture(form))), BytesIO()
    small.reduce(_THUMBNAIL).save(out, "JPEG", quality=88)
    return Response(out.getvalue(), headers=KEPT, media_type="image/jpeg")


def _job(folder: Folder, job: int | None) -> int:
    if (number := atlas_job(folder, job)) is None:
        folder.settings.required_space()
        raise VenustasError("there is no atlas yet; a search makes one")
    return number


@lru_cache(maxsize=2)
def _places(folder: Folder, forms: tuple[str, ...], columns: int) -> dict[str, list[int]]:
    features = form_features(folder, "detail", network_for("detail"), list(forms))
    return dict(zip(forms, grid_places(features.astype(float), columns).tolist(), strict=True))
