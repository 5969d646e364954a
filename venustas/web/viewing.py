"""One form: its page, its pictures, its mesh and its star."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, Response

from ..forms.errors import VenustasError
from ..forms.io.picturefile import png_bytes
from ..forms.io.schema import Schema
from ..forms.measures import measure
from ..forms.rendering.render import render
from ..forms.rendering.samples import MAP_NAMES
from ..forms.solid.sizing import rough_size
from ..judging.records import form_records
from ..library.generation import add_recipe, is_beyond_ranges
from ..library.restoring import redraw
from ..reporting.taste_phrases import MEANINGS
from ..reporting.to_json import JsonObject
from .enlarging import Enlargement
from .meshing import mesh_response
from .site import Site, TheSite, embedded

_SIMILAR = 6
KEPT = {"cache-control": "private, max-age=86400"}
_FAVOURITES = 24

Form = Annotated[str, Query(alias="id")]
Degrees = Annotated[float, Query(ge=-1e6, le=1e6)]

router = APIRouter()


class _Named(Schema):
    id: str


class _Star(_Named):
    starred: bool


def known(site: Site, form: str) -> str:
    if not site.folder.forms.has(form):
        raise HTTPException(404, f"this study has no form {form!r:.80}")
    return form


def favourites(site: Site) -> list[str]:
    """The forms that a page offers to choose among: the starred ones, and then the best."""
    folder, judge = site.folder, site.judge()
    best = folder.judges.best(judge.number, _FAVOURITES) if judge else folder.forms.ids()
    starred = folder.forms.starred()
    return list(dict.fromkeys([*starred, *best]))[: max(_FAVOURITES, len(starred))]


@router.get("/picture")
async def picture(site: TheSite, form: Form) -> Response:
    """Needs neither a thread nor the database, since each vote asks for two, unless it is lost."""
    path = site.folder.forms.picture(form)
    if path.stem == form:  # so that no id leads out of the folder
        with suppress(OSError, ValueError, VenustasError):
            if not path.exists():
                await asyncio.to_thread(redraw, site.folder, form)
            return Response(path.read_bytes(), headers=KEPT, media_type="image/png")
    raise HTTPException(404, f"this study has no picture of {form!r:.80}")


@router.get("/enlarged")
async def enlarged(site: TheSite, form: Form, kind: Enlargement) -> Response:
    await asyncio.to_thread(known, site, form)
    return Response(await site.enlarger.jpeg(form, kind), headers=KEPT, media_type="image/jpeg")


@router.get("/mesh")
def mesh(site: TheSite, form: Form) -> Response:
    return mesh_response(site.folder.forms.recipe(known(site, form)))


@router.get("/turned")
def turned(site: TheSite, form: Form, azimuth: Degrees, elevation: Degrees) -> Response:
    """For a browser that has no WebGL."""
    view, recipe = site.folder.settings.view, site.folder.forms.recipe(known(site, form))
    rendering = render(recipe, view, turn=replace(view, azimuth=azimuth, elevation=elevation))
    return Response(png_bytes(rendering.picture), media_type="image/png")


@router.get("/form")
def form_page(request: Request, site: TheSite, form: Form) -> HTMLResponse:
    folder, maps, size = site.folder, {}, None
    (record,) = form_records(folder, site.judge_number, [known(site, form)])
    if folder.settings.space is not None:
        planes = np.moveaxis(folder.forms.inputs([form], "maps")[0], -1, 0)
        maps = dict(zip(MAP_NAMES, map(embedded, planes), strict=True))
        size = rough_size(recipe := folder.forms.recipe(form))
        if record.origin == "edited" and is_beyond_ranges(folder.space, recipe):
            record = replace(record, outside=True)  # as the editor says, by the ranges of today
    return site.page(
        request,
        "form",
        form=record,
        judge=site.judge(),
        maps=maps,
        size=size,
        is_put_away=record.origin == "retired" and form in folder.facts.put_away.get(),
        measures=measure(folder.forms.inputs([form])[0]),
        meanings=MEANINGS,
    )


@router.get("/parts/similar")
def similar_part(request: Request, site: TheSite, form: Form) -> HTMLResponse:
    """With status 202 while the judge has yet to see the form, so that the page asks again."""
    asker = site.follower.asker
    ids = asker.similar(known(site, form), _SIMILAR) if asker else []
    forms = form_records(site.folder, site.judge_number, ids)
    return site.page(request, "similar", 200 if ids else 202, forms=forms)


@router.get("/api/starred")
def starred(site: TheSite) -> list[str]:
    """For a page that Back has restored, and that knows nothing of stars given since."""
    return site.folder.forms.starred()


@router.post("/api/star")
def star(site: TheSite, change: _Star) -> JsonObject:
    site.folder.forms.star(known(site, change.id), change.starred)
    return change.model_dump()


@router.post("/api/put-away")
def put_away(site: TheSite, form: _Named) -> JsonObject:
    site.folder.forms.put_away(known(site, form.id))
    return {"next": site.link("/form", id=form.id)}


@router.post("/api/bring-back")
def bring_back(site: TheSite, form: _Named) -> JsonObject:
    add_recipe(site.folder, site.folder.forms.recipe(known(site, form.id)))
    return {"next": site.link("/form", id=form.id)}
