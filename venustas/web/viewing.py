"""One form: its page, its pictures, its star and its downloads."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse, HTMLResponse, Response
from starlette.background import BackgroundTask

from ..exports.exporting import export
from ..forms.errors import VenustasError
from ..forms.io.picturefile import png_bytes
from ..forms.io.schema import Schema
from ..forms.measures import MEASURES, measure
from ..forms.rendering.render import render
from ..forms.rendering.samples import MAP_NAMES
from ..forms.solid.sizing import rough_size
from ..judging.records import form_records
from ..library.restoring import redraw
from ..reporting.to_json import JsonObject
from .enlarging import Enlargement
from .site import Site, TheSite, embedded

_SIMILAR = 6
KEPT = {"cache-control": "private, max-age=86400"}
_DOWNLOADS = {
    "json": "Recipe",
    "png": "Picture",
    "obj": "OBJ",
    "ply": "PLY",
    "stl": "STL",
    "glb": "GLB",
    "npz": "Maps",
}
_DOWNLOAD_PIXELS = 2048

Form = Annotated[str, Query(alias="id")]
Degrees = Annotated[float, Query(ge=-1e6, le=1e6)]

router = APIRouter()


class _Star(Schema):
    id: str
    starred: bool


def known(site: Site, form: str) -> str:
    if not site.folder.forms.has(form):
        raise HTTPException(404, f"this study has no form {form!r:.80}")
    return form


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


@router.get("/turned")
def turned(site: TheSite, form: Form, azimuth: Degrees, elevation: Degrees) -> Response:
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
        size = rough_size(folder.forms.recipe(form))
    return site.page(
        request,
        "form",
        form=record,
        judge=site.judge(),
        maps=maps,
        size=size,
        element=folder.settings.space and folder.space.cage.element,
        measures=measure(folder.forms.inputs([form])[0]),
        meanings={name: function.__doc__ for name, function in MEASURES.items()},
        downloads=_DOWNLOADS,
    )


@router.get("/parts/similar")
def similar_part(request: Request, site: TheSite, form: Form) -> HTMLResponse:
    """With status 202 while the judge has yet to see the form, so that the page asks again."""
    asker = site.follower.asker
    ids = asker.similar(known(site, form), _SIMILAR) if asker else []
    forms = form_records(site.folder, site.judge_number, ids)
    return site.page(request, "similar", 200 if ids else 202, forms=forms)


@router.post("/api/star")
def star(site: TheSite, change: _Star) -> JsonObject:
    site.folder.forms.star(known(site, change.id), change.starred)
    return change.model_dump()


@router.get("/download")
def download(
    site: TheSite, form: Form, kind: Literal["json", "png", "obj", "ply", "stl", "glb", "npz"]
) -> FileResponse:
    recipe, scratch = site.folder.forms.recipe(known(site, form)), mkdtemp(prefix="venustas-")
    path, size = Path(scratch) / f"{recipe.id}.{kind}", _DOWNLOAD_PIXELS if kind == "png" else None
    try:
        site.saving.submit(export, site.folder, recipe, path, {"size": size}).result()
    except BaseException:
        rmtree(scratch)
        raise
    return FileResponse(path, filename=path.name, background=BackgroundTask(rmtree, scratch))
